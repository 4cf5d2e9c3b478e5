// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IArena} from "../IArena.sol";
import {IGame, Outcome} from "../IGame.sol";
import {Bots} from "./Bots.sol";
import {Ending, FEE_HELD, Header, Headers} from "./Header.sol";
import {History} from "./History.sol";
import {Bot, Match, Mode, Proof, Status} from "./Types.sol";

/// @title Matches: turns, clocks and results
/// @notice Every call on a match names the history hash that it answers, so that neither a reorg nor a
/// replay can land it on another position.
abstract contract Matches is Bots {
    uint16 internal constant MAX_PLIES = 1000;
    // In `Match.narrow`: the position is in `Match.wide`.
    uint32 private constant WIDE = type(uint32).max;
    // A game's first claims recur from match to match. One that took this much gas to prove repays its slot
    // on the first repeat at Prague's prices, and by the fourth at Glamsterdam's.
    uint256 private constant WORTH_REMEMBERING = 40_000;

    mapping(uint32 matchId => Match) internal _matches;
    mapping(bytes32 searchAndClaim => bool) private _proved;

    /// @inheritdoc IArena
    function open(uint32 botId, bytes32 termsHash, bool botFirst) public payable returns (uint32 matchId) {
        Bot storage bot = _botWithTerms(botId, termsHash);
        if (bot.status != Status.Active) revert WrongStatus(bot.status);
        _requirePayment(bot.fee);
        uint256 position = IGame(bot.game).start();

        matchId = ++_matchCount;
        Match storage m = _matches[matchId];
        m.header = Headers.opened(msg.sender, botId, botFirst).with(FEE_HELD);
        bytes32 seed =
            keccak256(abi.encode(block.chainid, this, matchId, msg.sender, botId, termsHash, botFirst));
        _store(m, bytes24(seed), position);
        emit MatchOpened(matchId, botId, msg.sender, botFirst);
    }

    /// @inheritdoc IArena
    function openAndPlay(uint32 botId, bytes32 termsHash, uint32 move)
        external
        payable
        returns (uint32 matchId)
    {
        matchId = open(botId, termsHash, false);
        Match storage m = _matches[matchId];
        _advance(matchId, m, m.history, _bots[botId].game, move, 0);
    }

    /// @inheritdoc IArena
    function play(uint32 matchId, bytes24 history, uint32 move) external {
        (Match storage m, Header header, Bot storage bot) = _playable(matchId, history);
        if (msg.sender != header.player() || header.botToMove()) revert WrongTurn();

        _advance(matchId, m, history, bot.game, move, 0);
    }

    /// @inheritdoc IArena
    function claim(uint32 matchId, bytes24 history, uint32 move, int16 score, uint256 hints) external {
        (Match storage m, Header header, Bot storage bot) = _playable(matchId, history);
        if (msg.sender != bot.operator || !header.botToMove()) revert WrongTurn();
        if (bot.mode == Mode.Enforced && !_isTrue(bot, _position(m), move, score, hints, header.ply() < 2)) {
            revert FalseClaim(move, score);
        }

        if (header.has(FEE_HELD)) {
            m.header = header.without(FEE_HELD);
            _credit(msg.sender, bot.fee);
        }
        _advance(matchId, m, history, bot.game, move, score);
    }

    /// @inheritdoc IArena
    function resign(uint32 matchId, bytes24 history) external {
        (, Header header, Bot storage bot) = _playable(matchId, history);
        _requireParty(header, bot);

        _end(matchId, msg.sender == header.player() ? Ending.PlayerResigned : Ending.BotResigned);
    }

    /// @inheritdoc IArena
    function claimTime(uint32 matchId, bytes24 history) external {
        (Match storage m, Header header, Bot storage bot) = _playable(matchId, history);
        bool botLate = header.botToMove();
        if (msg.sender != (botLate ? header.player() : bot.operator)) revert WrongTurn();
        uint256 deadline = uint256(m.movedAt) + bot.moveClock;
        if (block.timestamp <= deadline) revert ClockRunning(deadline);

        _end(matchId, botLate ? Ending.BotTimedOut : Ending.PlayerTimedOut);
    }

    /// @inheritdoc IArena
    function claimRepetition(uint32 matchId, bytes24 history, Proof calldata first, Proof calldata second)
        external
    {
        (Match storage m, Header header, Bot storage bot) = _playable(matchId, history);
        _requireParty(header, bot);
        IGame game = IGame(bot.game);
        uint256 key = game.repetitionKey(_position(m));
        if (
            key == 0 || _provenPly(m, first) >= _provenPly(m, second)
                || game.repetitionKey(first.position) != key || game.repetitionKey(second.position) != key
        ) revert NoRepetition();

        _end(matchId, Ending.Repetition);
    }

    /// @inheritdoc IArena
    function award(uint32 matchId, bytes24 history) external {
        (,, Bot storage bot) = _unfinished(matchId, history);
        if (_isLive(bot)) revert WrongStatus(bot.status);

        _end(matchId, Ending.BotRetired);
    }

    /// @dev A dispute can end a match a second time, and by then no fee is held.
    function _end(uint32 matchId, Ending ending) internal {
        Header header = _matches[matchId].header;
        _matches[matchId].header = header.ended(ending).without(FEE_HELD);
        emit MatchEnded(matchId, ending);
        if (!header.has(FEE_HELD)) return;

        // The fee goes back, unless the player could be ending the match just ahead of the bot's claim.
        bool earned = header.botToMove() && (ending == Ending.PlayerResigned || ending == Ending.Repetition);
        Bot storage bot = _bots[header.botId()];
        _credit(earned ? bot.operator : header.player(), bot.fee);
    }

    function _knownMatch(uint32 matchId) internal view returns (Match storage m, Header header) {
        m = _matches[matchId];
        header = m.header;
        if (header.botId() == 0) revert UnknownMatch(matchId);
    }

    /// @dev The number of the ply that `proof` shows to be in the match's history.
    function _provenPly(Match storage m, Proof calldata proof) internal view returns (uint16) {
        if (History.replay(proof) != m.history) revert StaleHistory(m.history);
        return uint16(m.header.ply() - proof.links.length);
    }

    function _position(Match storage m) internal view returns (uint256) {
        uint32 narrow = m.narrow;
        return narrow == WIDE ? m.wide : narrow;
    }

    /// @dev `history` is the match's own, passed on to save reading it again.
    function _advance(
        uint32 matchId,
        Match storage m,
        bytes24 history,
        address game,
        uint32 move,
        int16 score
    ) private {
        uint256 position = _position(m);
        (uint256 next, Outcome outcome) = IGame(game).play(position, move);

        Header previous = m.header;
        Header header = previous.moved(uint32(block.number));
        m.header = header;
        _store(m, History.extend(history, History.link(position, move, score)), next);
        emit Moved(matchId, header.ply(), move, score, previous.lastBlock());

        Ending ending = _ruling(header, outcome);
        if (ending != Ending.None) _end(matchId, ending);
    }

    /// @dev The ending, if any, of a match whose last ply led to `outcome`.
    function _ruling(Header header, Outcome outcome) internal pure returns (Ending) {
        if (outcome == Outcome.Ongoing) return header.ply() == MAX_PLIES ? Ending.PlyLimit : Ending.None;
        if (outcome == Outcome.Drawn) return Ending.Drawn;
        return (outcome == Outcome.Won) == header.botToMove() ? Ending.BotWon : Ending.PlayerWon;
    }

    function _store(Match storage m, bytes24 history, uint256 position) internal {
        if (position >= WIDE) (m.wide, position) = (position, WIDE);
        (m.narrow, m.movedAt, m.history) = (uint32(position), uint32(block.timestamp), history);
    }

    /// @dev The verifier's answer. One that reverts or runs out of gas has given none, and this reverts.
    /// `remember` is for a match's first claim, which may have been proved before and may come again.
    function _isTrue(
        Bot storage bot,
        uint256 position,
        uint32 move,
        int16 score,
        uint256 hints,
        bool remember
    ) internal returns (bool) {
        bytes32 key = remember ? _claimKey(bot, position, move, score) : bytes32(0);
        if (remember && _proved[key]) return true;

        uint256 gasBefore = gasleft();
        if (!IGame(bot.game).check(position, move, score, bot.depth, bot.extension, hints)) return false;
        if (remember && gasBefore - gasleft() > WORTH_REMEMBERING) _proved[key] = true;
        return true;
    }

    /// @dev Rules whose code is replaced start afresh. Those behind a proxy do not.
    function _claimKey(Bot storage bot, uint256 position, uint32 move, int16 score)
        private
        view
        returns (bytes32)
    {
        address game = bot.game;
        return keccak256(abi.encode(game, game.codehash, bot.depth, bot.extension, position, move, score));
    }

    /// @dev A match stops with its bot, which makes no more claims.
    function _playable(uint32 matchId, bytes24 history)
        private
        view
        returns (Match storage m, Header header, Bot storage bot)
    {
        (m, header, bot) = _unfinished(matchId, history);
        if (!_isLive(bot)) revert WrongStatus(bot.status);
    }

    function _unfinished(uint32 matchId, bytes24 history)
        private
        view
        returns (Match storage m, Header header, Bot storage bot)
    {
        (m, header) = _knownMatch(matchId);
        _requireUnfinished(header);
        if (m.history != history) revert StaleHistory(m.history);
        bot = _bots[header.botId()];
    }

    function _requireUnfinished(Header header) internal pure {
        if (header.ending() != Ending.None) revert MatchOver(header.ending());
    }

    function _requireParty(Header header, Bot storage bot) private view {
        if (msg.sender != header.player() && msg.sender != bot.operator) revert NotAParty();
    }
}
