// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Bitboards, LANES} from "./Bitboards.sol";
import {Board, Boards} from "./Board.sol";
import {CLIP} from "./NetworkConstants.sol";
import {Weights} from "./Weights.sol";

/// @title The network's two layers
/// @notice The twin of `sums`, and of the weighted sum in `correction`, in plyproof/games/chess/network.py.
/// @dev A row of weights is one word, with a byte for each of the 32 units. With 128 added to every weight
/// none is negative, and 32 pieces bring a unit's sum to 32 * 255 at most. So sixteen sums share a word.
library Network {
    using Bitboards for uint256;
    using Boards for Board;
    using Weights for address;

    /// @dev One side's sums. Rows are added whole, and the carries between their bytes are undone at the end.
    struct Sums {
        uint256 whole; // of the rows, modulo 2^256
        uint256 high; // of the high byte of every 16 bits, moved down
    }

    uint256 private constant EACH_16 = 0x0001000100010001000100010001000100010001000100010001000100010001;
    uint256 private constant LOW_BYTES = 0xff * EACH_16;
    uint256 private constant SIGNS = 0x8080 * EACH_16;

    // A square's number xor these has the opposite rank, or the opposite file.
    uint256 private constant FLIP = 56;
    uint256 private constant MIRROR = 7;

    // Byte n, from the left, is for piece n of the viewer, and byte 8 + n for the other side's, kings aside:
    // the input that the piece would have on a1, divided by eight, plus one.
    bytes32 private constant FIRST_INPUTS = hex"00000d151d25000000062d353d450000";
    uint256 private constant OTHER_KING = 608;
    uint256 private constant OWN_KING = 672;
    uint256 private constant OUTPUTS = 704;

    /// @dev The sum of the weighted activations, for the side to move.
    function output(address weights, Board memory board) internal view returns (int256) {
        unchecked {
            uint256 pieces = (board.mine | board.theirs).countLanes();
            uint256 bucket = OUTPUTS + 2 * ((pieces - 1) / 4);
            (Sums memory mover, Sums memory other) = _sums(weights, board);
            return _weigh(_clip(mover, pieces), weights.row(bucket))
                + _weigh(_clip(other, pieces), weights.row(bucket + 1));
        }
    }

    function _sums(address weights, Board memory board)
        private
        view
        returns (Sums memory mover, Sums memory other)
    {
        unchecked {
            uint256 theirKing = (board.kings() & board.theirs).first();
            uint256 myView = _addKings(mover, weights, board.black, board.king, theirKing);
            uint256 theirView = _addKings(other, weights, !board.black, theirKing, board.king);
            // The last lane is to mark the other side's pieces, and not Black's.
            uint256 squares = uint192(board.squares) | board.theirs << 192;
            uint256 rest = (board.mine | board.theirs) ^ board.kings();
            for (; rest != 0; rest = rest.withoutLowest()) {
                uint256 square = rest.first();
                // The product gathers a bit from the foot of each lane into its top four.
                uint256 piece =
                    (squares >> square & LANES) * (1 << 252 | 1 << 189 | 1 << 126 | 1 << 63) >> 252;
                _add(mover, weights.row(_input(piece, square ^ myView)));
                _add(other, weights.row(_input(piece ^ 8, square ^ theirView)));
            }
        }
    }

    /// @dev Returns what turns a square into the one that this side sees.
    function _addKings(Sums memory sums, address weights, bool black, uint256 own, uint256 other)
        private
        view
        returns (uint256 turn)
    {
        unchecked {
            turn = (black ? FLIP : 0) | (own & 4 == 0 ? 0 : MIRROR);
            own ^= turn;
            _add(sums, weights.row(OWN_KING + 4 * (own >> 3) + (own & 3)));
            _add(sums, weights.row(OTHER_KING + (other ^ turn)));
        }
    }

    function _input(uint256 piece, uint256 square) private pure returns (uint256) {
        unchecked {
            return 8 * (uint256(FIRST_INPUTS) << 8 * piece >> 248) + square - 8;
        }
    }

    function _add(Sums memory sums, uint256 row) private pure {
        unchecked {
            row ^= SIGNS;
            sums.whole += row;
            sums.high += row >> 8 & LOW_BYTES;
        }
    }

    /// @dev Each unit's sum, held between 0 and CLIP, in that unit's byte.
    function _clip(Sums memory sums, uint256 pieces) private pure returns (uint256) {
        unchecked {
            return _clipLanes(sums.high, pieces) << 8 | _clipLanes(sums.whole - (sums.high << 8), pieces);
        }
    }

    function _clipLanes(uint256 lanes, uint256 pieces) private pure returns (uint256) {
        unchecked {
            // Each lane becomes 2^15 plus its true sum, so its top bit says that the sum is not negative.
            lanes += (0x8000 - 128 * pieces) * EACH_16;
            lanes &= (lanes >> 15 & EACH_16) * 0x7fff;
            uint256 over = lanes + (0x7fff - uint256(CLIP)) * EACH_16 >> 15 & EACH_16;
            return lanes & ~(over * 0xffff) | over * uint256(CLIP);
        }
    }

    /// @dev The sum of each byte of `units`, squared, times the same byte of `row`.
    function _weigh(uint256 units, uint256 row) private pure returns (int256 sum) {
        unchecked {
            for (; units != 0; (units, row) = (units >> 8, row >> 8)) {
                int256 unit = int256(units & 0xff);
                sum += unit * unit * int8(uint8(row));
            }
        }
    }
}
