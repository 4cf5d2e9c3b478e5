// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Attacks} from "./Attacks.sol";
import {ALL, BACK_RANKS, Bitboards, FILE_A, FILE_H, RANK_1} from "./Bitboards.sol";
import {Board} from "./Board.sol";
import {KNIGHT, Moves, QUEEN} from "./Moves.sol";

/// @title The legal moves, in the order that lets alpha-beta cut soonest
/// @dev Captures and promotions come first, the dearest victim first and by the cheapest piece. The order
/// changes a search's gas and never its value.
library MoveList {
    using Bitboards for uint256;
    using Moves for Board;

    // Shifted left by each square's number, a de Bruijn sequence shows different top six bits. Those bits
    // pick the square's number from the 64 bytes of the two tables.
    uint256 private constant DE_BRUIJN = 0x03f79d71b4cb0a89 << 192;
    uint256 private constant SQUARES_0 = 0x0001300239311c033d3a322a261d11043e373b2435332b162d27211e18120c05;
    uint256 private constant SQUARES_32 = 0x3f2f381b3c292510362334152c20170b2e1a280f22141f0a190e13090d080706;

    /// @dev Every legal move, or only the captures and promotions.
    function list(Board memory board, bool noisyOnly) internal pure returns (uint256[] memory moves) {
        // `_push` grows this array, so nothing else may be allocated from here on.
        moves = new uint256[](0);
        uint256 wanted = noisyOnly ? board.theirs : ALL;
        uint256 plain = _plainPawns(board);
        if (!noisyOnly) _addSteps(board, moves, plain);
        uint256 noisy = _addPawnCaptures(board, moves, plain);
        noisy = _addOtherPawns(board, moves, noisy, board.pawns & board.mine ^ plain, wanted);

        uint256 light = board.knights | board.diagonal & ~board.straight;
        uint256 heavy = board.straight & board.mine;
        noisy = _addPieces(board, moves, noisy, light & board.mine, wanted);
        noisy = _addPieces(board, moves, noisy, heavy & ~board.diagonal, wanted);
        _addPieces(board, moves, noisy, heavy & board.diagonal | 1 << board.king, wanted);
    }

    /// @dev The mover's pawns that are not pinned and can neither promote nor capture en passant. Nearly all
    /// are such, and their moves are worked out together: the move from `to + back` to `to` has the number
    /// 65 * to + back, modulo 2^256.
    function _plainPawns(Board memory board) private pure returns (uint256) {
        uint256 others = board.pinned | (board.black ? RANK_1 << 8 : RANK_1 << 48);
        if (board.enPassant != 0) others |= Attacks.pawn(board.enPassant, !board.black);
        return board.pawns & board.mine & ~others;
    }

    function _addSteps(Board memory board, uint256[] memory moves, uint256 pawns) private pure {
        unchecked {
            (uint256 once, uint256 twice) = board.steps(pawns);
            _push(moves, twice & board.evasions, 65, 2 * _back(board));
            _push(moves, once & board.evasions, 65, _back(board));
        }
    }

    /// @dev Returns how many moves of the list are noisy, as do the next three functions.
    function _addPawnCaptures(Board memory board, uint256[] memory moves, uint256 pawns)
        private
        pure
        returns (uint256 noisy)
    {
        unchecked {
            uint256 ahead = Attacks.advance(pawns, board.black);
            uint256 left = (ahead & ~FILE_A) >> 1 & board.theirs & board.evasions;
            uint256 right = (ahead & ~FILE_H) << 1 & board.theirs & board.evasions;
            if (left != 0) noisy = _addNoisy(board, moves, noisy, left, 65, _back(board) + 1);
            if (right != 0) noisy = _addNoisy(board, moves, noisy, right, 65, _back(board) - 1);
        }
    }

    function _addOtherPawns(
        Board memory board,
        uint256[] memory moves,
        uint256 noisy,
        uint256 pawns,
        uint256 wanted
    ) private pure returns (uint256) {
        uint256 special = BACK_RANKS | board.enPassant;
        for (; pawns != 0; pawns = pawns.withoutLowest()) {
            uint256 from = pawns.first();
            uint256 set = board.destinations(from, wanted | special);
            if (set & BACK_RANKS == 0) {
                uint256 captures = set & (board.theirs | special);
                _push(moves, set ^ captures, 64, from);
                noisy = _addNoisy(board, moves, noisy, captures, 64, from);
            } else {
                for (uint256 piece = QUEEN; piece >= KNIGHT; --piece) {
                    noisy = _addNoisy(board, moves, noisy, set, 64, from | piece << 12);
                }
            }
        }
        return noisy;
    }

    function _addPieces(
        Board memory board,
        uint256[] memory moves,
        uint256 noisy,
        uint256 pieces,
        uint256 wanted
    ) private pure returns (uint256) {
        for (; pieces != 0; pieces = pieces.withoutLowest()) {
            uint256 from = pieces.first();
            uint256 set = board.destinations(from, wanted);
            uint256 captures = set & board.theirs;
            if (set != captures) _push(moves, set ^ captures, 64, from);
            if (captures != 0) noisy = _addNoisy(board, moves, noisy, captures, 64, from);
        }
        return noisy;
    }

    /// @dev As `_push`, but sorts each move in among the first `noisy`.
    function _addNoisy(
        Board memory board,
        uint256[] memory moves,
        uint256 noisy,
        uint256 set,
        uint256 scale,
        uint256 offset
    ) private pure returns (uint256) {
        unchecked {
            for (; set != 0; set = set.withoutLowest()) {
                _insert(moves, noisy++, scale * set.first() + offset, _cheaper(board, set.lowest()));
            }
            return noisy;
        }
    }

    /// @dev What takes a square to the one behind it, for the mover.
    function _back(Board memory board) private pure returns (uint256) {
        return board.black ? 8 : uint256(int256(-8));
    }

    /// @dev The pieces that are worth less than the one on `target`. An empty target is that of a promotion
    /// or of en passant, and counts as a rook.
    function _cheaper(Board memory board, uint256 target) private pure returns (uint256 set) {
        if (target & board.pawns != 0) return 0;
        uint256 light = board.knights | board.diagonal & ~board.straight;
        if (target & light != 0) return board.pawns;
        return target & board.diagonal == 0 ? board.pawns | light : ALL;
    }

    // The array must be the last thing in memory for the two functions below. Reserving room for the longest
    // list instead would cost more than most lists do to fill.
    // solhint-disable no-inline-assembly

    /// @dev Puts `move` at `index`, and then ahead of those just before it that land on `overtaken`. The move
    /// that was at `index` goes to the end.
    function _insert(uint256[] memory moves, uint256 index, uint256 move, uint256 overtaken) private pure {
        assembly ("memory-safe") {
            let end := mload(0x40)
            mstore(0x40, add(end, 32))
            mstore(moves, add(mload(moves), 1))
            // `at` trails the free place by a word, so it reaches the length when that place is the first.
            let at := add(moves, shl(5, index))
            mstore(end, mload(add(at, 32)))
            for {} and(gt(at, moves), shr(and(shr(6, mload(at)), 63), overtaken)) { at := sub(at, 32) } {
                mstore(add(at, 32), mload(at))
            }
            mstore(add(at, 32), move)
        }
    }

    /// @dev Appends `scale * square + offset` for each square in `set`.
    function _push(uint256[] memory moves, uint256 set, uint256 scale, uint256 offset) private pure {
        assembly ("memory-safe") {
            // The hottest loop of a search: here a table in scratch space beats `Bitboards.first`.
            mstore(0, SQUARES_0)
            mstore(32, SQUARES_32)
            let end := mload(0x40)
            for {} set { end := add(end, 32) } {
                let lowest := and(set, sub(0, set))
                mstore(end, add(mul(byte(0, mload(shr(250, mul(lowest, DE_BRUIJN)))), scale), offset))
                set := xor(set, lowest)
            }
            mstore(0x40, end)
            mstore(moves, sub(shr(5, sub(end, moves)), 1))
        }
    }
}
