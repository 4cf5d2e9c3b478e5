// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {ALL, Bitboards} from "./Bitboards.sol";
import {Board, Boards} from "./Board.sol";

/// @title The estimate that scores a position where a search ends
/// @notice The twin of plyproof/games/chess/evaluation.py, which explains the terms.
/// @dev A "picture" has a hexadecimal digit for each square, in reading order from a8 to h1. The tables are
/// pictures. So is the board, once redrawn, and masking one with the other scores every piece without a loop.
library Evaluation {
    using Bitboards for uint256;
    using Boards for Board;

    uint256 private constant PAWN = 0x00000000_ffffffff_899aa998_44567544_32466322_33333233_23311443_00000000;
    uint256 private constant KNIGHT =
        0x14566541_479aa974_6acddca6_7adeeda7_69cddc96_58bbbb85_46899864_05566550;
    uint256 private constant BISHOP =
        0x67777776_79999997_9abbbba9_8bbccbb8_9acccca9_9bbbbbb9_8caaaac8_77677677;
    uint256 private constant ROOK = 0x99999999_bccccccb_88999988_77888877_66777766_56677665_45677654_66799866;
    uint256 private constant QUEEN =
        0xbccccccb_cddddddc_cddddddc_bcddddcb_bccddccb_bccccccb_abdddcba_9abdbba9;
    uint256 private constant SHELTER =
        0x00000000_00000000_00000000_00000000_21000012_54322345_bb7557bb_ced798fd;
    uint256 private constant CENTRE =
        0x02455420_25788752_47abba74_58bccb85_58bccb85_47abba74_25788752_02455420;

    int256 private constant STEP = 5;
    int256 private constant ENDGAME = 2600;
    int256 private constant LEAD = 400;
    int256 private constant HUNT = 10;

    // A one at the foot of every 4 bits, every 8 bits, and so on.
    uint256 private constant EACH_4 = 0x1111111111111111111111111111111111111111111111111111111111111111;
    uint256 private constant EACH_8 = 0x0101010101010101010101010101010101010101010101010101010101010101;
    uint256 private constant EACH_16 = 0x0001000100010001000100010001000100010001000100010001000100010001;
    uint256 private constant EACH_32 = 0x0000000100000001000000010000000100000001000000010000000100000001;
    uint256 private constant EACH_64 = 1 | 1 << 64 | 1 << 128 | 1 << 192;
    uint256 private constant EACH_128 = 1 | 1 << 128;

    /// @dev The estimate for the side to move, in hundredths of a pawn.
    function evaluate(Board memory board) internal pure returns (int256) {
        unchecked {
            uint256 squares = board.squares;
            uint256 white = _draw(squares) | _draw(squares >> 64) << 1 | _draw(squares >> 128) << 2;
            uint256 black = white & _draw(squares >> 192) * 15;
            (white, black) = (white ^ black, _flip(black));

            (int256 lead, int256 officers) = _army(white);
            (int256 blackWorth, int256 blackOfficers) = _army(black);
            lead -= blackWorth;
            bool endgame = officers + blackOfficers <= ENDGAME;

            uint256 table = endgame ? CENTRE : SHELTER;
            int256 score = lead + STEP * (_kingDigit(white, table) - _kingDigit(black, table));
            if (endgame && lead >= LEAD) score += HUNT * _nearness(board);
            else if (endgame && lead <= -LEAD) score -= HUNT * _nearness(board);
            return board.black ? -score : score;
        }
    }

    /// @dev What the pieces in a picture are worth to White, the king aside, and the officers' material.
    function _army(uint256 codes) private pure returns (int256 worth, int256 officers) {
        unchecked {
            (uint256 ones, uint256 twos, uint256 fours) =
                (codes & EACH_4, codes >> 1 & EACH_4, codes >> 2 & EACH_4);
            uint256 pawns = ones & ~(twos | fours);
            uint256 minors = twos & ~fours;
            uint256 majors = fours & ~twos;
            uint256 bonuses = pawns * 15 & PAWN | (minors & ~ones) * 15 & KNIGHT | (minors & ones) * 15
                & BISHOP | (majors & ~ones) * 15 & ROOK | (majors & ones) * 15 & QUEEN;
            officers = 100 * _sum(3 * minors + 5 * majors + 4 * (majors & ones));
            worth = officers + 100 * _sum(pawns) + STEP * _sum(bonuses);
        }
    }

    function _kingDigit(uint256 codes, uint256 table) private pure returns (int256) {
        return int256(table / (codes >> 1 & codes >> 2 & EACH_4) & 15);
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

    /// @dev The picture of the bitboard in the lowest lane: 1 on its squares and 0 elsewhere.
    function _draw(uint256 set) private pure returns (uint256) {
        unchecked {
            // Halve and spread, until each rank has its eight digits' room.
            set &= ALL;
            set = (set | set << 96) & 0xffffffff * EACH_128;
            set = (set | set << 48) & 0xffff * EACH_64;
            set = (set | set << 24) & 0xff * EACH_32;
            // The same within a rank, but with the halves crossing over, since the a-file is read first.
            set = (set >> 4 | set << 16) & 0xf * EACH_16;
            set = (set >> 2 | set << 8) & 0x3 * EACH_8;
            return (set >> 1 | set << 4) & EACH_4;
        }
    }

    /// @dev A picture with its ranks in the opposite order.
    function _flip(uint256 picture) private pure returns (uint256) {
        unchecked {
            picture = picture >> 128 | picture << 128;
            picture = picture >> 64 & ALL * EACH_128 | (picture & ALL * EACH_128) << 64;
            return picture >> 32 & 0xffffffff * EACH_64 | (picture & 0xffffffff * EACH_64) << 32;
        }
    }

    /// @dev The sum of a picture's digits, if below 255. Fifteen pieces of one side come to 225 at most.
    function _sum(uint256 picture) private pure returns (int256) {
        unchecked {
            return int256(((picture & 15 * EACH_8) + (picture >> 4 & 15 * EACH_8)) % 255);
        }
    }
}
