// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {ALL, Bitboards, FILE_A, FILE_H, LANES, RANK_1} from "./Bitboards.sol";

/// @title How the pieces move, as geometry
/// @dev Computed, not looked up: a table in the code costs more to fetch than these cost to work out.
library Attacks {
    using Bitboards for uint256;

    uint256 private constant DIAGONAL = 0x8040201008040201;
    uint256 private constant ANTIDIAGONAL = 0x0102040810204080;
    uint256 private constant KNIGHT_ON_C3 = 0x0a1100110a;
    uint256 private constant KING_ON_B2 = 0x070507;

    /// @dev The squares one step ahead of a side's pawns.
    function advance(uint256 pawns, bool black) internal pure returns (uint256) {
        return black ? pawns >> 8 : pawns << 8 & ALL;
    }

    /// @dev The squares that a side's pawns attack.
    function pawn(uint256 pawns, bool black) internal pure returns (uint256) {
        return advance((pawns & ~FILE_A) >> 1 | (pawns & ~FILE_H) << 1, black);
    }

    function knight(uint256 square) internal pure returns (uint256) {
        return (KNIGHT_ON_C3 << square) >> 18 & _nearFiles(square);
    }

    /// @dev The squares that any of a set of knights attacks.
    function knights(uint256 set) internal pure returns (uint256) {
        uint256 one = (set & ~FILE_A) >> 1 | (set & ~FILE_H) << 1;
        uint256 two = (set & ~(FILE_A | FILE_A << 1)) >> 2 | (set & ~(FILE_H | FILE_H >> 1)) << 2;
        return (one << 16 | one >> 16 | two << 8 | two >> 8) & ALL;
    }

    function king(uint256 square) internal pure returns (uint256) {
        return (KING_ON_B2 << square) >> 9 & _nearFiles(square);
    }

    /// @dev The other squares of a square's file, rank and two diagonals, in that order, a lane each.
    function lines(uint256 square) internal pure returns (uint256) {
        unchecked {
            (uint256 file, uint256 up) = (square & 7, square & 56);
            uint256 diagonal = (DIAGONAL << up) >> 8 * file & ALL;
            uint256 antidiagonal = (ANTIDIAGONAL << up + 8 * file) >> 56;
            return
                (FILE_A << file | (RANK_1 << 64) << up | diagonal << 128 | antidiagonal << 192) ^ LANES
                    << square;
        }
    }

    /// @dev Sets of rook-like and bishop-like pieces, each in the lanes of `lines` along which it moves.
    function along(uint256 straight, uint256 diagonal) internal pure returns (uint256 lanes) {
        lanes = straight | diagonal << 128;
        return lanes | lanes << 64;
    }

    /// @dev A square's `lines`, given as `open`, each cut off both ways after its first occupied square.
    function slides(uint256 square, uint256 open, uint256 occupied) internal pure returns (uint256) {
        unchecked {
            uint256 blockers = open & occupied * LANES;
            uint256 below = blockers & (LANES << square) - LANES;

            // Upwards, a borrow runs as far as the nearest blocker. One on h8 keeps it within its lane.
            uint256 above = blockers ^ below | LANES << 63;
            open &= above ^ above - LANES;

            // Downwards there is no such trick, so the blockers are smeared over all that lies behind them.
            uint256 hidden = below >> 1 & (ALL >> 1) * LANES;
            hidden |= hidden >> 1 & (ALL >> 1) * LANES;
            hidden |= hidden >> 2 & (ALL >> 2) * LANES;
            hidden |= hidden >> 4 & (ALL >> 4) * LANES;
            hidden |= hidden >> 8 & (ALL >> 8) * LANES;
            hidden |= hidden >> 16 & (ALL >> 16) * LANES;
            hidden |= hidden >> 32 & (ALL >> 32) * LANES;
            return open & ~hidden;
        }
    }

    /// @dev Of a square's `lines`, the one that passes through the single square in the set `other`.
    function through(uint256 lanes, uint256 other) internal pure returns (uint256) {
        unchecked {
            return (lanes & (lanes / other & LANES) * ALL).merge();
        }
    }

    /// @dev The six files on a square's side of the board: a leap that lands elsewhere has wrapped round.
    function _nearFiles(uint256 square) private pure returns (uint256) {
        return 0x3f3f3f3f3f3f3f3f << (square >> 1 & 2);
    }
}
