// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {ALL, BACK_RANKS, Bitboards} from "./Bitboards.sol";
import {Board} from "./Board.sol";
import {KNIGHT, Moves, QUEEN} from "./Moves.sol";

/// @title The legal moves, in the order that lets alpha-beta cut soonest
/// @dev Promotions and en passant come first, then the other captures, the dearest victim first and by the
/// cheapest piece, then the quiet moves. The order changes a search's gas and never its value.
library MoveList {
    using Bitboards for uint256;
    using Moves for Board;

    /// @dev Every legal move, or only the captures and promotions.
    function list(Board memory board, bool noisyOnly) internal pure returns (uint256[] memory moves) {
        // For each piece that can move, cheapest first: its destinations << 6 | its square. Then a zero.
        uint256[17] memory pieces;
        uint256 queens = board.straight & board.diagonal;
        uint256 minors = (board.knights | board.diagonal) ^ queens;
        uint256 rooks = board.straight ^ queens;
        moves = _begin();

        uint256 wanted = noisyOnly ? board.theirs : ALL;
        uint256 count = _gatherPawns(board, wanted, pieces, moves);
        count = _gather(board, minors, wanted, pieces, count);
        count = _gather(board, rooks, wanted, pieces, count);
        count = _gather(board, queens, wanted, pieces, count);
        _gather(board, 1 << board.king, wanted, pieces, count);

        uint256 reach = 0;
        unchecked {
            for (uint256 i = 0; pieces[i] != 0; ++i) {
                reach |= pieces[i] >> 6;
            }
        }
        _pushAll(moves, pieces, reach & queens);
        _pushAll(moves, pieces, reach & rooks);
        _pushAll(moves, pieces, reach & minors);
        _pushAll(moves, pieces, reach & board.pawns);
        _pushAll(moves, pieces, reach & ~board.theirs);
    }

    /// @dev As `_gather`, but promotions and en passant go straight into `moves`.
    function _gatherPawns(
        Board memory board,
        uint256 wanted,
        uint256[17] memory pieces,
        uint256[] memory moves
    ) private pure returns (uint256 count) {
        unchecked {
            uint256 special = BACK_RANKS | board.enPassant;
            for (uint256 rest = board.pawns & board.mine; rest != 0; rest = rest.withoutLowest()) {
                uint256 from = rest.first();
                uint256 set = board.destinations(from, wanted | special);
                if (set & BACK_RANKS != 0) {
                    for (uint256 piece = QUEEN; piece >= KNIGHT; --piece) {
                        _push(moves, from | piece << 12, set);
                    }
                } else if (set != 0) {
                    if (set & special != 0) _push(moves, from, set & special);
                    pieces[count++] = (set & ~special) << 6 | from;
                }
            }
        }
    }

    /// @dev Adds the mover's pieces of one kind to the `count` entries of `pieces`, and returns the new count.
    function _gather(
        Board memory board,
        uint256 kind,
        uint256 wanted,
        uint256[17] memory pieces,
        uint256 count
    ) private pure returns (uint256) {
        unchecked {
            for (uint256 rest = kind & board.mine; rest != 0; rest = rest.withoutLowest()) {
                uint256 from = rest.first();
                uint256 set = board.destinations(from, wanted);
                if (set != 0) pieces[count++] = set << 6 | from;
            }
            return count;
        }
    }

    function _pushAll(uint256[] memory moves, uint256[17] memory pieces, uint256 targets) private pure {
        if (targets == 0) return;
        unchecked {
            for (uint256 i = 0; pieces[i] != 0; ++i) {
                uint256 set = pieces[i] >> 6 & targets;
                if (set != 0) _push(moves, pieces[i] & 63, set);
            }
        }
    }

    /// @dev An empty array that `_push` can grow for as long as nothing else is allocated. Reserving room
    /// for the longest list instead would cost more than most lists do to fill.
    function _begin() private pure returns (uint256[] memory moves) {
        return new uint256[](0);
    }

    /// @dev Appends `move` once for each destination in `set`.
    function _push(uint256[] memory moves, uint256 move, uint256 set) private pure {
        for (; set != 0; set = set.withoutLowest()) {
            uint256 whole = move | set.first() << 6;
            // solhint-disable-next-line no-inline-assembly
            assembly ("memory-safe") {
                let end := mload(0x40)
                mstore(end, whole)
                mstore(0x40, add(end, 32))
                mstore(moves, add(mload(moves), 1))
            }
        }
    }
}
