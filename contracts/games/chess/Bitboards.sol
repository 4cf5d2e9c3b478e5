// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

// A bitboard is a set of squares, from a1 in bit 0 and h1 in bit 7 to h8 in bit 63.
uint256 constant ALL = 0xffffffffffffffff;
uint256 constant FILE_A = 0x0101010101010101;
uint256 constant FILE_H = FILE_A << 7;
uint256 constant RANK_1 = 0xff;
uint256 constant BACK_RANKS = RANK_1 | RANK_1 << 56;
uint256 constant DARK = 0xaa55aa55aa55aa55;

// A word has room for four bitboards, its lanes. Multiplying a bitboard by this copies it into each.
uint256 constant LANES = 1 | 1 << 64 | 1 << 128 | 1 << 192;

/// @title Sets of squares, one to a word or four
library Bitboards {
    // The file and the rank of every square, a hexadecimal digit each, a1 first.
    uint256 private constant FILES =
        0x01234567_01234567_01234567_01234567_01234567_01234567_01234567_01234567;
    uint256 private constant RANKS =
        0x00000000_11111111_22222222_33333333_44444444_55555555_66666666_77777777;
    uint256 private constant BYTES = FILE_A * LANES;

    /// @dev The set of only the lowest square, or the empty set.
    function lowest(uint256 set) internal pure returns (uint256) {
        unchecked {
            return set & (0 - set);
        }
    }

    function withoutLowest(uint256 set) internal pure returns (uint256) {
        unchecked {
            return set & (set - 1);
        }
    }

    /// @dev The number of the lowest square in a set that is not empty.
    function first(uint256 set) internal pure returns (uint256 square) {
        unchecked {
            // 2^square to the fourth is 16^square, which moves that square's digit to the top of a table.
            uint256 shift = lowest(set);
            shift *= shift;
            shift *= shift;
            return (shift * RANKS >> 252) << 3 | shift * FILES >> 252;
        }
    }

    /// @dev The union of the four lanes.
    function merge(uint256 lanes) internal pure returns (uint256) {
        lanes |= lanes >> 128;
        return (lanes | lanes >> 64) & ALL;
    }

    /// @dev Each byte replaced by the number of its bits that are set.
    function countBytes(uint256 lanes) internal pure returns (uint256) {
        unchecked {
            lanes -= lanes >> 1 & 0x55 * BYTES;
            lanes = (lanes & 0x33 * BYTES) + (lanes >> 2 & 0x33 * BYTES);
            return lanes + (lanes >> 4) & 0x0f * BYTES;
        }
    }

    /// @dev Each lane replaced by the number of its squares.
    function countLanes(uint256 lanes) internal pure returns (uint256) {
        unchecked {
            return countBytes(lanes) * FILE_A >> 56 & 0xff * LANES;
        }
    }
}
