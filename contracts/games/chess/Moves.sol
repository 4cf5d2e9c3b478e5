// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Attacks} from "./Attacks.sol";
import {BACK_RANKS, Bitboards, LANES, RANK_1} from "./Bitboards.sol";
import {Board, Boards} from "./Board.sol";

// The pieces that a pawn may become are those from the first of these to the second.
uint256 constant KNIGHT = 2;
uint256 constant QUEEN = 5;

/// @title Which moves are legal, and what they do
/// @notice A move is its origin in bits 0-5, its destination in bits 6-11 and, for a promotion only, the new
/// piece in bits 12-14. Castling is the king's move of two squares.
library Moves {
    using Bitboards for uint256;
    using Boards for Board;

    // Where a pawn's second step can land, for White and for Black.
    uint256 private constant RANK_4 = RANK_1 << 24;
    uint256 private constant RANK_5 = RANK_1 << 32;

    /// @dev Whether `move`, which may be any number, is legal. The game may be over by a draw all the same.
    function allows(Board memory board, uint256 move) internal pure returns (bool) {
        (uint256 origin, uint256 target, uint256 promotion) =
            (1 << (move & 63), 1 << (move >> 6 & 63), move >> 12);
        bool promotes = origin & board.pawns != 0 && target & BACK_RANKS != 0;
        if (promotes ? promotion < KNIGHT || promotion > QUEEN : promotion != 0) return false;
        return origin & board.mine != 0 && destinations(board, move & 63, target) != 0;
    }

    function canMove(Board memory board) internal pure returns (bool) {
        // Nearly always some pawn can step forward, and that takes no loop to see.
        uint256 ahead = Attacks.advance(board.pawns & board.mine & ~board.pinned, board.black);
        if (ahead & board.evasions & ~(board.mine | board.theirs) != 0) return true;
        // The king goes last, since each of its steps is tested for attacks.
        for (uint256 rest = board.mine ^ 1 << board.king; rest != 0; rest = rest.withoutLowest()) {
            if (destinations(board, rest.first(), board.evasions | board.enPassant) != 0) return true;
        }
        // Whenever castling is legal, so is the king's step towards the rook.
        return board.safe(Attacks.king(board.king) & ~board.mine) != 0;
    }

    /// @dev Whether a legal move captures or promotes.
    function isNoisy(Board memory board, uint256 move) internal pure returns (bool) {
        uint256 targets = board.theirs;
        if (1 << (move & 63) & board.pawns != 0) targets |= board.enPassant | BACK_RANKS;
        return 1 << (move >> 6 & 63) & targets != 0;
    }

    /// @dev The squares among `wanted` to which the mover's piece on `from` can legally go.
    function destinations(Board memory board, uint256 from, uint256 wanted)
        internal
        pure
        returns (uint256 set)
    {
        wanted &= ~board.mine;
        if (from == board.king) return _kingDestinations(board, wanted);

        uint256 piece = 1 << from;
        uint256 allowed = wanted & board.evasions;
        if (piece & board.pinned != 0) allowed &= Attacks.through(Attacks.lines(board.king), piece);

        if (piece & board.pawns != 0) {
            (uint256 once, uint256 twice) = steps(board, piece);
            uint256 attacked = Attacks.pawn(piece, board.black);
            set = (once | twice | attacked & board.theirs) & allowed;
            uint256 skipped = attacked & wanted & board.enPassant;
            if (skipped != 0 && piece & board.enPassantCapturers() != 0) set |= skipped;
        } else if (piece & board.knights != 0) {
            set = Attacks.knight(from) & allowed;
        } else {
            uint256 ways = Attacks.along(board.straight >> from & 1, board.diagonal >> from & 1);
            unchecked {
                set = (Attacks.slides(from, Attacks.lines(from), board.mine | board.theirs) & ways * allowed)
                .merge();
            }
        }
    }

    /// @dev Where the mover's `pawns` land after one step and after two, pins and checks aside.
    function steps(Board memory board, uint256 pawns) internal pure returns (uint256 once, uint256 twice) {
        uint256 empty = ~(board.mine | board.theirs);
        if (board.black) return (pawns >> 8 & empty, (pawns >> 8 & empty) >> 8 & empty & RANK_5);
        return (pawns << 8 & empty, (pawns << 8 & empty) << 8 & empty & RANK_4);
    }

    /// @dev The board after a legal move.
    function play(Board memory board, uint256 move) internal pure returns (Board memory next) {
        unchecked {
            (uint256 from, uint256 to) = (move & 63, move >> 6 & 63);
            (uint256 origin, uint256 target) = (1 << from, 1 << to);
            uint256 squares = _carry(board.squares, from, to);
            uint256 moved = origin | target;

            if (origin & board.pawns == 0) {
                if (target & board.theirs == 0) next.clock = board.clock + 1;
                if (from == board.king) {
                    moved |= _homeRank(board);
                    if (to == from + 2) squares = _carry(squares, from + 3, from + 1);
                    else if (from == to + 2) squares = _carry(squares, from - 4, from - 1);
                }
            } else if (from ^ to == 16) {
                next.enPassant = 1 << (from + to >> 1);
            } else if (target == board.enPassant) {
                squares &= ~(Attacks.advance(target, !board.black) * LANES);
            } else if (target & BACK_RANKS != 0) {
                // The product has a copy of each bit of the new piece at the foot of its own lane.
                squares ^= target ^ ((move >> 12) * (1 | 1 << 63 | 1 << 126) & LANES) << to;
            }

            next.squares = squares;
            next.black = !board.black;
            next.castling = board.castling & ~moved;
            next.survey();
        }
    }

    /// @dev Moves a piece in all four lanes at once, onto whatever stood there.
    function _carry(uint256 squares, uint256 from, uint256 to) private pure returns (uint256) {
        return squares & ~(LANES << from | LANES << to) | (squares >> from & LANES) << to;
    }

    function _kingDestinations(Board memory board, uint256 wanted) private pure returns (uint256 set) {
        set = Attacks.king(board.king) & wanted;
        uint256 castlings = _castlings(board) & wanted;
        if (castlings == 0) return set == 0 ? 0 : board.safe(set);
        // The king passes over a square beside it, and that must be safe too.
        uint256 beside = 5 << board.king >> 1;
        uint256 safe = board.safe(set | castlings | beside & (castlings << 1 | castlings >> 1));
        uint256 passable = safe & beside;
        return safe & (set | castlings & (passable << 1 | passable >> 1));
    }

    /// @dev Where the king would land by castling, if no square on its way were attacked.
    function _castlings(Board memory board) private pure returns (uint256 set) {
        uint256 rooks = board.castling & board.mine;
        if (rooks == 0 || board.inCheck()) return 0;
        // The masks are squares of the king's rank, a in bit 0.
        uint256 corner = board.king & 56;
        uint256 occupied = (board.mine | board.theirs) >> corner;
        if (rooks >> corner & 0x80 != 0 && occupied & 0x60 == 0) set = 0x40;
        if (rooks >> corner & 0x01 != 0 && occupied & 0x0e == 0) set |= 0x04;
        return set << corner;
    }

    function _homeRank(Board memory board) private pure returns (uint256) {
        return board.black ? RANK_1 << 56 : RANK_1;
    }
}
