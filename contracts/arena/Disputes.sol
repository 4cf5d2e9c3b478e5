// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IArena} from "../IArena.sol";
import {IGame, Outcome, finalScore} from "../IGame.sol";
import {Ending, Header, KEYLESS} from "./Header.sol";
import {History} from "./History.sol";
import {Matches} from "./Matches.sol";
import {Attack, Bot, Dispute, Match, Mode, Proof, Status, Verdict} from "./Types.sol";

/// @title Disputes: a bonded claim is tested by playing out one line of the tree that defines its value
/// @notice The challenger can force a win exactly when the claim is false. Disputes share nothing but the
/// bot's bond, so one that is lost on purpose blocks no other. A challenge pays for its own defence, in
/// instalments from its stake. While one covers a move's gas, no number of challenges can drain an operator.
abstract contract Disputes is Matches {
    // Added to the operator's clock for each open dispute, so that a flood of them cannot outrun it.
    uint256 private constant GRACE = 1 minutes;

    mapping(uint32 disputeId => Dispute) internal _disputes;

    /// @inheritdoc IArena
    function challenge(uint32 matchId, Proof calldata proof, Attack attack, uint32 better)
        external
        payable
        returns (uint32 disputeId)
    {
        (Bot storage bot, uint16 ply) = _openClaim(matchId, proof);
        _requirePayment(bot.stake);

        disputeId = ++_disputeCount;
        ++bot.openDisputes;
        Dispute storage d = _disputes[disputeId];
        (d.challenger, d.matchId, d.ply) = (msg.sender, matchId, ply);
        bytes32 claimed = History.link(proof.position, proof.move, proof.score);
        bytes32 seed = keccak256(abi.encode(proof.previous, claimed, disputeId, msg.sender, attack));
        (d.history, d.score, d.attack) = (bytes24(seed), proof.score, attack);
        emit DisputeOpened(disputeId, matchId, msg.sender, ply, attack);

        _descend(disputeId, d, bot, proof.position, attack == Attack.Better ? better : proof.move);
    }

    /// @inheritdoc IArena
    function argue(uint32 disputeId, bytes24 history, uint32 move) external {
        (Dispute storage d, Bot storage bot) = _callersTurn(disputeId, history);
        if (_depthLeft(d, bot) <= 0 && !IGame(bot.game).isNoisy(d.position, move)) revert NotNoisy(move);

        _descend(disputeId, d, bot, d.position, move);
    }

    /// @inheritdoc IArena
    function stop(uint32 disputeId, bytes24 history) external {
        (Dispute storage d, Bot storage bot) = _callersTurn(disputeId, history);
        if (_depthLeft(d, bot) > 0) revert CannotStop(_depthLeft(d, bot));

        _settle(disputeId, d, bot, _judge(d, IGame(bot.game).evaluate(d.position)), d.step);
    }

    /// @inheritdoc IArena
    function expire(uint32 disputeId, bytes24 history) external {
        (Dispute storage d, Bot storage bot) = _undecided(disputeId, history);
        if (block.timestamp <= d.deadline) revert ClockRunning(d.deadline);

        _settle(disputeId, d, bot, _challengerToMove(d) ? Verdict.Abandoned : Verdict.Forfeited, d.step);
    }

    function _descend(uint32 disputeId, Dispute storage d, Bot storage bot, uint256 position, uint32 move)
        private
    {
        (uint256 next, Outcome outcome) = IGame(bot.game).play(position, move);

        uint16 step = d.step + 1;
        emit DisputeMoved(disputeId, step, move, d.lastBlock);
        d.step = step;
        d.lastBlock = uint32(block.number);
        d.history = History.extend(d.history, History.link(position, move, 0));
        d.position = next;

        int256 depth = _depthLeft(d, bot);
        if (outcome == Outcome.Ongoing && depth != -int256(uint256(bot.extension))) {
            bool toChallenger = _challengerToMove(d);
            uint256 grace = toChallenger ? 0 : GRACE * bot.openDisputes;
            d.deadline = uint32(block.timestamp + bot.disputeClock + grace);
            // After the challenge, a move that hands over to the challenger is the operator's. `_restOfStake`
            // must count exactly these.
            if (toChallenger && step > 1) _credit(bot.operator, _instalment(bot));
            return;
        }
        int256 leaf = outcome == Outcome.Ongoing ? IGame(bot.game).evaluate(next) : finalScore(outcome, depth);
        _settle(disputeId, d, bot, _judge(d, leaf), step - 1);
    }

    /// @dev `leaf` is scored for the side to move. A line that ends at exactly the claim is the operator's.
    function _judge(Dispute storage d, int256 leaf) private view returns (Verdict) {
        int256 forBot = d.step % 2 == 0 ? leaf : -leaf;
        bool refuted = d.attack == Attack.Better ? forBot > d.score : forBot < d.score;
        return refuted ? Verdict.Refuted : Verdict.Defended;
    }

    /// @dev `openSteps` counts the line's moves that left the dispute open: all but one that has ended it.
    function _settle(uint32 disputeId, Dispute storage d, Bot storage bot, Verdict verdict, uint256 openSteps)
        private
    {
        d.verdict = verdict;
        --bot.openDisputes;
        emit DisputeEnded(disputeId, verdict);
        uint256 rest = _restOfStake(bot, d.attack, openSteps);
        if (verdict == Verdict.Defended || verdict == Verdict.Abandoned) {
            _credit(bot.operator, rest);
            return;
        }

        Header header = _matches[d.matchId].header;
        // A refutation is a proof and a forfeit is not, so a later forfeit does not replace one.
        if (header.ending() != Ending.Refuted) {
            _end(d.matchId, verdict == Verdict.Refuted ? Ending.Refuted : Ending.Forfeited);
        }
        uint256 share = 0;
        // A bond that has been released or slashed is no longer here to share.
        if (bot.status < Status.Released) {
            // What is not shared stays here, owed to nobody. An operator who refutes itself still loses that.
            uint256 bond = bot.bond;
            share = bond / 4;
            if (_isLive(bot)) bot.retiredAt = uint32(block.timestamp);
            _setStatus(header.botId(), Status.Slashed);
            emit BondSlashed(header.botId(), disputeId, bond - share - share);
        }
        _credit(d.challenger, rest + share);
        _credit(header.has(KEYLESS) ? d.challenger : header.player(), share);
    }

    function _openClaim(uint32 matchId, Proof calldata proof)
        private
        view
        returns (Bot storage bot, uint16 ply)
    {
        (Match storage m, Header header) = _knownMatch(matchId);
        (bot, ply) = (_bots[header.botId()], _provenPly(m, proof));
        if (bot.mode != Mode.Bonded || !header.isBotPly(ply)) revert NotABondedClaim(ply);
        // A record can be later than the bot's retirement, and this must close before the bond can leave.
        uint256 opensAt = _isLive(bot) || m.movedAt < bot.retiredAt ? m.movedAt : bot.retiredAt;
        uint256 closesAt = opensAt + bot.window;
        if (block.timestamp >= closesAt) revert WindowClosed(closesAt);
    }

    /// @dev A late move is refused, so every dispute can be ended within its plies times its clock and grace.
    function _callersTurn(uint32 disputeId, bytes24 history)
        private
        view
        returns (Dispute storage d, Bot storage bot)
    {
        (d, bot) = _undecided(disputeId, history);
        if (msg.sender != (_challengerToMove(d) ? d.challenger : bot.operator)) revert WrongTurn();
        if (block.timestamp > d.deadline) revert TooLate(d.deadline);
    }

    function _undecided(uint32 disputeId, bytes24 history)
        private
        view
        returns (Dispute storage d, Bot storage bot)
    {
        d = _disputes[disputeId];
        if (d.matchId == 0) revert UnknownDispute(disputeId);
        if (d.verdict != Verdict.Open) revert DisputeOver(d.verdict);
        if (d.history != history) revert StaleHistory(d.history);
        bot = _bots[_matches[d.matchId].header.botId()];
    }

    function _challengerToMove(Dispute storage d) private view returns (bool) {
        return (d.step % 2 == 0) == (d.attack == Attack.Better);
    }

    /// @dev Under half of the longest line's moves earn an instalment, so over half of the stake is left.
    function _instalment(Bot storage bot) private view returns (uint256) {
        unchecked {
            return bot.stake / (uint256(bot.depth) + bot.extension);
        }
    }

    /// @dev What the instalments leave, after a line's first `openSteps` moves. The challenge is move 1.
    /// The operator has moves 2, 4, 6... against Attack.Better, and 3, 5, 7... against Attack.Worse.
    function _restOfStake(Bot storage bot, Attack attack, uint256 openSteps) private view returns (uint256) {
        unchecked {
            // A challenge that ends the line at once leaves no open step.
            if (attack == Attack.Worse && openSteps > 0) --openSteps;
            return bot.stake - (openSteps / 2) * _instalment(bot);
        }
    }

    function _depthLeft(Dispute storage d, Bot storage bot) private view returns (int256) {
        unchecked {
            return int256(uint256(bot.depth)) - int256(uint256(d.step));
        }
    }
}
