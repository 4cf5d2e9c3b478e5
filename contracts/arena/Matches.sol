// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Outcome} from "../IGame.sol";
import {Bots} from "./Bots.sol";
import {Ending, Header, Headers} from "./Header.sol";
import {History} from "./History.sol";
import {Bot, Match, Mode, Proof, Status} from "./Types.sol";

/// @title Matches: turns, clocks and results
/// @notice Every call on a match names the history hash that it answers, so that neither a reorg nor a
/// replay can land it on another position.
abstract contract Matches is Bots {
    uint16 private constant MAX_PLIES = 1000;
    // In `Match.narrow`: the position is in `Match.wide`.
    uint32 private constant WIDE = type(uint32).max;
    // A game's first claims recur from match to match. One that took this much gas to prove repays its slot
    // on the first repeat at Prague's prices, and by the fourth at Glamsterdam's.
    uint256 private constant WORTH_REMEMBERING = 40_000;

    mapping(uint32 matchId => Match) internal _matches;
    mapping(bytes32 searchAndLink => bool) private _proved;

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
        m.header = Headers.opened(msg.sender, botId, botFirst);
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
        Match storage m = _matches[matchId];
        _advance(matchId, m, m.history, _bots[botId].game, move, 0);
    }

    /// @notice Make the player's move. A late move stands, unless the other side has claimed the time.
    function play(uint32 matchId, bytes24 history, uint32 move) external {
        (Match storage m, Header header, Bot storage bot) = _playable(matchId, history);
        if (msg.sender != header.player() || header.botToMove()) revert WrongTurn();

        _advance(matchId, m, history, bot.game, move, 0);
    }

    /// @notice Make the bot's move, claiming that it is optimal and scores `score`.
    /// @param hints Passed to the verifier, for an enforced bot.
    function claim(uint32 matchId, bytes24 history, uint32 move, int16 score, uint256 hints) external {
        (Match storage m, Header header, Bot storage bot) = _playable(matchId, history);
        if (msg.sender != bot.operator || !header.botToMove()) revert WrongTurn();
        bool first = !header.botHasMoved();
        if (bot.mode == Mode.Enforced) _enforce(m, bot, move, score, hints, first);

        if (first) _credit(msg.sender, bot.fee);
        _advance(matchId, m, history, bot.game, move, score);
    }

    /// @notice Give up. An account that is both parties resigns as the player.
    function resign(uint32 matchId, bytes24 history) external {
        (, Header header, Bot storage bot) = _playable(matchId, history);
        _requireParty(header, bot);

        _end(matchId, msg.sender == header.player() ? Ending.PlayerResigned : Ending.BotResigned);
    }

    /// @notice Win because the other side has missed the move clock.
    function claimTime(uint32 matchId, bytes24 history) external {
        (Match storage m, Header header, Bot storage bot) = _playable(matchId, history);
        bool botLate = header.botToMove();
        if (msg.sender != (botLate ? header.player() : bot.operator)) revert WrongTurn();
        uint256 deadline = uint256(m.movedAt) + bot.moveClock;
        if (block.timestamp <= deadline) revert ClockRunning(deadline);

        _end(matchId, botLate ? Ending.BotTimedOut : Ending.PlayerTimedOut);
    }

    /// @notice Draw because the current position stood twice before, at the plies of the two proofs.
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

    /// @notice Record that an open match of a retired or slashed bot goes to the player. Anyone may call.
    function award(uint32 matchId, bytes24 history) external {
        (,, Bot storage bot) = _unfinished(matchId, history);
        if (_isLive(bot)) revert WrongStatus(bot.status);

        _end(matchId, Ending.BotRetired);
    }

    /// @dev Only a dispute ends a match a second time, and then the bot has moved: no fee goes back twice.
    function _end(uint32 matchId, Ending ending) internal {
        Header header = _matches[matchId].header;
        _matches[matchId].header = header.ended(ending);
        emit MatchEnded(matchId, ending);
        if (!header.botHasMoved()) _credit(header.player(), _bots[header.botId()].fee);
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

        if (outcome == Outcome.Drawn) {
            _end(matchId, Ending.Drawn);
        } else if (outcome != Outcome.Ongoing) {
            _end(matchId, (outcome == Outcome.Won) == header.botToMove() ? Ending.BotWon : Ending.PlayerWon);
        } else if (header.ply() == MAX_PLIES) {
            _end(matchId, Ending.PlyLimit);
        }
    }

    function _store(Match storage m, bytes24 history, uint256 position) internal {
        if (position >= WIDE) (m.wide, position) = (position, WIDE);
        (m.narrow, m.movedAt, m.history) = (uint32(position), uint32(block.timestamp), history);
    }

    function _enforce(Match storage m, Bot storage bot, uint32 move, int16 score, uint256 hints, bool first)
        private
    {
        uint256 position = _position(m);
        (IGame game, uint8 depth, uint8 extension) = (IGame(bot.game), bot.depth, bot.extension);
        bytes32 key = keccak256(abi.encode(game, depth, extension, History.link(position, move, score)));
        if (first && _proved[key]) return;

        uint256 gasBefore = gasleft();
        if (!game.check(position, move, score, depth, extension, hints)) revert FalseClaim(move, score);
        if (first && gasBefore - gasleft() > WORTH_REMEMBERING) _proved[key] = true;
    }

    /// @dev A match stops with its bot, so that no move is later than the bot's retirement.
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
        if (header.ending() != Ending.None) revert MatchOver(header.ending());
        if (m.history != history) revert StaleHistory(m.history);
        bot = _bots[header.botId()];
    }

    function _requireParty(Header header, Bot storage bot) private view {
        if (msg.sender != header.player() && msg.sender != bot.operator) revert NotAParty();
    }
}
