// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {ALL, Bitboards, LANES} from "./Bitboards.sol";
import {Board, Boards} from "./Board.sol";

/// @title The estimate that scores a position where a search ends
/// @notice The twin of plyproof/games/chess/evaluation.py, which explains the terms.
/// @dev A "sheet" has a hexadecimal digit for each square, in the order that one multiplication gives:
/// e8 a8 e7 a7 ... e1 a1, and then the same for the files f and b, g and c, h and d. The tables are sheets.
/// So is the board, once redrawn, and masking one with the other scores every piece without a loop.
library Evaluation {
    using Bitboards for uint256;
    using Boards for Board;

    uint256 private constant PAWN = 0x00ffa87463331200_00ff995432234300_00ff994524334300_00ff8a4626333100;
    uint256 private constant KNIGHT = 0x61a4d6e7d6b59460_5497cadac9b88655_4579acad9c8b6855_164a6d7e6d5b4906;
    uint256 private constant BISHOP = 0x7697b9c8c9b9a877_7799babbcabbac67_7799abbbacbbca76_67799b8c9c9b8a77;
    uint256 private constant ROOK = 0x99cb988776757496_99cc988776666586_99cc897867665667_99bc897867574769;
    uint256 private constant QUEEN = 0xcbdcdcdbdbcbdab9_ccdddddccccccbba_ccddddcdccccbdab_bccdcdbdbdbcad9d;
    uint256 private constant SHELTER = 0x0000000002255b9c_0000000001347b8e_000000001043b7fd_000000002052b5d7;
    uint256 private constant CENTRE = 0x5082b4c5c5b48250_4275a7b8b8a77542_24577a8b8b7a5724_05284b5c5c4b2805;
    uint256 private constant EDGE = 0xac7c1b0a0a1b7cac_bc8a481717488abc_cba884717184a8cb_cac7b1a0a0b1c7ca;

    int256 private constant STEP = 5;
    int256 private constant ENDGAME = 2600;
    int256 private constant LEAD = 400;
    int256 private constant HUNT = 10;
    int256 private constant CHASE = 20;

    // A one at the foot of every 4 bits, every 8 bits, and so on.
    uint256 private constant EACH_4 = 0x1111111111111111111111111111111111111111111111111111111111111111;
    uint256 private constant EACH_8 = 0x0101010101010101010101010101010101010101010101010101010101010101;
    uint256 private constant EACH_16 = 0x0001000100010001000100010001000100010001000100010001000100010001;
    uint256 private constant EACH_32 = 0x0000000100000001000000010000000100000001000000010000000100000001;

    /// @dev The estimate for the side to move, in hundredths of a pawn.
    function evaluate(Board memory board) internal pure returns (int256) {
        unchecked {
            uint256 black = board.squares & (board.squares >> 192) * LANES;
            (int256 lead, int256 officers, uint256 whiteKing) = _army(board.squares ^ black);
            (int256 blackWorth, int256 blackOfficers, uint256 blackKing) = _army(_flip(black));
            lead -= blackWorth;
            bool endgame = officers + blackOfficers <= ENDGAME;

            uint256 table = endgame ? CENTRE : SHELTER;
            int256 score = lead + STEP * (int256(table / whiteKing & 15) - int256(table / blackKing & 15));
            if (endgame && lead >= LEAD) score += _hunt(board, blackWorth == 0, blackKing);
            else if (endgame && lead <= -LEAD) score -= _hunt(board, lead + blackWorth == 0, whiteKing);
            return board.black ? -score : score;
        }
    }

    /// @dev What some of `Board.squares` are worth to White, the king aside; the officers' material; and the
    /// king's sheet.
    function _army(uint256 squares) private pure returns (int256 worth, int256 officers, uint256 king) {
        unchecked {
            (uint256 ones, uint256 twos, uint256 fours) =
                (_draw(squares), _draw(squares >> 64), _draw(squares >> 128));
            king = twos & fours;
            (uint256 minors, uint256 majors) = (twos ^ king, fours ^ king);
            (uint256 bishops, uint256 queens) = (minors & ones, majors & ones);
            uint256 pawns = ones ^ bishops ^ queens;
            uint256 bonuses = pawns * 15 & PAWN | (minors ^ bishops) * 15 & KNIGHT | bishops * 15 & BISHOP
                | (majors ^ queens) * 15 & ROOK | queens * 15 & QUEEN;
            officers = 100 * _sum(3 * minors + 5 * majors + 4 * queens);
            // Sixteen is one modulo 15, and there are at most eight pawns.
            worth = officers + 100 * int256(pawns % 15) + STEP * _sum(bonuses);
        }
    }

    /// @dev The leader's bonus for closing in on the other king, given that king's sheet.
    function _hunt(Board memory board, bool bare, uint256 king) private pure returns (int256) {
        unchecked {
            int256 nearness = _nearness(board);
            return bare ? CHASE * (nearness + int256(EDGE / king & 15)) : HUNT * nearness;
        }
    }

    /// @dev By how many files and ranks the kings are nearer than opposite corners.
    function _nearness(Board memory board) private pure returns (int256) {
        unchecked {
            (uint256 mine, uint256 theirs) = (board.king, (board.kings() & board.theirs).first());
            return int256(14 - _gap(mine & 7, theirs & 7) - _gap(mine >> 3, theirs >> 3));
        }
    }

    function _gap(uint256 a, uint256 b) private pure returns (uint256) {
        unchecked {
            return a < b ? b - a : a - b;
        }
    }

    /// @dev The sheet of the bitboard in the lowest lane: 1 on its squares and 0 elsewhere.
    function _draw(uint256 set) private pure returns (uint256) {
        unchecked {
            // Each lane gets a copy, one bit higher than the last, and keeps every fourth square of it.
            return (set & ALL) * (1 | 1 << 65 | 1 << 130 | 1 << 195) >> 3 & EACH_4;
        }
    }

    /// @dev The bitboard in each lane with its ranks in the opposite order.
    function _flip(uint256 lanes) private pure returns (uint256) {
        unchecked {
            lanes = lanes >> 32 & 0xffffffff * LANES | (lanes & 0xffffffff * LANES) << 32;
            lanes = lanes >> 16 & 0xffff * EACH_32 | (lanes & 0xffff * EACH_32) << 16;
            return lanes >> 8 & 0xff * EACH_16 | (lanes & 0xff * EACH_16) << 8;
        }
    }

    /// @dev The sum of a sheet's digits, if below 255. Fifteen pieces of one side come to 225 at most.
    function _sum(uint256 sheet) private pure returns (int256) {
        unchecked {
            return int256(((sheet & 15 * EACH_8) + (sheet >> 4 & 15 * EACH_8)) % 255);
        }
    }
}
