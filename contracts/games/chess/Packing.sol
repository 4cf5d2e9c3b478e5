// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Attacks} from "./Attacks.sol";
import {ALL, BACK_RANKS, Bitboards} from "./Bitboards.sol";
import {Board, Boards, CLOCK_LIMIT} from "./Board.sol";

/// @title A position as one word, and which words are positions
/// @notice The word is `Board.squares`. Its last lane, Black's pieces, says nothing about empty squares, and
/// there are at least 32 of those. So the first sixteen, counting from a1, hold the rest of the state:
///
///     bit  0      Black is to move
///     bits 1-4    the rook on a1, h1, a8, h8 may castle
///     bits 5-11   plies since the last capture or pawn move, up to 100
///     bits 12-15  the file, from 1, on which an en passant capture is legal, or else 0
///
/// @dev A position has exactly one word. Legal moves preserve everything that `unpack` demands.
library Packing {
    using Bitboards for uint256;
    using Boards for Board;

    uint256 private constant E1 = 1 << 4;
    uint256 private constant E8 = 1 << 60;

    /// @dev The word for a board, with `clock` in place of its own.
    function pack(Board memory board, uint256 clock) internal pure returns (uint256) {
        unchecked {
            uint256 rooks = board.castling;
            uint256 state =
                (board.black ? 1 : 0) | (rooks & 1 | rooks >> 6 & 2 | rooks >> 54 & 4 | rooks >> 60) << 1;
            state |= clock << 5;
            if (board.enPassant != 0) state |= (board.enPassant.first() & 7) + 1 << 12;

            uint256 marks = 0;
            for (uint256 empty = ~(board.mine | board.theirs); state != 0; state >>= 1) {
                uint256 square = empty.lowest();
                marks |= square * (state & 1);
                empty ^= square;
            }
            return board.squares | marks << 192;
        }
    }

    /// @dev The board for a word, which means nothing unless `valid`.
    function unpack(uint256 word) internal pure returns (Board memory board, bool valid) {
        unchecked {
            uint256 empty = ~(word | word >> 64 | word >> 128) & ALL;
            uint256 marks = word >> 192 & empty;
            board.squares = word ^ marks << 192;

            uint256 state = 0;
            for (uint256 bit = 1; marks != 0; bit <<= 1) {
                uint256 square = empty.lowest();
                if (marks & square != 0) (state, marks) = (state | bit, marks ^ square);
                empty ^= square;
            }
            board.black = state & 1 != 0;
            board.castling = state >> 1 & 1 | (state & 4) << 5 | (state & 8) << 53 | (state & 16) << 59;
            board.clock = state >> 5 & 127;
            uint256 file = state >> 12;
            if (file > 8 || board.clock > CLOCK_LIMIT) return (board, false);
            if (file != 0) board.enPassant = 1 << (board.black ? 15 : 39) + file;

            board.survey();
            valid = _hasSoundArmies(board) && _mayHaveCastling(board) && !_canTakeKing(board)
                && (file == 0 || _followsDoubleStep(board));
        }
    }

    /// @dev Whether each side has one king, and only such pieces as its eight pawns could account for.
    function _hasSoundArmies(Board memory board) private pure returns (bool) {
        uint256 kings = board.kings();
        // A king's code with the lowest bit set as well is 7, which is no piece.
        if (kings & board.squares != 0 || board.pawns & BACK_RANKS != 0) return false;
        return _isSoundArmy(board, board.mine, kings) && _isSoundArmy(board, board.theirs, kings);
    }

    function _isSoundArmy(Board memory board, uint256 side, uint256 kings) private pure returns (bool) {
        unchecked {
            uint256 king = kings & side;
            if (king == 0 || king.withoutLowest() != 0) return false;
            uint256 queens = board.straight & board.diagonal;
            // Set aside the pieces that a side starts with. What is left is pawns, or once was.
            uint256 pawns = board.pawns & side | (queens & side).withoutLowest()
                | _beyondTwo(board.knights & side) | _beyondTwo((board.diagonal ^ queens) & side)
                | _beyondTwo((board.straight ^ queens) & side);
            return pawns.countLanes() <= 8;
        }
    }

    function _beyondTwo(uint256 set) private pure returns (uint256) {
        return set.withoutLowest().withoutLowest();
    }

    /// @dev Whether every castling right has its own rook and king at home.
    function _mayHaveCastling(Board memory board) private pure returns (bool) {
        if (board.castling == 0) return true;
        uint256 blacks = board.squares >> 192;
        uint256 kings = board.kings();
        uint256 corners = kings & ~blacks & E1 == 0 ? 0 : 0x81 & ~blacks;
        if (kings & blacks & E8 != 0) corners |= 0x81 << 56 & blacks;
        return board.castling & ~(corners & board.straight & ~board.diagonal) == 0;
    }

    function _canTakeKing(Board memory board) private pure returns (bool) {
        uint256 king = (board.kings() & board.theirs).first();
        return board.attacks(board.mine, board.black, king, board.mine | board.theirs);
    }

    /// @dev Whether an enemy pawn could just have skipped the en passant square, and can be captured there.
    function _followsDoubleStep(Board memory board) private pure returns (bool) {
        uint256 skipped = board.enPassant;
        uint256 vacated = skipped | Attacks.advance(skipped, board.black);
        return Attacks.advance(skipped, !board.black) & board.pawns & board.theirs != 0
            && vacated & (board.mine | board.theirs) == 0;
    }
}
