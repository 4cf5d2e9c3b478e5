// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {DRAWN, Fault, LOST, NOISY} from "../support/Puppet.sol";
import {Refuser} from "../support/Receivers.sol";
import "../support/Table.sol";

/// @dev One test for each kind of error that audits have found in other dispute games.
contract PitfallsTest is Table {
    /// @dev In match 1, bot 1 has claimed a score of 10. The move LOST refutes that at once, and DRAWN fails.
    function setUp() public override {
        super.setUp();
        _claimed(_register(_bonded(address(puppet), 2, 1)), 5, 10);
    }

    function test_selfChallenge_doesNotRecoverTheBond() public {
        uint256 before = OPERATOR.balance + BOND + FEE;
        _send(OPERATOR, FEE, abi.encodeCall(arena.open, (1, _termsHash(1), true)));
        _move(2, 5, 10);
        _challengeAs(OPERATOR, 2, LOST);
        _challengeAs(OPERATOR, 2, LOST);
        _accepted(OPERATOR, abi.encodeCall(arena.withdraw, OPERATOR));

        vm.assertEq(before - OPERATOR.balance, 2 ether + 3);
    }

    function test_aDispute_cannotBeSquatted() public {
        // An ally loses one dispute on purpose and sits on another.
        _expect(_challengeAs(STRANGER, 1, DRAWN), Verdict.Defended);
        _expect(_challengeAs(STRANGER, 1, 6), Verdict.Open);

        _expect(_challengeAs(CHALLENGER, 1, LOST), Verdict.Refuted);
        _expect(1, Status.Slashed);
    }

    function test_serialChallenges_cannotHoldTheBondForEver() public {
        _retire(1);
        uint256 closes = block.timestamp + WINDOW;
        vm.warp(closes - 1);
        _challenge(1, 1, Attack.Worse, 0);
        vm.warp(_dispute(1).deadline);
        _refused(
            STRANGER, abi.encodeCall(arena.releaseBond, 1), _error(IArena.BondLocked.selector, closes, 1)
        );

        // Neither a new challenge nor a new move can follow.
        bytes memory again = abi.encodeCall(arena.challenge, (1, _proof(1, 1), Attack.Worse, 0));
        _refused(CHALLENGER, STAKE, again, _error(IArena.WindowClosed.selector, closes));
        bytes memory retired = _error(IArena.WrongStatus.selector, uint256(Status.Retired));
        _refused(PLAYER, abi.encodeCall(arena.play, (1, _history(1), 6)), retired);
        _letExpire(1);
        arena.releaseBond(1);
        _expectCredits(FEE + STAKE + BOND, 0, 0);
    }

    function test_aFlood_leavesTheOperatorAMinuteForEachDispute() public {
        uint256 flooded = block.timestamp;
        for (uint32 id = 1; id <= 200; ++id) {
            _challenge(1, 1, Attack.Better, 6);
            vm.assertEq(_dispute(id).deadline, flooded + DISPUTE_CLOCK + id * 1 minutes);
        }
        _wait(DISPUTE_CLOCK);
        for (uint32 id = 1; id <= 200; ++id) {
            _wait(1 minutes);
            _argue(id, DRAWN);
        }
        _expectCredits(FEE + 200 * STAKE, 0, 0);
    }

    function test_anUnsetTime_isNotAnExpiredOne() public {
        _refused(STRANGER, abi.encodeCall(arena.expire, (1, 0)), _error(IArena.UnknownDispute.selector, 1));
        _refused(address(0), abi.encodeCall(arena.claimTime, (2, 0)), _error(IArena.UnknownMatch.selector, 2));
        bytes memory active = _error(IArena.WrongStatus.selector, uint256(Status.Active));
        _refused(OPERATOR, abi.encodeCall(arena.releaseBond, 1), active);
        // A match with no move yet, and a dispute that ended before it had a deadline.
        _open(1, true);
        bytes memory running = _error(IArena.ClockRunning.selector, block.timestamp + MOVE_CLOCK);
        _refused(PLAYER, abi.encodeCall(arena.claimTime, (2, _history(2))), running);
        _challenge(1, 1, Attack.Better, DRAWN);
        bytes memory over = _error(IArena.DisputeOver.selector, uint256(Verdict.Defended));
        _refused(STRANGER, abi.encodeCall(arena.expire, (1, _dispute(1).history)), over);
    }

    function test_aReorg_cannotRetargetACall() public {
        uint256 fork = vm.snapshotState();
        _register(_bonded(address(puppet), 8, 0));
        bytes memory open = abi.encodeCall(arena.open, (2, _termsHash(2), true));
        _claimed(1, 5, 0);
        bytes memory play = abi.encodeCall(arena.play, (2, _history(2), 6));
        bytes memory challenge = abi.encodeCall(arena.challenge, (2, _proof(2, 1), Attack.Worse, 0));
        _challenge(1, 1, Attack.Better, 6);
        bytes memory argue = abi.encodeCall(arena.argue, (1, _dispute(1).history, 7));
        vm.revertToStateAndDelete(fork);

        // On the other branch the same ids and positions belong to another bot and other claims.
        _register(_bonded(address(puppet), 1, 0));
        _claimed(1, 5, 1);
        _challenge(2, 1, Attack.Better, 6);
        bytes4 stale = IArena.StaleHistory.selector;
        _refused(PLAYER, FEE, open, _error(IArena.WrongTerms.selector, uint256(_termsHash(2))));
        _refused(PLAYER, play, abi.encodeWithSelector(stale, _history(2)));
        _refused(CHALLENGER, STAKE, challenge, abi.encodeWithSelector(stale, _history(2)));
        _refused(OPERATOR, argue, abi.encodeWithSelector(stale, _dispute(1).history));
    }

    function test_frontRunning_takesTheRewardButNotTheStakeTheBurnOrTheResult() public {
        _challengeAs(OPERATOR, 1, LOST);
        _expect(_challengeAs(CHALLENGER, 1, LOST), Verdict.Refuted);

        _expectCredits(FEE + STAKE + 1 ether, 1 ether, STAKE);
        _expect(1, Ending.Refuted);
    }

    function test_aFailedProof_decidesNothing() public {
        _challenge(1, 1, Attack.Better, 6);
        _argue(1, 7);
        _open(_register(_enforced(address(puppet), 1, 0)), true);
        bytes[4] memory calls = [
            abi.encodeCall(arena.challenge, (1, _proof(1, 1), Attack.Better, LOST)),
            abi.encodeCall(arena.argue, (1, _dispute(1).history, NOISY)),
            abi.encodeCall(arena.claim, (2, _history(2), 5, 0, 0)),
            abi.encodeCall(arena.stop, (1, _dispute(1).history))
        ];
        for (uint8 fault = 1; fault <= uint8(type(Fault).max); ++fault) {
            puppet.setFault(Fault(fault));
            // Garbage is still a number, so it passes for an evaluation.
            for (uint256 i; i < (Fault(fault) == Fault.ReturnsGarbage ? 3 : 4); ++i) {
                (bool done,) = _send(i == 2 ? OPERATOR : CHALLENGER, i == 0 ? STAKE : 0, calls[i]);
                vm.assertTrue(!done, "a call outlived its rules");
            }
        }
    }

    function test_shortGas_neverChangesAVerdict() public {
        _challenge(1, 1, Attack.Better, 6);
        _argue(1, 7);
        // The leaf is -20 for the side to move, so 20 for the bot, which refutes the claim.
        bytes memory call = abi.encodeCall(arena.argue, (1, _dispute(1).history, NOISY | uint16(int16(-20))));
        bool done;
        for (uint256 gas = 1000; !done && gas < 400_000; gas += 499) {
            _expect(1, Verdict.Open);
            vm.prank(CHALLENGER);
            (done,) = address(arena).call{gas: gas}(call);
        }
        _expect(1, Verdict.Refuted);
        _expectCredits(FEE + STAKE / 3, 1 ether, STAKE - STAKE / 3 + 1 ether);
    }

    function test_stakes_cannotChangeInMidGame() public {
        bytes32 terms = _termsHash(1);
        _challenge(1, 1, Attack.Worse, 0);
        Terms memory dearer = _bonded(address(puppet), 2, 1);
        dearer.stake *= 2;
        vm.assertEq(_register(dearer), 2);
        _accepted(OPERATOR, abi.encodeCall(arena.setPaused, (1, true)));
        _retire(1);

        vm.assertEq(_termsHash(1), terms);
        _challenge(1, 1, Attack.Worse, 0);
        _letExpire(1);
        _expectCredits(FEE + STAKE, 0, 0);
    }

    function test_aRefusedPayment_blocksNobody() public {
        address refuser = address(new Refuser());
        vm.deal(refuser, 1 ether);
        _send(refuser, FEE, abi.encodeCall(arena.open, (1, _termsHash(1), true)));
        _move(2, 5, 10);
        _expect(_challengeAs(CHALLENGER, 2, LOST), Verdict.Refuted);
        _expect(_challengeAs(refuser, 2, LOST), Verdict.Refuted);

        _accepted(CHALLENGER, abi.encodeCall(arena.withdraw, CHALLENGER));
        bytes memory failed = _error(IArena.TransferFailed.selector, uint160(refuser));
        _refused(refuser, abi.encodeCall(arena.withdraw, refuser), failed);
        _accepted(refuser, abi.encodeCall(arena.withdraw, address(0xBEEF)));
        vm.assertEq(address(0xBEEF).balance, STAKE + 1 ether);
    }

    function test_waysOut_neverCallTheRules() public {
        _challenge(1, 1, Attack.Worse, 0);
        _open(1, true);
        _open(1, true);
        vm.expectCall(address(puppet), "", 0);

        _wait(MOVE_CLOCK + 1);
        _accepted(PLAYER, abi.encodeCall(arena.claimTime, (2, _history(2))));
        _accepted(PLAYER, abi.encodeCall(arena.resign, (3, _history(3))));
        _retire(1);
        arena.award(1, _history(1));
        _wait(WINDOW);
        _letExpire(1);
        arena.releaseBond(1);
        _accepted(PLAYER, abi.encodeCall(arena.withdraw, PLAYER));
        _accepted(OPERATOR, abi.encodeCall(arena.withdraw, OPERATOR));
        vm.assertEq(address(arena).balance, 0);
    }

    function _challengeAs(address challenger, uint32 matchId, uint32 better) private returns (uint32) {
        vm.prank(challenger);
        return arena.challenge{value: STAKE}(matchId, _proof(matchId, 1), Attack.Better, better);
    }
}
