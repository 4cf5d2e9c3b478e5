// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits, Outcome, WIN} from "../IGame.sol";
import {Verifier} from "../Verifier.sol";
import {Grid} from "./Grid.sol";

/// @title Tic-tac-toe
/// @notice A position has x's cells in bits 0-8 and o's in bits 9-17. A move is a cell, from 0 at top left.
/// @dev A node has the position in bits 0-23, the number of stones in bits 24-31, the mover's weights (see
/// Grid) in bits 32-127 and the other side's from bit 128.
contract TicTacToe is Verifier {
    uint256 private constant ONE_STONE = 1 << 24;

    /// @inheritdoc IGame
    function start() external pure returns (uint256) {
        return 0;
    }

    /// @inheritdoc IGame
    /// @dev Every move of every match comes this way, so it does not pay for building a node.
    function play(uint256 position, uint256 move) external pure override returns (uint256, Outcome) {
        unchecked {
            (uint256 mine, uint256 theirs, uint256 side) = _sides(position);
            uint256 empty = Grid.ALL_CELLS ^ mine ^ theirs;
            uint256 cell = empty & 1 << move;
            if (cell == 0) revert IllegalMove(position, move);
            if (Grid.hasLine(theirs)) revert IllegalMove(position, move);
            position |= cell << 9 * side;
            if (Grid.hasLine(mine | cell)) return (position, Outcome.Lost);
            return (position, cell == empty ? Outcome.Drawn : Outcome.Ongoing);
        }
    }

    /// @inheritdoc IGame
    function limits() public pure override returns (Limits memory) {
        return Limits({maxDepth: 9, maxExtension: 0, enforcedDepth: 9, enforcedExtension: 0});
    }

    // The rules.

    function _load(uint256 position) internal pure override returns (uint256) {
        (uint256 mover, uint256 other,) = _sides(position);
        (uint256 mine, uint256 theirs) = (Grid.ALL_LINES, Grid.ALL_LINES);
        for (uint256 left = mover | other; left != 0; left ^= Grid.lowest(left)) {
            if (mover & Grid.lowest(left) != 0) (mine, theirs) = Grid.place(mine, theirs, Grid.lowest(left));
            else (theirs, mine) = Grid.place(theirs, mine, Grid.lowest(left));
        }
        return position | Grid.count(mover | other) << 24 | mine << 32 | theirs << 128;
    }

    function _outcome(uint256 node) internal pure override returns (Outcome) {
        if (Grid.holding(_theirs(node), 3) != 0) return Outcome.Lost;
        if (_stones(node) == 9) return Outcome.Drawn;
        return Outcome.Ongoing;
    }

    function _isLegal(uint256 node, uint256 move) internal pure override returns (bool) {
        return _empty(node) >> move & 1 == 1 && Grid.holding(_theirs(node), 3) == 0;
    }

    function _moves(uint256 node) internal pure override returns (uint256[] memory) {
        return Grid.list(_empty(node), 0);
    }

    function _play(uint256 node, uint256 move) internal pure override returns (uint256) {
        unchecked {
            (uint256 mine, uint256 theirs) = Grid.place(_mine(node), _theirs(node), 1 << move);
            uint256 stone = 1 << move + _stones(node) % 2 * 9;
            return uint32(node) + stone + ONE_STONE | theirs << 32 | mine << 128;
        }
    }

    function _evaluate(uint256 node) internal pure override returns (int256) {
        unchecked {
            return int256(Grid.open(_mine(node))) - int256(Grid.open(_theirs(node)));
        }
    }

    // The shortcuts. A threat is a line that a side can complete with its next stone.

    function _bounds(uint256 node, int256 depth) internal pure override returns (int256 low, int256 high) {
        unchecked {
            (uint256 mine, uint256 theirs, uint256 empty) = (_mine(node), _theirs(node), _empty(node));
            bool reachesEnd = depth + int256(_stones(node)) >= 9;
            bool flipped = false;

            // Against a threat, any move but a win or a block loses as fast as a move can. So the block's
            // score is the value: play it, and look from the other side.
            while (Grid.holding(theirs, 2) != 0) {
                if (Grid.holding(mine, 2) != 0 || depth == 1) break;
                uint256 cell = Grid.cellsOfFirst(Grid.holding(theirs, 2)) & empty;
                (theirs, mine) = Grid.place(mine, theirs, cell);
                (empty, depth, flipped) = (empty ^ cell, depth - 1, !flipped);
            }

            if (Grid.holding(mine, 2) != 0) {
                // Nothing beats winning at once.
                (low, high) = (WIN + depth - 1, WIN + depth - 1);
            } else if (Grid.crossings(Grid.holding(mine, 1)) & empty != 0 && depth > 2) {
                // One stone makes two threats. The other side has none, and cannot block both.
                (low, high) = (WIN + depth - 3, WIN + depth - 3);
            } else if (reachesEnd) {
                // Erdos and Selfridge: against best play a side completes no line if its weights total less
                // than 8 with the other side to move, or less than 4 with itself to move.
                (low, high) = (-INFINITY, INFINITY);
                if (Grid.total(theirs) < 8) low = 0;
                if (Grid.total(mine) < 4) high = 0;
            } else if (depth == 1) {
                // The last stone searched closes none of the mover's lines, and at most four of the other's.
                low = int256(Grid.open(mine)) - int256(Grid.open(theirs));
                high = low + 4;
            } else {
                return (-INFINITY, INFINITY);
            }
            if (flipped) return (-high, -low);
        }
    }

    function _candidates(uint256 node, int256 depth) internal pure override returns (uint256[] memory) {
        (uint256 mine, uint256 theirs) = (_mine(node), _theirs(node));
        // A win, or else a block, is as good as any move: see `_bounds`.
        uint256 urgent = Grid.holding(mine, 2);
        if (urgent == 0 && depth > 1) urgent = Grid.holding(theirs, 2);
        if (urgent != 0) return Grid.list(Grid.cellsOfFirst(urgent) & _empty(node), 0);
        // Mirror images score alike. Cells where begun lines meet are the likeliest.
        return Grid.list(_empty(node) & ~Grid.mirrored(node), Grid.crossings(Grid.holding(mine | theirs, 1)));
    }

    // The words.

    /// @dev The mover's cells, the other side's, and 0 if x is to move or 1 if o is.
    function _sides(uint256 position) private pure returns (uint256 mover, uint256 other, uint256 side) {
        unchecked {
            (mover, other) = (position & Grid.ALL_CELLS, position >> 9);
            side = Grid.count(mover) - Grid.count(other);
            if (side == 1) (mover, other) = (other, mover);
            if (position >> 18 | mover & other | side >> 1 != 0) revert InvalidPosition(position);
            // Only the side that moved last can have a line.
            if (Grid.hasLine(mover)) revert InvalidPosition(position);
        }
    }

    function _empty(uint256 node) private pure returns (uint256 cells) {
        return ~(node | node >> 9) & Grid.ALL_CELLS;
    }

    function _stones(uint256 node) private pure returns (uint256) {
        return uint8(node >> 24);
    }

    function _mine(uint256 node) private pure returns (uint256 weights) {
        return uint96(node >> 32);
    }

    function _theirs(uint256 node) private pure returns (uint256 weights) {
        return node >> 128;
    }
}
