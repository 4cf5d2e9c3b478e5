// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Tree} from "../support/Tree.sol";
import "../support/Table.sol";

/// @dev Searches every way that a dispute can go, through the contract itself.
contract SoundnessTest is Table {
    Tree private tree;

    function setUp() public override {
        super.setUp();
        tree = Tree(deploy("Tree", "Tree.sol:Tree"));
    }

    /// forge-config: default.fuzz.runs = 64
    /// forge-config: long.fuzz.runs = 2048
    function test_theChallengerCanForceAWinExactlyWhenTheClaimIsFalse(uint256 seed) public {
        uint256 root = tree.plant(seed);
        (uint8 depth, uint8 extension) = (1 + uint8(root >> 64) % 3, uint8(root >> 72) % 3);
        uint32 move = uint8(root >> 80) % tree.moveCount(root);
        int256 score = tree.plainScore(root, move, int8(depth), int8(extension));
        int256 value = tree.plainValue(root, int8(depth), int8(extension));
        uint32 botId = _register(_bonded(address(tree), depth, extension));

        for (int256 claimed = score - 1; claimed <= score + 1; ++claimed) {
            uint32 matchId = _claimed(botId, move, int16(claimed));
            vm.assertEq(_attackWins(matchId, Attack.Worse, 0), score < claimed);
            bool better;
            for (uint32 first; first < tree.moveCount(root) && !better; ++first) {
                better = _attackWins(matchId, Attack.Better, first);
            }
            vm.assertEq(better, value > claimed);
        }
    }

    function _attackWins(uint32 matchId, Attack attack, uint32 first) private returns (bool wins) {
        uint256 snapshot = vm.snapshotState();
        wins = _challengerWins(_challenge(matchId, 1, attack, first));
        vm.revertToStateAndDelete(snapshot);
    }

    /// @dev Offers the contract each move and then a stop, so that it alone says what is allowed.
    function _challengerWins(uint32 id) private returns (bool wins) {
        Dispute memory d = _dispute(id);
        if (d.verdict != Verdict.Open) return d.verdict == Verdict.Refuted;
        (bool goal, address sender, uint32 moves) =
            (_challengerToMove(d), _disputant(d), tree.moveCount(d.position));
        wins = !goal;
        bool stuck = true;
        for (uint32 move; move <= moves && wins != goal; ++move) {
            uint256 snapshot = vm.snapshotState();
            bytes memory call = move < moves
                ? abi.encodeCall(arena.argue, (id, d.history, move))
                : abi.encodeCall(arena.stop, (id, d.history));
            (bool allowed,) = _send(sender, 0, call);
            if (allowed) (stuck, wins) = (false, _challengerWins(id));
            vm.revertToStateAndDelete(snapshot);
        }
        vm.assertTrue(!stuck, "a side had nothing to play");
    }
}
