// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame} from "../../../contracts/IGame.sol";
import {DRAWN, ILLEGAL, LOST, NOISY, WON} from "../support/Puppet.sol";
import "../support/Table.sol";

/// forge-config: default.fuzz.runs = 16
contract DisputesTest is Table {
    uint256 private constant SHARE = 1 ether;

    /// @dev Bot 1 has depth 2 and extension 2. In match 1 it has claimed a score of 10 for the move 5.
    function setUp() public override {
        super.setUp();
        _claimed(_register(_bonded(address(puppet), 2, 2)), 5, 10);
    }

    // Challenging.

    function test_challenge_opensTheLineWithItsFirstMove(bool better) public {
        _move(1, 6, 0);
        _move(1, 7, -4);
        _move(1, 8, 0);
        (Attack attack, uint32 first) = better ? (Attack.Better, 9) : (Attack.Worse, 7);
        vm.expectEmit();
        emit IArena.DisputeOpened(1, 1, CHALLENGER, 3, attack);
        vm.expectEmit();
        emit IArena.DisputeMoved(1, 1, first, 0);
        vm.assertEq(_challenge(1, 3, attack, 9), 1);

        bytes32 seed = keccak256(abi.encode(_proof(1, 3).previous, _link(6, 7, -4), 1, CHALLENGER, attack));
        bytes24 history = _extend(bytes24(seed), _link(6, first, 0));
        uint32 deadline = uint32(block.timestamp + DISPUTE_CLOCK + (better ? 1 minutes : 0));
        Dispute memory expected =
            Dispute(CHALLENGER, 1, 100, 3, 1, history, deadline, -4, attack, Verdict.Open, first);
        vm.assertEq(abi.encode(_dispute(1)), abi.encode(expected));
        vm.assertEq(_bot(1).openDisputes, 1);
    }

    function test_challenge_refusals() public {
        Proof memory proof = _proof(1, 1);
        _refused(CHALLENGER, STAKE, _call(2, proof, 5), _error(IArena.UnknownMatch.selector, 2));
        _refused(CHALLENGER, 1, _call(1, proof, 5), _error(IArena.WrongPayment.selector, STAKE, 1));
        _refused(CHALLENGER, STAKE, _call(1, proof, ILLEGAL), _error(IGame.IllegalMove.selector, 1, ILLEGAL));

        _move(1, 6, 0);
        _refused(CHALLENGER, STAKE, _call(1, _proof(1, 2), 5), _error(IArena.NotABondedClaim.selector, 2));
        _move(_open(1, false), 5, 0);
        _refused(CHALLENGER, STAKE, _call(2, _proof(2, 1), 5), _error(IArena.NotABondedClaim.selector, 1));
        _claimed(_register(_enforced(address(puppet), 1, 0)), 5, 0);
        _refused(CHALLENGER, _call(3, _proof(3, 1), 5), _error(IArena.NotABondedClaim.selector, 1));
    }

    function test_challenge_needsEveryPartOfTheProof() public {
        _move(1, 6, 0);
        _move(1, 7, 0);
        bytes memory stale = abi.encodeWithSelector(IArena.StaleHistory.selector, _history(1));
        for (uint256 part; part < 7; ++part) {
            Proof memory proof = _proof(1, 1);
            if (part == 0) proof.previous ^= bytes24(uint192(1));
            if (part == 1) ++proof.position;
            if (part == 2) ++proof.move;
            if (part == 3) ++proof.score;
            if (part == 4) proof.links[0] = 0;
            if (part == 5) proof.links[1] = 0;
            if (part == 6) proof.links = new bytes32[](0);
            _refused(CHALLENGER, STAKE, _call(1, proof, 5), stale);
        }
    }

    function test_challenge_closesAWindowAfterTheLastMove() public {
        _wait(1 days);
        _move(1, DRAWN, 0);
        uint256 closes = block.timestamp + WINDOW;
        vm.warp(closes - 1);
        _challenge(1, 1, Attack.Worse, 0);
        vm.warp(closes);
        _refused(CHALLENGER, STAKE, _call(1, _proof(1, 1), 5), _error(IArena.WindowClosed.selector, closes));
    }

    // Arguing.

    function test_argue_extendsTheLineAndRestartsTheClock() public {
        _challenge(1, 1, Attack.Better, 6);
        bytes24 history = _dispute(1).history;
        vm.roll(150);
        vm.warp(_dispute(1).deadline);
        vm.expectEmit();
        emit IArena.DisputeMoved(1, 2, 7, 100);
        _accepted(OPERATOR, abi.encodeCall(arena.argue, (1, history, 7)));

        Dispute memory d = _dispute(1);
        vm.assertEq(d.history, _extend(history, _link(6, 7, 0)));
        vm.assertEq(abi.encode(d.position, d.step, d.lastBlock), abi.encode(7, 2, 150));
        vm.assertEq(d.deadline, block.timestamp + DISPUTE_CLOCK);
    }

    function test_argue_takesTurns(bool better) public {
        _challenge(1, 1, better ? Attack.Better : Attack.Worse, 6);
        for (uint256 step = 1; step < 4; ++step) {
            address waiting = (step % 2 == 1) == better ? CHALLENGER : OPERATOR;
            _refuseAll(waiting, _dispute(1).history, _error(IArena.WrongTurn.selector), 2);
            _refuseAll(PLAYER, _dispute(1).history, _error(IArena.WrongTurn.selector), 2);
            _argue(1, NOISY);
        }
    }

    function test_everyCallOnADispute_checksItsIdHistoryAndState() public {
        _refuseAll(OPERATOR, 0, _error(IArena.UnknownDispute.selector, 1), 3);
        _challenge(1, 1, Attack.Worse, 0);
        bytes24 old = _dispute(1).history;
        _argue(1, 6);
        Dispute memory d = _dispute(1);
        _refuseAll(OPERATOR, old, abi.encodeWithSelector(IArena.StaleHistory.selector, d.history), 3);
        vm.warp(d.deadline + 1);
        _refuseAll(OPERATOR, d.history, _error(IArena.TooLate.selector, d.deadline), 2);
        _letExpire(1);
        _refuseAll(OPERATOR, d.history, _error(IArena.DisputeOver.selector, uint256(Verdict.Forfeited)), 3);
    }

    function test_theDepth_allowsAnyMoveAndThenOnlyNoisyOnesOrAStop() public {
        _challenge(1, 1, Attack.Better, 6);
        _refused(
            OPERATOR,
            abi.encodeCall(arena.stop, (1, _dispute(1).history)),
            _error(IArena.CannotStop.selector, 1)
        );
        _argue(1, 7);
        for (uint256 i; i < 2; ++i) {
            Dispute memory d = _dispute(1);
            _refused(
                _disputant(d),
                abi.encodeCall(arena.argue, (1, d.history, 8)),
                _error(IArena.NotNoisy.selector, 8)
            );
            _expect(1, Verdict.Open);
            _argue(1, NOISY | 11);
        }
        _expect(1, Verdict.Refuted);
    }

    // Judging.

    function test_leaves_areScoredForTheBotAndEqualityDefends() public {
        // Stopping with the bot's side to move, then with the player's, then at the extension's end.
        for (uint256 steps = 2; steps <= 4; ++steps) {
            for (int16 forBot = 9; forBot <= 11; ++forBot) {
                uint32 leaf = NOISY | uint16(steps % 2 == 0 ? forBot : -forBot);
                _expect(
                    _line(1, Attack.Better, steps, leaf), forBot > 10 ? Verdict.Refuted : Verdict.Defended
                );
                _expect(_line(1, Attack.Worse, steps, leaf), forBot < 10 ? Verdict.Refuted : Verdict.Defended);
            }
        }
    }

    function test_aFinishedGame_isScoredWithTheSignedDepthLeft() public {
        _expectExactly(2, WON, 30000);
        _expectExactly(2, LOST, -30000);
        _expectExactly(3, NOISY | LOST, 29999);
        _expectExactly(3, NOISY | WON, -29999);
        // At the end of the extension too, the outcome comes before the evaluation.
        _expectExactly(4, NOISY | WON | 77, 29998);
        _expectExactly(4, NOISY | DRAWN | 77, 0);
    }

    function test_theOpeningTransaction_canReachTheLeaf() public {
        _expect(_challenge(_claimed(1, LOST, 30001), 1, Attack.Worse, 0), Verdict.Defended);
        _expect(_challenge(_claimed(1, LOST, 30002), 1, Attack.Worse, 0), Verdict.Refuted);
        uint32 matchId = _claimed(_register(_bonded(address(puppet), 1, 0)), 5, -5);
        _expect(_challenge(matchId, 1, Attack.Better, 5), Verdict.Defended);
        _expect(_challenge(matchId, 1, Attack.Better, 4), Verdict.Refuted);
    }

    function test_expire_waitsOutTheDeadline(bool operatorLate) public {
        _challenge(1, 1, operatorLate ? Attack.Better : Attack.Worse, 6);
        Dispute memory d = _dispute(1);
        bytes memory expire = abi.encodeCall(arena.expire, (1, d.history));
        vm.warp(d.deadline);
        _refused(STRANGER, expire, _error(IArena.ClockRunning.selector, d.deadline));

        _wait(1);
        Verdict verdict = operatorLate ? Verdict.Forfeited : Verdict.Abandoned;
        vm.expectEmit();
        emit IArena.DisputeEnded(1, verdict);
        _accepted(STRANGER, expire);
        _expect(1, verdict);
        _expect(1, operatorLate ? Ending.Forfeited : Ending.None);
        if (operatorLate) _expectCredits(FEE, SHARE, STAKE + SHARE);
        else _expectCredits(FEE + STAKE, 0, 0);
    }

    // Settling.

    function test_aDefence_earnsTheStakeAndChangesNothingElse() public {
        _expect(_challenge(1, 1, Attack.Better, DRAWN), Verdict.Defended);
        _expectCredits(FEE + STAKE, 0, 0);
        _expect(1, Status.Active);
        _expect(1, Ending.None);
        vm.assertEq(_bot(1).openDisputes, 0);
    }

    function test_aRefutation_slashesTheBondAndStopsTheBot() public {
        _open(1, true);
        _wait(5);
        vm.expectEmit();
        emit IArena.BondSlashed(1, 1, 2 ether + 3);
        _challenge(1, 1, Attack.Better, LOST);

        _expectCredits(FEE, SHARE, STAKE + SHARE);
        _expect(1, Ending.Refuted);
        _expect(1, Status.Slashed);
        vm.assertEq(_bot(1).retiredAt, block.timestamp);
        bytes memory slashed = _error(IArena.WrongStatus.selector, uint256(Status.Slashed));
        _refused(OPERATOR, abi.encodeCall(arena.claim, (2, _history(2), 5, 0, 0)), slashed);
        _wait(WINDOW);
        _refused(OPERATOR, abi.encodeCall(arena.releaseBond, 1), slashed);
        arena.award(2, _history(2));
        _expectCredits(FEE, SHARE + FEE, STAKE + SHARE);
    }

    function test_aRetiredBot_canBeSlashedAndKeepsItsDate() public {
        _retire(1);
        _wait(WINDOW - 1);
        _challenge(1, 1, Attack.Better, LOST);
        _expect(1, Status.Slashed);
        vm.assertEq(_bot(1).retiredAt, block.timestamp - (WINDOW - 1));
    }

    function test_afterTheSlash_disputesRunForStakesAndResults() public {
        uint32 won = _claimed(1, LOST, 30002);
        _expect(won, Ending.BotWon);
        _challenge(1, 1, Attack.Better, LOST);

        _challenge(won, 1, Attack.Worse, 0);
        _expect(won, Ending.Refuted);
        _expectCredits(2 * FEE, SHARE, 2 * STAKE + SHARE);
        _challenge(1, 1, Attack.Better, DRAWN);
        _expectCredits(2 * FEE + STAKE, SHARE, 2 * STAKE + SHARE);
        _expect(1, Ending.Refuted);
    }

    function test_aRefutation_replacesAForfeitAndNotTheReverse() public {
        _challenge(1, 1, Attack.Better, 6);
        _challenge(1, 1, Attack.Better, 6);
        _letExpire(1);
        _expect(1, Ending.Forfeited);
        _challenge(1, 1, Attack.Better, LOST);
        _expect(1, Ending.Refuted);
        _letExpire(2);
        _expect(1, Ending.Refuted);
        _expectCredits(FEE, SHARE, 3 * STAKE + SHARE);
    }

    /// @dev A dispute of ply 1 whose line has `steps` moves and ends with `last`, or with a stop after it.
    function _line(uint32 matchId, Attack attack, uint256 steps, uint32 last) private returns (uint32 id) {
        id = _challenge(matchId, 1, attack, 6);
        for (uint256 step = 2; step <= steps; ++step) {
            _argue(id, step == steps ? last : NOISY);
        }
        if (_dispute(id).verdict == Verdict.Open) _stop(id);
    }

    /// @dev The line is worth exactly `score`: it refutes that claim neither from above nor from below.
    function _expectExactly(uint256 steps, uint32 last, int16 score) private {
        uint32 matchId = _claimed(1, 5, score);
        _expect(_line(matchId, Attack.Better, steps, last), Verdict.Defended);
        _expect(_line(matchId, Attack.Worse, steps, last), Verdict.Defended);
    }

    function _call(uint32 matchId, Proof memory proof, uint32 better) private view returns (bytes memory) {
        return abi.encodeCall(arena.challenge, (matchId, proof, Attack.Better, better));
    }

    /// @dev The first `count` of the calls on dispute 1. The expiry comes last.
    function _refuseAll(address sender, bytes24 history, bytes memory expected, uint256 count) private {
        bytes[3] memory calls = [
            abi.encodeCall(arena.argue, (1, history, NOISY)),
            abi.encodeCall(arena.stop, (1, history)),
            abi.encodeCall(arena.expire, (1, history))
        ];
        for (uint256 i; i < count; ++i) {
            _refused(sender, calls[i], expected);
        }
    }
}
