// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

/// @title Arithmetic on all eight lines of a 3x3 grid at once
/// @dev A set of cells has bit c for cell c, 0-8 from the top left. Other words have a lane of 12 bits
/// (three hex digits) for each line, and such a word modulo 0xfff is the sum of its lanes.
/// - A set of lines has a 1 in the lane of each member.
/// - One side's weights hold 2^k for a line with k of its stones, and 0 for a line that it cannot complete.
library Grid {
    uint256 internal constant ALL_CELLS = 0x1ff;
    uint256 internal constant ALL_LINES = 0x001_001_001_001_001_001_001_001;

    uint256 private constant LANE = 0xfff;
    // The cells of each line: the rows, the columns and the diagonals.
    uint256 private constant CELLS = 0x007_038_1c0_049_092_124_111_054;

    /// @dev The number of cells in a set. Of nine copies laid 11 bits apart, copy c has its bit c in lane c.
    function count(uint256 cells) internal pure returns (uint256) {
        unchecked {
            return (cells * ((2 ** 99 - 1) / 0x7ff) & (2 ** 108 - 1) / LANE) % LANE;
        }
    }

    /// @dev The lowest member of a set of cells or lines, as a set of one.
    function lowest(uint256 set) internal pure returns (uint256) {
        unchecked {
            return set & 0 - set;
        }
    }

    /// @dev Whether `cells` fill a line. Taking one from a lane that lacks no cell borrows its top bit.
    function hasLine(uint256 cells) internal pure returns (bool) {
        unchecked {
            return (CELLS & ~(cells * ALL_LINES)) - ALL_LINES & ALL_LINES << 11 != 0;
        }
    }

    /// @dev Both sides' weights after the first puts a stone on `cell`, a set of one.
    function place(uint256 mine, uint256 theirs, uint256 cell) internal pure returns (uint256, uint256) {
        unchecked {
            uint256 through = (CELLS / cell & ALL_LINES) * LANE;
            return (mine + (mine & through), theirs & ~through);
        }
    }

    /// @dev The lines that hold exactly `stones` of a side's stones and none of the other's.
    function holding(uint256 weights, uint256 stones) internal pure returns (uint256 lines) {
        return weights >> stones & ALL_LINES;
    }

    /// @dev The sum of a side's weights.
    function total(uint256 weights) internal pure returns (uint256) {
        return weights % LANE;
    }

    /// @dev The number of lines whose weight is not zero.
    function open(uint256 weights) internal pure returns (uint256) {
        unchecked {
            return (weights + 15 * ALL_LINES >> 4 & ALL_LINES) % LANE;
        }
    }

    /// @dev The cells of the lowest line in a set.
    function cellsOfFirst(uint256 lines) internal pure returns (uint256 cells) {
        unchecked {
            return (lowest(lines) * LANE & CELLS) % LANE;
        }
    }

    /// @dev The cells that lie on two or more of `lines`, found by folding eight lanes to four, two and one.
    function crossings(uint256 lines) internal pure returns (uint256 cells) {
        unchecked {
            uint256 once = lines * LANE & CELLS;
            uint256 twice = once & once >> 48;
            once |= once >> 48;
            twice |= twice >> 24 | once & once >> 24;
            once |= once >> 24;
            return (twice | twice >> 12 | once & once >> 12) & ALL_CELLS;
        }
    }

    /// @dev The numbers of `cells`: the centre, then those in `early`, then the rest, corners before edges.
    function list(uint256 cells, uint256 early) internal pure returns (uint256[] memory numbers) {
        unchecked {
            numbers = new uint256[](count(cells));
            // A lane for each rank: the centre, early corners, early edges, other corners, other edges.
            uint256 ranked = cells * 0x001_001_001_001_001 & 0x0aa_145_0aa_145_010;
            ranked &= early * 0x001_001_000 ^ early * 0x001_001_000_000_000 ^ 0xfff_fff_000_000_fff;
            for (uint256 i; ranked != 0; ++i) {
                numbers[i] = count(lowest(ranked) % LANE - 1);
                ranked &= ranked - 1;
            }
        }
    }

    /// @dev The cells that some mirror, which leaves the position as it is, maps to a lower cell. The
    /// position is two sets of cells, in bits 0-8 and 9-17, so a mask times 0x201 covers both.
    function mirrored(uint256 position) internal pure returns (uint256 cells) {
        // Bit c of `apartN` is set where cells c and c + N differ.
        uint256 apart2 = position ^ position >> 2;
        uint256 apart4 = position ^ position >> 4;
        uint256 apart6 = position ^ position >> 6;
        uint256 apart8 = position ^ position >> 8;
        // Left to right: 0, 3, 6 and 2, 5, 8.
        if (apart2 & 0x049 * 0x201 == 0) cells |= 0x124;
        // Top to bottom: 0, 1, 2 and 6, 7, 8.
        if (apart6 & 0x007 * 0x201 == 0) cells |= 0x1c0;
        // In the falling diagonal: 1, 5, 2 and 3, 7, 6.
        if (apart2 & 0x022 * 0x201 | apart4 & 0x004 * 0x201 == 0) cells |= 0x0c8;
        // In the rising diagonal: 1, 3, 0 and 5, 7, 8.
        if (apart4 & 0x00a * 0x201 | apart8 & 0x001 * 0x201 == 0) cells |= 0x1a0;
    }
}
