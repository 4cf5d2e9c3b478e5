// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IArena} from "../IArena.sol";
import {IGame, Outcome} from "../IGame.sol";
import {PLY_SIZE, Plies} from "../Plies.sol";
import {CONTINUED, Ending, FEE_HELD, Header, Headers, KEYLESS, RECORDED} from "./Header.sol";
import {Matches} from "./Matches.sol";
import {Replay} from "./Replay.sol";
import {Signatures} from "./Signatures.sol";
import {Bot, Match, Mode, Opening, Transcript} from "./Types.sol";

/// @title Records: matches that were played off chain, by signed plies
/// @notice A record is any legal line that both sides signed, and each is a new match. So records never
/// conflict: nothing that one side records can block or replace what the other can record.
abstract contract Records is Matches {
    using Plies for bytes;
    using Signatures for bytes;

    /// @dev A transcript, replayed into the match that it will be.
    struct Line {
        bytes32 domain;
        bytes32 openingHash;
        Header header;
        // The start, and the position after each ply.
        uint256[] positions;
        // The history hashes before and after the last ply.
        bytes24 previous;
        bytes24 history;
    }

    // More than a call costs its caller, before the callee gets any gas.
    uint256 private constant CALL_OVERHEAD = 1000;

    /// @inheritdoc IArena
    mapping(bytes32 openingHash => uint32 matchId) public continuedAs;

    /// @inheritdoc IArena
    function record(Transcript calldata transcript) external returns (uint32 matchId, Ending ending) {
        (Bot storage bot, Line memory line) = _replay(transcript);
        (Ending declared, bytes calldata signature) = (transcript.declared, transcript.playerSignature);
        _requireSigned(line.header.player(), signature, _lastMessage(line, declared, false));

        line.header = line.header.ended(_ending(bot, line, declared)).with(signature.isP256() ? KEYLESS : 0);
        _cutAtFalseClaim(bot, line, transcript);
        return (_enter(line, transcript), line.header.ending());
    }

    /// @inheritdoc IArena
    function recordBatch(bytes[] calldata transcripts, uint32 gasEach)
        external
        returns (uint32[] memory matchIds)
    {
        matchIds = new uint32[](transcripts.length);
        for (uint256 i; i < transcripts.length; ++i) {
            (bool done, bytes32 answer, bool short) = _tryRecord(transcripts[i], gasEach);
            if (done) {
                matchIds[i] = uint32(uint256(answer));
            } else if (answer == 0 && short) {
                // Were this passed over, the least gas that makes a batch succeed would record none of it.
                revert BatchOutOfGas(i);
            } else {
                emit RecordRefused(i, bytes4(answer));
            }
        }
    }

    /// @inheritdoc IArena
    function continueMatch(Transcript calldata transcript)
        external
        payable
        returns (uint32 matchId, Ending ending)
    {
        if (block.timestamp > transcript.opening.expires) revert TooLate(transcript.opening.expires);
        if (transcript.declared != Ending.None) revert CannotDeclare(transcript.declared);
        (Bot storage bot, Line memory line) = _replay(transcript);
        Header header = line.header;
        _requireUnfinished(header);
        if (continuedAs[line.openingHash] != 0) revert AlreadyContinued(continuedAs[line.openingHash]);
        bytes32 digest =
            Signatures.continuation(line.domain, line.openingHash, header.ply(), line.history, msg.sender);
        _requireSigned(header.player(), transcript.playerSignature, digest);

        line.header =
            header.playedBy(msg.sender).with(CONTINUED).ended(_isLive(bot) ? Ending.None : Ending.BotRetired);
        _cutAtFalseClaim(bot, line, transcript);
        ending = line.header.ending();
        if (ending == Ending.None) {
            _requirePayment(bot.fee);
            line.header = line.header.with(FEE_HELD);
        } else {
            // Any payment will do, so that a bot cannot void the call by retiring just ahead of it.
            _credit(msg.sender, msg.value);
        }
        matchId = continuedAs[line.openingHash] = _enter(line, transcript);
    }

    /// @inheritdoc IArena
    function hashOpening(Opening calldata opening) external view returns (bytes32) {
        return Signatures.hash(Signatures.domain(), opening);
    }

    /// @dev Stores the line as a new match.
    function _enter(Line memory line, Transcript calldata transcript) private returns (uint32 matchId) {
        Header header = line.header;
        matchId = ++_matchCount;
        Match storage m = _matches[matchId];
        m.header = header;
        _store(m, line.history, line.positions[header.ply()]);

        bytes calldata plies = transcript.plies[:header.ply() * PLY_SIZE];
        emit MatchRecorded(
            matchId, line.openingHash, header.botId(), transcript.opening, plies, header.ending()
        );
    }

    /// @dev Puts an enforced bot's claims to the verifier, and ends the line at the first that is false.
    function _cutAtFalseClaim(Bot storage bot, Line memory line, Transcript calldata transcript) private {
        if (bot.mode != Mode.Enforced) return;
        (bytes calldata plies, uint256[] calldata hints) = (transcript.plies, transcript.hints);
        // Remembering a claim repays an operator, who sends batches, and not someone with one match.
        bool remember = msg.sender == address(this);
        unchecked {
            for (uint256 i = line.header.botFirst() ? 0 : 1; i < plies.count(); i += 2) {
                (uint32 move, int16 score) = plies.get(i);
                uint256 hint = i / 2 < hints.length ? hints[i / 2] : 0;
                if (!_isTrue(bot, line.positions[i], move, score, hint, remember)) {
                    return _cut(line, plies, i + 1);
                }
                remember = false;
            }
        }
    }

    function _cut(Line memory line, bytes calldata plies, uint256 ply) private pure {
        line.header = line.header.withPly(ply).ended(Ending.Refuted);
        (, line.history) = Replay.histories(bytes24(line.openingHash), line.header, plies, line.positions);
    }

    /// @dev Reverts unless the line is legal and the bot has signed it. Only the rules can have ended it.
    function _replay(Transcript calldata transcript)
        private
        view
        returns (Bot storage bot, Line memory line)
    {
        Opening calldata opening = transcript.opening;
        bot = _botWithTerms(opening.botId, opening.termsHash);
        bytes calldata plies = transcript.plies;
        if (plies.length == 0 || plies.length % PLY_SIZE != 0 || plies.count() > MAX_PLIES) {
            revert MalformedPlies(plies.length);
        }

        Outcome outcome;
        (line.positions, outcome) = Replay.playOut(bot.game, plies);
        Header header = Headers.opened(opening.player, opening.botId, opening.botFirst);
        header = header.moved(uint32(block.number)).withPly(plies.count()).with(RECORDED);
        line.header = header.ended(_ruling(header, outcome));

        line.domain = Signatures.domain();
        line.openingHash = Signatures.hash(line.domain, opening);
        (line.previous, line.history) =
            Replay.histories(bytes24(line.openingHash), header, plies, line.positions);
        _requireSigned(bot.operator, transcript.botSignature, _lastMessage(line, transcript.declared, true));
    }

    /// @dev A side can declare an ending only where the rules have given none.
    function _ending(Bot storage bot, Line memory line, Ending declared) private view returns (Ending) {
        Ending ruling = line.header.ending();
        if (declared == Ending.None) return ruling == Ending.None ? Ending.Adjourned : ruling;
        _requireUnfinished(line.header);
        if (declared == Ending.Repetition) {
            _requireRepetition(IGame(bot.game), line);
        } else if (declared != Ending.PlayerResigned && declared != Ending.BotResigned) {
            revert CannotDeclare(declared);
        }
        return declared;
    }

    /// @dev The last position must have stood twice before. Repeats are close, so the search runs back.
    function _requireRepetition(IGame game, Line memory line) private view {
        uint256 ply = line.header.ply();
        uint256 key = game.repetitionKey(line.positions[ply]);
        for (uint256 standings = 1; standings < 3;) {
            if (key == 0 || ply == 0) revert NoRepetition();
            if (game.repetitionKey(line.positions[--ply]) == key) ++standings;
        }
    }

    /// @dev What one side must have signed: the ending that it declares, or else its own last ply. For the
    /// side to move that is the one before the line's last, which is ply 0 if it has not moved.
    function _lastMessage(Line memory line, Ending declared, bool ofBot) private pure returns (bytes32) {
        (bytes32 kind, uint16 ply, bytes24 history) = (Signatures.PLY, line.header.ply(), line.history);
        if (declared == (ofBot ? Ending.BotResigned : Ending.PlayerResigned)) {
            kind = Signatures.RESIGNATION;
        } else if (ofBot == line.header.botToMove()) {
            if (declared == Ending.Repetition) kind = Signatures.REPETITION;
            else (ply, history) = (ply - 1, line.previous);
        }
        return Signatures.message(line.domain, kind, line.openingHash, ply, history);
    }

    function _requireSigned(address party, bytes calldata signature, bytes32 digest) private view {
        if (party == address(0) || signature.signer(digest) != party) revert BadSignature(party);
    }

    /// @dev Copies one word of the answer, so that hostile rules cannot charge the batch for a long one.
    /// `short` says whether the call had to make do with less than `allowance`.
    function _tryRecord(bytes calldata transcript, uint256 allowance)
        private
        returns (bool done, bytes32 answer, bool short)
    {
        bytes4 selector = IArena.record.selector;
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            let data := mload(0x40)
            mstore(data, selector)
            calldatacopy(add(data, 4), transcript.offset, transcript.length)
            // A call keeps back one part in 64 (EIP-150).
            short := lt(gas(), add(div(mul(allowance, 64), 63), CALL_OVERHEAD))
            mstore(0, 0)
            done := call(allowance, address(), 0, data, add(transcript.length, 4), 0, 32)
            answer := mload(0)
        }
    }
}
