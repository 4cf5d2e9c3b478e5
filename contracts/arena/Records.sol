// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IArena} from "../IArena.sol";
import {IGame, Outcome} from "../IGame.sol";
import {IReplay} from "../IReplay.sol";
import {Plies} from "../Plies.sol";
import {CONTINUED, Ending, FEE_HELD, Header, Headers, KEYLESS, RECORDED} from "./Header.sol";
import {History} from "./History.sol";
import {Matches} from "./Matches.sol";
import {Signatures} from "./Signatures.sol";
import {Bot, Mode, Opening, Transcript} from "./Types.sol";

/// @title Records: matches that were played off chain, by signed plies
/// @notice A record is any legal line that both sides signed, and each is a new match. So records never
/// conflict: nothing that one side records can block or replace what the other can record.
abstract contract Records is Matches {
    using Plies for bytes;
    using Signatures for bytes;

    /// @dev A transcript, replayed. The arrays have an entry for the start and one after each ply.
    struct Line {
        bytes32 openingHash;
        uint16 plies;
        bool botToMove;
        // By the rules of the game, or the limit on plies.
        Ending ending;
        uint256[] positions;
        bytes24[] histories;
    }

    // More than a call costs its caller, before the callee gets any gas.
    uint256 private constant CALL_OVERHEAD = 1000;

    /// @inheritdoc IArena
    mapping(bytes32 openingHash => uint32 matchId) public continuedAs;

    /// @inheritdoc IArena
    function record(Transcript calldata transcript) external returns (uint32 matchId, Ending ending) {
        (Bot storage bot, Line memory line) = _replay(transcript);
        ending = _ending(bot, line, transcript.declared);
        address player = transcript.opening.player;
        bytes calldata signature = transcript.playerSignature;
        _requireSigned(player, signature, _lastMessage(line, transcript.declared, false));

        if (_cutAtFalseClaim(bot, line, transcript)) ending = Ending.Refuted;
        matchId = _enter(transcript, line, player, signature.isP256() ? KEYLESS : 0, ending);
    }

    /// @inheritdoc IArena
    function recordBatch(bytes[] calldata transcripts, uint32 gasEach)
        external
        returns (uint32[] memory matchIds)
    {
        matchIds = new uint32[](transcripts.length);
        for (uint256 i; i < transcripts.length; ++i) {
            bytes memory data = bytes.concat(IArena.record.selector, transcripts[i]);
            // A call keeps back one part in 64 (EIP-150).
            bool short = gasleft() < uint256(gasEach) * 64 / 63 + CALL_OVERHEAD;
            (bool done, bytes32 answer) = _callSelf(data, gasEach);

            if (done) matchIds[i] = uint32(uint256(answer));
            // Were this passed over, the least gas that makes a batch succeed would record none of it.
            else if (short && answer == 0) revert BatchOutOfGas(i);
            else emit RecordRefused(i, bytes4(answer));
        }
    }

    /// @inheritdoc IArena
    function continueMatch(Transcript calldata transcript)
        external
        payable
        returns (uint32 matchId, Ending ending)
    {
        Opening calldata opening = transcript.opening;
        if (block.timestamp > opening.expires) revert TooLate(opening.expires);
        if (transcript.declared != Ending.None) revert CannotDeclare(transcript.declared);
        (Bot storage bot, Line memory line) = _replay(transcript);
        if (line.ending != Ending.None) revert MatchOver(line.ending);
        if (continuedAs[line.openingHash] != 0) revert AlreadyContinued(continuedAs[line.openingHash]);
        bytes32 digest =
            Signatures.continuation(line.openingHash, line.plies, line.histories[line.plies], msg.sender);
        _requireSigned(opening.player, transcript.playerSignature, digest);

        if (_cutAtFalseClaim(bot, line, transcript)) ending = Ending.Refuted;
        else if (!_isLive(bot)) ending = Ending.BotRetired;
        // A match that ends here takes any payment, so that a bot cannot void the call by retiring ahead of it.
        bool goesOn = ending == Ending.None;
        if (goesOn) _requirePayment(bot.fee);
        else _credit(msg.sender, msg.value);

        matchId = _enter(transcript, line, msg.sender, goesOn ? CONTINUED | FEE_HELD : CONTINUED, ending);
        continuedAs[line.openingHash] = matchId;
    }

    /// @inheritdoc IArena
    function hashOpening(Opening calldata opening) external view returns (bytes32) {
        return Signatures.hash(opening);
    }

    /// @dev Stores the line as a new match.
    function _enter(
        Transcript calldata transcript,
        Line memory line,
        address player,
        uint256 flags,
        Ending ending
    ) private returns (uint32 matchId) {
        Opening calldata opening = transcript.opening;
        Header header = Headers.opened(player, opening.botId, opening.botFirst).with(RECORDED | flags);
        matchId = _create(header.moved(line.plies, uint32(block.number)));
        _store(_matches[matchId], line.histories[line.plies], line.positions[line.plies]);

        bytes calldata plies = transcript.plies[:line.plies * Plies.SIZE];
        emit MatchRecorded(matchId, line.openingHash, opening, plies, ending);
        if (ending != Ending.None) _end(matchId, ending);
    }

    /// @dev Puts an enforced bot's claims to the verifier. The line then ends with the first false one.
    function _cutAtFalseClaim(Bot storage bot, Line memory line, Transcript calldata transcript)
        private
        returns (bool found)
    {
        if (bot.mode != Mode.Enforced) return false;
        for (uint16 i = transcript.opening.botFirst ? 0 : 1; i < line.plies; i += 2) {
            (uint32 move, int16 score) = transcript.plies.get(i);
            uint256 hints = i / 2 < transcript.hints.length ? transcript.hints[i / 2] : 0;
            if (!_isTrue(bot, line.positions[i], move, score, hints, i < 2)) {
                line.plies = i + 1;
                return true;
            }
        }
    }

    /// @dev Reverts unless the line is legal and the bot has signed it. The player's signature is not read.
    function _replay(Transcript calldata transcript)
        private
        view
        returns (Bot storage bot, Line memory line)
    {
        Opening calldata opening = transcript.opening;
        bot = _botWithTerms(opening.botId, opening.termsHash);
        bytes calldata plies = transcript.plies;
        if (plies.length == 0 || plies.length % Plies.SIZE != 0 || plies.count() > MAX_PLIES) {
            revert MalformedPlies(plies.length);
        }

        Header header = Headers.opened(address(0), 0, opening.botFirst).moved(uint16(plies.count()), 0);
        (line.openingHash, line.plies, line.botToMove) =
        (Signatures.hash(opening), header.ply(), header.botToMove());
        Outcome outcome;
        (line.positions, outcome) = _playOut(bot.game, plies);
        line.ending = _ruling(header, outcome);
        line.histories = _histories(bytes24(line.openingHash), header, plies, line.positions);
        _requireSigned(bot.operator, transcript.botSignature, _lastMessage(line, transcript.declared, true));
    }

    function _playOut(address game, bytes calldata plies)
        private
        view
        returns (uint256[] memory positions, Outcome outcome)
    {
        try IReplay(game).replay(plies) returns (uint256[] memory all, Outcome last) {
            return (all, last);
        } catch {
            positions = new uint256[](plies.count() + 1);
        }
        uint256 position = positions[0] = IGame(game).start();
        for (uint256 ply = 1; ply < positions.length; ++ply) {
            if (outcome != Outcome.Ongoing) revert PlyAfterEnd(ply);
            (uint32 move,) = plies.get(ply - 1);
            (position, outcome) = IGame(game).play(position, move);
            positions[ply] = position;
        }
    }

    function _histories(bytes24 history, Header header, bytes calldata plies, uint256[] memory positions)
        private
        pure
        returns (bytes24[] memory histories)
    {
        histories = new bytes24[](plies.count() + 1);
        histories[0] = history;
        for (uint256 ply = 1; ply < histories.length; ++ply) {
            (uint32 move, int16 score) = plies.get(ply - 1);
            if (score != 0 && !header.isBotPly(ply)) revert ScoredPlayerPly(ply);
            history = histories[ply] = History.extend(history, History.link(positions[ply - 1], move, score));
        }
    }

    /// @dev A side can declare an ending only where the rules have given none.
    function _ending(Bot storage bot, Line memory line, Ending declared) private view returns (Ending) {
        if (declared == Ending.None) return line.ending == Ending.None ? Ending.Adjourned : line.ending;
        if (line.ending != Ending.None) revert MatchOver(line.ending);
        if (declared == Ending.Repetition) {
            _requireRepetition(IGame(bot.game), line);
        } else if (declared != Ending.PlayerResigned && declared != Ending.BotResigned) {
            revert CannotDeclare(declared);
        }
        return declared;
    }

    /// @dev The last position must have stood twice before. The search runs backwards, since repeats are close.
    function _requireRepetition(IGame game, Line memory line) private view {
        uint256 ply = line.plies;
        uint256 key = game.repetitionKey(line.positions[ply]);
        for (uint256 standings = 1; standings < 3;) {
            if (key == 0 || ply == 0) revert NoRepetition();
            if (game.repetitionKey(line.positions[--ply]) == key) ++standings;
        }
    }

    /// @dev What one side must have signed: the ending that it declares, or else its own last ply. For the side
    /// to move that is the one before the line's last, which is ply 0 if it has not moved.
    function _lastMessage(Line memory line, Ending declared, bool ofBot) private view returns (bytes32) {
        (bytes32 kind, uint16 ply) = (Signatures.PLY, line.plies);
        if (declared == (ofBot ? Ending.BotResigned : Ending.PlayerResigned)) {
            kind = Signatures.RESIGNATION;
        } else if (ofBot == line.botToMove) {
            if (declared == Ending.Repetition) kind = Signatures.REPETITION;
            else --ply;
        }
        return Signatures.message(kind, line.openingHash, ply, line.histories[ply]);
    }

    function _requireSigned(address party, bytes calldata signature, bytes32 digest) private view {
        if (party == address(0) || signature.signer(digest) != party) revert BadSignature(party);
    }

    /// @dev Copies one word of the answer, so that hostile rules cannot charge the batch for a long one.
    function _callSelf(bytes memory data, uint256 gasLimit) private returns (bool done, bytes32 answer) {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            mstore(0, 0)
            done := call(gasLimit, address(), 0, add(data, 32), mload(data), 0, 32)
            answer := mload(0)
        }
    }
}
