// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Outcome} from "../IGame.sol";
import {Bots} from "./Bots.sol";
import {History} from "./History.sol";
import {Bot, Ending, Match, Mode, Proof, Status} from "./Types.sol";

/// @title Matches: turns, clocks and results
/// @notice Every call on a match names the history hash that it answers, so that neither a reorg nor a
/// replay can land it on another position.
abstract contract Matches is Bots {
    uint16 private constant MAX_PLIES = 1000;
    // In `Match.narrow`: the position is in `Match.wide`.
    uint32 private constant WIDE = type(uint32).max;
    // A bot's first claims recur from match to match. One that took this much gas to prove repays its slot
    // on the first repeat at Prague's prices, and by the fourth at Glamsterdam's.
    uint256 private constant WORTH_REMEMBERING = 40_000;

    mapping(uint32 matchId => Match) internal _matches;
    mapping(bytes32 botAndLink => bool) private _proved;

    event MatchOpened(uint32 indexed matchId, uint32 indexed botId, address indexed player, bool botFirst);
    event Moved(uint32 indexed matchId, uint16 ply, uint32 move, int16 score, uint32 previousBlock);
    event MatchEnded(uint32 indexed matchId, Ending ending);

    error UnknownMatch(uint32 matchId);
    error WrongTerms(bytes32 termsHash);
    error StaleHistory(bytes24 history);
    error MatchOver(Ending ending);
    error WrongTurn();
    error NotAParty();
    error FalseClaim(uint32 move, int16 score);
    error ClockRunning(uint256 deadline);
    error NoRepetition();

    /// @notice Open a match against a bot, sending its entry fee.
    /// @param termsHash keccak256(abi.encode(operator, terms)) of the bot that the caller means.
    function open(uint32 botId, bytes32 termsHash, bool botFirst) public payable returns (uint32 matchId) {
        Bot storage bot = _knownBot(botId);
        if (_termsHash(bot) != termsHash) revert WrongTerms(_termsHash(bot));
        if (bot.status != Status.Active) revert WrongStatus(bot.status);
        _requirePayment(bot.fee);
        uint256 position = IGame(bot.game).start();

        matchId = ++_matchCount;
        Match storage m = _matches[matchId];
        (m.player, m.botId, m.botFirst) = (msg.sender, botId, botFirst);
        bytes32 seed =
            keccak256(abi.encode(block.chainid, this, matchId, msg.sender, botId, termsHash, botFirst));
        _store(m, bytes24(seed), position);
        emit MatchOpened(matchId, botId, msg.sender, botFirst);
    }

    /// @notice Open a match and make its first move, in one transaction.
    function openAndPlay(uint32 botId, bytes32 termsHash, uint32 move)
        external
        payable
        returns (uint32 matchId)
    {
        matchId = open(botId, termsHash, false);
        _advance(matchId, _matches[matchId], _bots[botId].game, move, 0);
    }

    /// @notice Make the player's move. A late move stands, unless the other side has claimed the time.
    function play(uint32 matchId, bytes24 history, uint32 move) external {
        (Match storage m, Bot storage bot) = _playable(matchId, history);
        if (msg.sender != m.player || _botToMove(m)) revert WrongTurn();

        _advance(matchId, m, bot.game, move, 0);
    }

    /// @notice Make the bot's move, claiming that it is optimal and scores `score`.
    /// @param hints Passed to the verifier, for an enforced bot.
    function claim(uint32 matchId, bytes24 history, uint32 move, int16 score, uint256 hints) external {
        (Match storage m, Bot storage bot) = _playable(matchId, history);
        if (msg.sender != bot.operator || !_botToMove(m)) revert WrongTurn();
        bool first = m.ply < 2;
        if (bot.mode == Mode.Enforced) _enforce(m, bot, move, score, hints, first);

        if (first) _credit(msg.sender, bot.fee);
        _advance(matchId, m, bot.game, move, score);
    }

    /// @notice Give up. An account that is both parties resigns as the player.
    function resign(uint32 matchId, bytes24 history) external {
        (Match storage m, Bot storage bot) = _playable(matchId, history);
        _requireParty(m, bot);

        _end(matchId, m, msg.sender == m.player ? Ending.PlayerResigned : Ending.BotResigned);
    }

    /// @notice Win because the other side has missed the move clock.
    function claimTime(uint32 matchId, bytes24 history) external {
        (Match storage m, Bot storage bot) = _playable(matchId, history);
        bool botLate = _botToMove(m);
        if (msg.sender != (botLate ? m.player : bot.operator)) revert WrongTurn();
        uint256 deadline = uint256(m.movedAt) + bot.moveClock;
        if (block.timestamp <= deadline) revert ClockRunning(deadline);

        _end(matchId, m, botLate ? Ending.BotTimedOut : Ending.PlayerTimedOut);
    }

    /// @notice Draw because the current position stood twice before, at the plies of the two proofs.
    function claimRepetition(uint32 matchId, bytes24 history, Proof calldata first, Proof calldata second)
        external
    {
        (Match storage m, Bot storage bot) = _playable(matchId, history);
        _requireParty(m, bot);
        IGame game = IGame(bot.game);
        uint256 key = game.repetitionKey(_position(m));
        if (
            key == 0 || _provenPly(m, first) >= _provenPly(m, second)
                || game.repetitionKey(first.position) != key || game.repetitionKey(second.position) != key
        ) revert NoRepetition();

        _end(matchId, m, Ending.Repetition);
    }

    /// @notice Record that an open match of a retired or slashed bot goes to the player. Anyone may call.
    function award(uint32 matchId, bytes24 history) external {
        Match storage m = _unfinished(matchId, history);
        Bot storage bot = _bots[m.botId];
        if (_isLive(bot)) revert WrongStatus(bot.status);

        _end(matchId, m, Ending.BotRetired);
    }

    /// @dev Only a dispute ends a match a second time, and then the bot has moved: no fee goes back twice.
    function _end(uint32 matchId, Match storage m, Ending ending) internal {
        m.ending = ending;
        emit MatchEnded(matchId, ending);
        if (m.ply < (m.botFirst ? 1 : 2)) _credit(m.player, _bots[m.botId].fee);
    }

    function _knownMatch(uint32 matchId) internal view returns (Match storage m) {
        m = _matches[matchId];
        if (m.botId == 0) revert UnknownMatch(matchId);
    }

    /// @dev The number of the ply that `proof` shows to be in the match's history.
    function _provenPly(Match storage m, Proof calldata proof) internal view returns (uint16) {
        if (History.replay(proof) != m.history) revert StaleHistory(m.history);
        return uint16(m.ply - proof.links.length);
    }

    function _position(Match storage m) internal view returns (uint256) {
        uint32 narrow = m.narrow;
        return narrow == WIDE ? m.wide : narrow;
    }

    function _isBotPly(Match storage m, uint256 ply) internal view returns (bool) {
        return (ply & 1 == 1) == m.botFirst;
    }

    function _advance(uint32 matchId, Match storage m, address game, uint32 move, int16 score) private {
        uint256 position = _position(m);
        (uint256 next, Outcome outcome) = IGame(game).play(position, move);

        (uint16 ply, uint32 previousBlock) = (m.ply + 1, m.lastBlock);
        (m.ply, m.lastBlock) = (ply, uint32(block.number));
        _store(m, History.extend(m.history, History.link(position, move, score)), next);
        emit Moved(matchId, ply, move, score, previousBlock);

        if (outcome == Outcome.Drawn) {
            _end(matchId, m, Ending.Drawn);
        } else if (outcome != Outcome.Ongoing) {
            _end(matchId, m, (outcome == Outcome.Won) == _botToMove(m) ? Ending.BotWon : Ending.PlayerWon);
        } else if (ply == MAX_PLIES) {
            _end(matchId, m, Ending.PlyLimit);
        }
    }

    function _store(Match storage m, bytes24 history, uint256 position) private {
        if (position >= WIDE) (m.wide, position) = (position, WIDE);
        (m.history, m.movedAt, m.narrow) = (history, uint32(block.timestamp), uint32(position));
    }

    function _enforce(Match storage m, Bot storage bot, uint32 move, int16 score, uint256 hints, bool first)
        private
    {
        uint256 position = _position(m);
        bytes32 key = first ? keccak256(abi.encode(m.botId, History.link(position, move, score))) : bytes32(0);
        if (first && _proved[key]) return;

        uint256 gasBefore = gasleft();
        if (!IGame(bot.game).check(position, move, score, bot.depth, bot.extension, hints)) {
            revert FalseClaim(move, score);
        }
        if (first && gasBefore - gasleft() > WORTH_REMEMBERING) _proved[key] = true;
    }

    /// @dev A match stops with its bot, so that no move is later than the bot's retirement.
    function _playable(uint32 matchId, bytes24 history)
        private
        view
        returns (Match storage m, Bot storage bot)
    {
        m = _unfinished(matchId, history);
        bot = _bots[m.botId];
        if (!_isLive(bot)) revert WrongStatus(bot.status);
    }

    function _unfinished(uint32 matchId, bytes24 history) private view returns (Match storage m) {
        m = _knownMatch(matchId);
        if (m.ending != Ending.None) revert MatchOver(m.ending);
        if (m.history != history) revert StaleHistory(m.history);
    }

    function _botToMove(Match storage m) private view returns (bool) {
        return !_isBotPly(m, m.ply);
    }

    function _requireParty(Match storage m, Bot storage bot) private view {
        if (msg.sender != m.player && msg.sender != bot.operator) revert NotAParty();
    }
}
