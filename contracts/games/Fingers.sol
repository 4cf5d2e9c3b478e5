// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits, Outcome} from "../IGame.sol";
import {Verifier} from "../Verifier.sol";

/// @title The finger game, "Main Ini Yuk"
/// @notice In turn each side removes one of the other's fingers, until each has one. Thumb beats index,
/// index beats pinky and pinky beats thumb. A move is a finger: 0 thumb, 1 index, 2 pinky. A position has
/// a bit for each finger: the mover's hand in bits 0-2 and the other hand in bits 3-5.
contract Fingers is Verifier {
    uint256 private constant HAND = 7;

    /// @inheritdoc IGame
    function start() external pure returns (uint256) {
        return HAND | HAND << 3;
    }

    /// @inheritdoc IGame
    function limits() public pure override returns (Limits memory) {
        return Limits({maxDepth: 4, maxExtension: 0, enforcedDepth: 4, enforcedExtension: 0});
    }

    function _load(uint256 position) internal pure override returns (uint256) {
        (uint256 mine, uint256 theirs) = (_count(position), _count(position >> 3));
        if (position >> 6 != 0 || mine == 0 || (theirs != mine && theirs != mine + 1)) {
            revert InvalidPosition(position);
        }
        return position;
    }

    function _outcome(uint256 node) internal pure override returns (Outcome) {
        (uint256 mine, uint256 theirs) = (node & HAND, node >> 3);
        if (_count(theirs) > 1) return Outcome.Ongoing;
        if (mine == theirs) return Outcome.Drawn;
        // Each finger beats the next, and 8 mod 7 wraps the pinky round to the thumb.
        return mine * 2 % 7 == theirs ? Outcome.Won : Outcome.Lost;
    }

    function _moves(uint256 node) internal pure override returns (uint256[] memory list) {
        list = new uint256[](_count(node >> 3));
        uint256 length = 0;
        for (uint256 finger; finger < 3; ++finger) {
            if (node >> (3 + finger) & 1 == 1) list[length++] = finger;
        }
    }

    function _play(uint256 node, uint256 move) internal pure override returns (uint256) {
        return (node >> 3 ^ 1 << move) | (node & HAND) << 3;
    }

    function _evaluate(uint256) internal pure override returns (int256) {
        return 0;
    }

    /// @dev The number of fingers in the low three bits.
    function _count(uint256 hand) private pure returns (uint256) {
        return (hand & 1) + (hand >> 1 & 1) + (hand >> 2 & 1);
    }
}
