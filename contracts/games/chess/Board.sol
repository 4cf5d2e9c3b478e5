// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Attacks} from "./Attacks.sol";
import {ALL, Bitboards} from "./Bitboards.sol";

// The number of reversible plies that draws the game.
uint256 constant CLOCK_LIMIT = 100;

/// @notice A position, unpacked. Every set of squares is a bitboard.
struct Board {
    // Lanes 0-2 spell each square's piece in binary: 1 pawn, 2 knight, 3 bishop, 4 rook, 5 queen, 6 king.
    // Lane 3 is Black's pieces.
    uint256 squares;
    bool black; // whether Black is to move
    uint256 castling; // the rooks that may still castle
    uint256 enPassant; // the square that a pawn has just skipped, if a capture there is legal
    uint256 clock; // plies since the last capture or pawn move
    // `Boards.survey` works out the rest from the fields above.
    uint256 mine; // the mover's pieces
    uint256 theirs;
    uint256 pawns; // both sides', as are the next three
    uint256 knights;
    uint256 diagonal; // bishops and queens
    uint256 straight; // rooks and queens
    uint256 king; // the number of the mover's king's square
    uint256 evasions; // where a piece other than the king must land: anywhere, unless in check
    uint256 pinned; // the pieces that alone stand between the mover's king and an attacker
}

/// @title What attacks what on a board
library Boards {
    using Bitboards for uint256;

    /// @dev Fills in the derived fields, and forgets an en passant square where no capture is legal.
    function survey(Board memory board) internal pure {
        uint256 squares = board.squares;
        (uint256 ones, uint256 twos, uint256 fours) =
            (squares & ALL, squares >> 64 & ALL, squares >> 128 & ALL);
        uint256 blacks = squares >> 192;
        uint256 whites = (ones | twos | fours) ^ blacks;
        (board.mine, board.theirs) = board.black ? (blacks, whites) : (whites, blacks);
        board.pawns = ones & ~(twos | fours);
        board.knights = twos & ~(ones | fours);
        board.diagonal = ones & (twos | fours);
        board.straight = fours & ~twos;
        board.king = (twos & fours & board.mine).first();
        _findChecksAndPins(board);
        if (board.enPassant != 0 && enPassantCapturers(board) == 0) board.enPassant = 0;
    }

    function kings(Board memory board) internal pure returns (uint256) {
        return board.squares >> 64 & board.squares >> 128 & ALL;
    }

    function inCheck(Board memory board) internal pure returns (bool) {
        return board.evasions != ALL;
    }

    /// @dev Whether any of `attackers`, all of one colour, would attack `square` if only `occupied` blocked.
    function attacks(Board memory board, uint256 attackers, bool black, uint256 square, uint256 occupied)
        internal
        pure
        returns (bool)
    {
        uint256 leapers = Attacks.pawn(1 << square, !black) & board.pawns | Attacks.knight(square)
            & board.knights | Attacks.king(square) & kings(board);
        if (leapers & attackers != 0) return true;
        uint256 sliders = Attacks.along(board.straight & attackers, board.diagonal & attackers);
        uint256 lines = Attacks.lines(square);
        return lines & sliders != 0 && Attacks.slides(square, lines, occupied) & sliders != 0;
    }

    /// @dev Those of `squares` on which the mover's king would not be attacked.
    function safe(Board memory board, uint256 squares) internal pure returns (uint256) {
        uint256 theirs = board.theirs;
        squares &= ~Attacks.pawn(board.pawns & theirs, !board.black);
        squares &= ~Attacks.knights(board.knights & theirs);
        squares &= ~Attacks.king((kings(board) & theirs).first());
        uint256 sliders = Attacks.along(board.straight & theirs, board.diagonal & theirs);
        // The king is lifted, since it cannot hide behind itself.
        uint256 occupied = (board.mine | theirs) ^ 1 << board.king;
        for (uint256 rest = squares; rest != 0; rest = rest.withoutLowest()) {
            uint256 square = rest.first();
            uint256 lines = Attacks.lines(square);
            if (lines & sliders == 0) continue;
            if (Attacks.slides(square, lines, occupied) & sliders != 0) squares ^= 1 << square;
        }
        return squares;
    }

    /// @dev The pawns that may capture en passant. Two pawns leave their squares at once, which no pin
    /// describes, so each capture is tried out.
    function enPassantCapturers(Board memory board) internal pure returns (uint256 capturers) {
        (uint256 target, bool enemy) = (board.enPassant, !board.black);
        uint256 survivors = board.theirs ^ Attacks.advance(target, enemy);
        uint256 rest = Attacks.pawn(target, enemy) & board.pawns & board.mine;
        for (; rest != 0; rest = rest.withoutLowest()) {
            uint256 occupied = board.mine ^ rest.lowest() | target | survivors;
            if (!attacks(board, survivors, enemy, board.king, occupied)) capturers |= rest.lowest();
        }
    }

    function _findChecksAndPins(Board memory board) private pure {
        unchecked {
            (uint256 king, uint256 theirs) = (1 << board.king, board.theirs);
            uint256 checkers =
                (Attacks.pawn(king, board.black) & board.pawns | Attacks.knight(board.king) & board.knights)
                    & theirs;
            // A leaper's check is answered by taking it. With two checks, the answers have nothing in common.
            uint256 evasions = checkers == 0 ? ALL : checkers.withoutLowest() == 0 ? checkers : 0;

            uint256 lines = Attacks.lines(board.king);
            uint256 rest = (lines & Attacks.along(board.straight & theirs, board.diagonal & theirs)).merge();
            for (; rest != 0; rest = rest.withoutLowest()) {
                uint256 slider = rest.lowest();
                uint256 between = Attacks.through(lines, slider) & (king - 1 ^ slider - 1) & ~slider;
                uint256 shields = between & (board.mine | theirs);
                if (shields == 0) evasions &= between | slider;
                else if (shields.withoutLowest() == 0) board.pinned |= shields;
            }
            board.evasions = evasions;
        }
    }
}
