// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {DRAWN, LOST, NOISY, WON} from "../support/Puppet.sol";
import "../support/Table.sol";

/// @dev Where a stake goes, over every path that a dispute can take.
contract InstalmentsTest is Table {
    // A prime, so that every instalment is rounded.
    uint80 private constant ODD_STAKE = 1_000_003;
    uint256 private constant SHARE = 1 ether;

    uint256 private _instalment;
    uint256 private _verdicts;

    function test_everyPathOfEverySearch_conservesEther() public {
        for (uint8 depth = 1; depth <= 8; ++depth) {
            for (uint8 extension; extension <= 4; ++extension) {
                // Calling itself gives each search fresh memory.
                this.walk(depth, extension, Attack.Better);
                this.walk(depth, extension, Attack.Worse);
            }
        }
        vm.assertEq(_verdicts, 2 ** 5 - 2, "verdicts");
    }

    function test_anInstalment_isAnnouncedAndCanBeWithdrawnAtOnce() public {
        _challenge(_claimed(_register(_bonded(address(puppet), 3, 1)), 5, 0), 1, Attack.Better, 6);
        vm.expectEmit();
        emit IArena.Credited(OPERATOR, STAKE / 4);
        _argue(1, 7);
        _accepted(OPERATOR, abi.encodeCall(arena.withdraw, address(0xBEEF)));
        vm.assertEq(address(0xBEEF).balance, FEE + STAKE / 4);
        _expect(1, Verdict.Open);
    }

    function test_anOperatorThatChallengesItself_isPaidOnlyForTheDefence() public {
        _claimed(_register(_bonded(address(puppet), 4, 1)), 5, 0);
        _send(OPERATOR, STAKE, abi.encodeCall(arena.challenge, (1, _proof(1, 1), Attack.Better, 6)));
        _argue(1, 7);
        _argue(1, 8);
        _expectCredits(FEE + STAKE / 5, 0, 0);
    }

    function test_aStakeBelowTheLinesLength_goesWholeToTheWinner() public {
        Terms memory terms = _bonded(address(puppet), 3, 1);
        terms.stake = 3;
        _claimed(_register(terms), 5, 0);
        _send(CHALLENGER, 3, abi.encodeCall(arena.challenge, (1, _proof(1, 1), Attack.Better, 6)));
        _argue(1, 7);
        _argue(1, LOST);
        _expectCredits(FEE, SHARE, 3 + SHARE);
    }

    /// @dev Plays the longest line, and at each step tries every way of ending it there.
    function walk(uint8 depth, uint8 extension, Attack attack) external {
        uint256 start = vm.snapshotState();
        Terms memory terms = _bonded(address(puppet), depth, extension);
        (terms.fee, terms.stake) = (0, ODD_STAKE);
        _instalment = ODD_STAKE / (depth + extension);
        _register(terms);

        uint32[4] memory moves = [WON, LOST, DRAWN, 0];
        for (uint256 i; i < moves.length; ++i) {
            uint256 before = vm.snapshotState();
            _claimed(1, moves[i], 0);
            bytes memory call = abi.encodeCall(arena.challenge, (1, _proof(1, 1), attack, moves[i]));
            _send(CHALLENGER, ODD_STAKE, call);
            _branch(depth, 0);
            _undo(before);
        }
        _undo(start);
    }

    /// @dev `paid` is what the operator's moves should have earned so far.
    function _branch(uint8 depth, uint256 paid) private {
        Dispute memory d = _dispute(1);
        if (d.verdict != Verdict.Open) return _expectSettled(d.verdict, paid);
        _expectCredits(paid, 0, 0);

        uint256 before = vm.snapshotState();
        _letExpire(1);
        _branch(depth, paid);
        _undo(before);
        if (d.step >= depth) {
            before = vm.snapshotState();
            _stop(1);
            _branch(depth, paid);
            _undo(before);
        }
        // The last of these goes on, unless the line is as long as it can be.
        uint32[4] memory moves = [WON, LOST, DRAWN, 1];
        for (uint256 i; i < moves.length; ++i) {
            before = vm.snapshotState();
            _argue(1, NOISY | moves[i]);
            bool earns = !_challengerToMove(d) && _dispute(1).verdict == Verdict.Open;
            _branch(depth, earns ? paid + _instalment : paid);
            _undo(before);
        }
    }

    function _expectSettled(Verdict verdict, uint256 paid) private {
        _verdicts |= 1 << uint256(verdict);
        vm.assertTrue(2 * paid < ODD_STAKE, "the winner got half or less");
        if (verdict == Verdict.Defended || verdict == Verdict.Abandoned) _expectCredits(ODD_STAKE, 0, 0);
        else _expectCredits(paid, SHARE, ODD_STAKE - paid + SHARE);
        vm.assertEq(address(arena).balance, BOND + ODD_STAKE);
    }

    /// @dev Keeps the tally of verdicts.
    function _undo(uint256 snapshot) private {
        uint256 verdicts = _verdicts;
        vm.revertToStateAndDelete(snapshot);
        _verdicts = verdicts;
    }
}
