// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits, Outcome} from "../IGame.sol";
import {Verifier} from "../Verifier.sol";

/// @title Tic-tac-toe
/// @notice A position has x's cells in bits 0-8 and o's in bits 9-17. A move is a cell, 0-8 from the top left.
contract TicTacToe is Verifier {
    uint256 private constant BOARD = 0x1ff;
    uint256 private constant LINES = 0x007_038_1c0_049_092_124_111_054;

    /// @inheritdoc IGame
    function start() external pure returns (uint256) {
        return 0;
    }

    /// @inheritdoc IGame
    function limits() public pure override returns (Limits memory) {
        return Limits({maxDepth: 9, maxExtension: 0, enforcedDepth: 9, enforcedExtension: 0});
    }

    function _load(uint256 position) internal pure override returns (uint256) {
        (uint256 x, uint256 o) = (position & BOARD, position >> 9);
        if (o > BOARD || x & o != 0) revert InvalidPosition(position);
        if (_count(x) != _count(o) && _count(x) != _count(o) + 1) revert InvalidPosition(position);
        (uint256 mover,) = _sides(position);
        if (_hasLine(mover)) revert InvalidPosition(position);
        return position;
    }

    function _outcome(uint256 node) internal pure override returns (Outcome) {
        (uint256 mover, uint256 other) = _sides(node);
        if (_hasLine(other)) return Outcome.Lost;
        return mover | other == BOARD ? Outcome.Drawn : Outcome.Ongoing;
    }

    function _moves(uint256 node) internal pure override returns (uint256[] memory list) {
        uint256 empty = ~(node | node >> 9) & BOARD;
        list = new uint256[](_count(empty));
        uint256 length;
        for (uint256 cell; cell < 9; ++cell) {
            if (empty >> cell & 1 == 1) list[length++] = cell;
        }
    }

    function _play(uint256 node, uint256 move) internal pure override returns (uint256) {
        return node | 1 << (_count(node) % 2 * 9 + move);
    }

    function _evaluate(uint256 node) internal pure override returns (int256 score) {
        (uint256 mover, uint256 other) = _sides(node);
        for (uint256 lines = LINES; lines != 0; lines >>= 12) {
            if (lines & other == 0) ++score;
            if (lines & mover == 0) --score;
        }
    }

    function _sides(uint256 node) private pure returns (uint256 mover, uint256 other) {
        return _count(node) % 2 == 0 ? (node & BOARD, node >> 9) : (node >> 9, node & BOARD);
    }

    function _hasLine(uint256 cells) private pure returns (bool) {
        for (uint256 lines = LINES; lines != 0; lines >>= 12) {
            if (lines & BOARD & ~cells == 0) return true;
        }
        return false;
    }

    function _count(uint256 bits) private pure returns (uint256 count) {
        unchecked {
            for (; bits != 0; bits &= bits - 1) {
                ++count;
            }
        }
    }
}
