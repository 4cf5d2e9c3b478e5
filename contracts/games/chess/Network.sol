// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

// Solhint does not see that the assembly uses LANES.
// solhint-disable-next-line no-unused-import
import {Bitboards, LANES} from "./Bitboards.sol";
import {Board, Boards} from "./Board.sol";
import {CLIP} from "./NetworkConstants.sol";
import {Rows, Weights} from "./Weights.sol";

/// @title The network's two layers
/// @notice The twin of `sums`, and of the weighted sum in `correction`, in plyproof/games/chess/network.py.
/// @dev A row of weights is one word, with a byte for each of the 32 units. With 128 added to every weight
/// none is negative, and 32 pieces bring a unit's sum to 32 * 255 at most. So sixteen sums share a word.
library Network {
    using Bitboards for uint256;
    using Boards for Board;
    using Weights for Rows;

    /// @dev One side's sums. Rows are added whole, and the carries between their bytes are undone at the end.
    struct Sums {
        uint256 whole; // of the rows, modulo 2^256
        uint256 high; // of the high byte of every 16 bits, moved down
    }

    uint256 private constant EACH_16 = 0x0001000100010001000100010001000100010001000100010001000100010001;
    uint256 private constant LOW_BYTES = 0x00ff00ff00ff00ff00ff00ff00ff00ff00ff00ff00ff00ff00ff00ff00ff00ff;
    uint256 private constant SIGNS = 0x8080808080808080808080808080808080808080808080808080808080808080;

    // Multiplying by this gathers the bit at the foot of each of four 64-bit lanes into the top four bits.
    uint256 private constant GATHER = 1 << 252 | 1 << 189 | 1 << 126 | 1 << 63;

    // The square of a set's lowest bit, as in MoveList.sol.
    uint256 private constant DE_BRUIJN = 0x03f79d71b4cb0a89 << 192;
    uint256 private constant SQUARES_0 = 0x0001300239311c033d3a322a261d11043e373b2435332b162d27211e18120c05;
    uint256 private constant SQUARES_32 = 0x3f2f381b3c292510362334152c20170b2e1a280f22141f0a190e13090d080706;

    // A square's number xor these has the opposite rank, or the opposite file.
    uint256 private constant FLIP = 56;
    uint256 private constant MIRROR = 7;

    // Byte n, from the left, is for piece n of the viewer, and byte 8 + n for the other side's, kings aside:
    // the input that the piece would have on a1, divided by eight, plus one.
    uint256 private constant FIRST_INPUTS = 0x00000d151d250000_00062d353d450000 << 128;
    uint256 private constant OTHER_KING = 608;
    uint256 private constant OWN_KING = 672;
    uint256 private constant OUTPUTS = 704;

    /// @dev The sum of the weighted activations, for the side to move.
    function output(Rows rows, Board memory board) internal pure returns (int256) {
        unchecked {
            uint256 pieces = (board.mine | board.theirs).countLanes();
            uint256 bucket = OUTPUTS + 2 * ((pieces - 1) / 4);
            (Sums memory mover, Sums memory other) = _sums(rows, board);
            return _weigh(_clip(mover, pieces), rows.get(bucket))
                + _weigh(_clip(other, pieces), rows.get(bucket + 1));
        }
    }

    function _sums(Rows rows, Board memory board)
        private
        pure
        returns (Sums memory mover, Sums memory other)
    {
        unchecked {
            uint256 theirKing = (board.kings() & board.theirs).first();
            uint256 myView = _addKings(mover, rows, board.black, board.king, theirKing);
            uint256 theirView = _addKings(other, rows, !board.black, theirKing, board.king);
            // The last lane is to mark the other side's pieces, and not Black's.
            uint256 squares = uint192(board.squares) | board.theirs << 192;
            uint256 pieces = (board.mine | board.theirs) ^ board.kings();
            _addPieces(mover, other, rows, squares, myView | theirView << 8, pieces);
        }
    }

    /// @dev `_add` for each piece in the set `rest`, as both sides see it. `views` has a byte for each side,
    /// the mover's lowest.
    function _addPieces(
        Sums memory mover,
        Sums memory other,
        Rows rows,
        uint256 squares,
        uint256 views,
        uint256 rest
    ) private pure {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            mstore(0, SQUARES_0)
            mstore(32, SQUARES_32)
            // The table's entries are eight rows too high. The mask keeps the optimizer from moving this
            // subtraction into the loop.
            rows := and(sub(rows, 256), 0xffffffff)
            let myWhole, myHigh, theirWhole, theirHigh
            for {} rest { rest := and(rest, sub(rest, 1)) } {
                let square := byte(0, mload(shr(250, mul(and(rest, sub(0, rest)), DE_BRUIJN))))
                let piece := shr(252, mul(and(shr(square, squares), LANES), GATHER))

                let row := add(shl(3, byte(piece, FIRST_INPUTS)), xor(square, and(views, 0xff)))
                row := xor(mload(add(rows, shl(5, row))), SIGNS)
                myWhole := add(myWhole, row)
                myHigh := add(myHigh, and(shr(8, row), LOW_BYTES))

                row := add(shl(3, byte(xor(piece, 8), FIRST_INPUTS)), xor(square, shr(8, views)))
                row := xor(mload(add(rows, shl(5, row))), SIGNS)
                theirWhole := add(theirWhole, row)
                theirHigh := add(theirHigh, and(shr(8, row), LOW_BYTES))
            }
            mstore(mover, add(mload(mover), myWhole))
            mstore(add(mover, 32), add(mload(add(mover, 32)), myHigh))
            mstore(other, add(mload(other), theirWhole))
            mstore(add(other, 32), add(mload(add(other, 32)), theirHigh))
        }
    }

    /// @dev Returns the side's view: a square's number xor this is the square as that side sees it.
    function _addKings(Sums memory sums, Rows rows, bool black, uint256 own, uint256 other)
        private
        pure
        returns (uint256 flips)
    {
        unchecked {
            flips = (black ? FLIP : 0) | (own & 4 == 0 ? 0 : MIRROR);
            own ^= flips;
            _add(sums, rows.get(OWN_KING + 4 * (own >> 3) + (own & 3)));
            _add(sums, rows.get(OTHER_KING + (other ^ flips)));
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
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            function term(unit, weight) -> product {
                product := mul(mul(unit, unit), signextend(0, weight))
            }
            for {} units {} {
                sum := add(sum, term(byte(0, units), byte(0, row)))
                sum := add(sum, term(byte(1, units), byte(1, row)))
                sum := add(sum, term(byte(2, units), byte(2, row)))
                sum := add(sum, term(byte(3, units), byte(3, row)))
                sum := add(sum, term(byte(4, units), byte(4, row)))
                sum := add(sum, term(byte(5, units), byte(5, row)))
                sum := add(sum, term(byte(6, units), byte(6, row)))
                sum := add(sum, term(byte(7, units), byte(7, row)))
                units := shl(64, units)
                row := shl(64, row)
            }
        }
    }
}
