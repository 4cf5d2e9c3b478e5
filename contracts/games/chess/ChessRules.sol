// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Outcome} from "../../IGame.sol";
import {IReplay} from "../../IReplay.sol";
import {Plies} from "../../Plies.sol";
import {Verifier} from "../../Verifier.sol";
import {DARK, Bitboards} from "./Bitboards.sol";
import {Board, Boards, CLOCK_LIMIT} from "./Board.sol";
import {MoveList} from "./MoveList.sol";
import {Moves} from "./Moves.sol";
import {Packing} from "./Packing.sol";

/// @title Chess, but for its evaluation and its limits
/// @notice FIDE moves. Mate, stalemate, insufficient material and 100 reversible plies end the game, and mate
/// comes first. Packing.sol gives the layout of a position, and Moves.sol that of a move.
/// @dev A node is the address in memory of a `Board`, which a search never changes. Chess.sol joins
/// the same libraries to the verifier in the same way, and cannot inherit this: a released contract's address
/// depends on every byte of its source.
abstract contract ChessRules is Verifier, IReplay {
    using Bitboards for uint256;
    using Boards for Board;
    using MoveList for Board;
    using Moves for Board;
    using Packing for Board;
    using Plies for bytes;

    uint256 private constant START = 0xffff0000001e0000_9900000000000099_7600000000000076_2cff00000000ff2c;

    /// @inheritdoc IGame
    function start() external pure returns (uint256) {
        return START;
    }

    /// @inheritdoc IReplay
    /// @dev Cheaper than `play` for each ply, as the board is unpacked and checked only once. Nor need it
    /// look for mate on the way: the next move is legal only if there is none.
    function replay(bytes calldata plies) external pure returns (uint256[] memory positions, Outcome result) {
        uint256 count = plies.count();
        positions = new uint256[](count + 1);
        positions[0] = START;
        uint256 node = _load(START);
        unchecked {
            for (uint256 i; i < count; ++i) {
                (uint32 move,) = plies.get(i);
                if (!_isLegal(node, move)) revert IllegalMove(positions[i], move);
                _overwrite(node, _play(node, move));
                positions[i + 1] = _store(node);
            }
        }
        return (positions, _outcome(node));
    }

    function _load(uint256 position) internal pure override returns (uint256) {
        (Board memory board, bool valid) = Packing.unpack(position);
        if (!valid) revert InvalidPosition(position);
        return _node(board);
    }

    function _store(uint256 node) internal pure override returns (uint256) {
        Board memory board = _asBoard()(node);
        return board.pack(board.clock);
    }

    function _repetitionKey(uint256 node) internal pure override returns (uint256) {
        return _asBoard()(node).pack(0);
    }

    function _outcome(uint256 node) internal pure override returns (Outcome) {
        Board memory board = _asBoard()(node);
        if (!board.canMove()) return board.inCheck() ? Outcome.Lost : Outcome.Drawn;
        return _isDrawn(board) ? Outcome.Drawn : Outcome.Ongoing;
    }

    function _isLegal(uint256 node, uint256 move) internal pure override returns (bool) {
        Board memory board = _asBoard()(node);
        return board.allows(move) && !_isDrawn(board);
    }

    function _moves(uint256 node) internal pure override returns (uint256[] memory) {
        return _asBoard()(node).list({noisyOnly: false});
    }

    function _candidates(uint256 node, int256 depth) internal pure override returns (uint256[] memory) {
        return _asBoard()(node).list({noisyOnly: depth <= 0});
    }

    function _play(uint256 node, uint256 move) internal pure override returns (uint256) {
        return _node(Moves.play(_asBoard()(node), move));
    }

    function _isNoisy(uint256 node, uint256 move) internal pure override returns (bool) {
        return Moves.isNoisy(_asBoard()(node), move);
    }

    /// @dev Whether the game is drawn although the mover has a move.
    function _isDrawn(Board memory board) private pure returns (bool) {
        if (board.clock >= CLOCK_LIMIT) return true;
        if (board.pawns | board.straight != 0) return false;
        // Nobody can mate with one knight in all, or with only bishops that keep to one colour.
        uint256 bishops = board.diagonal;
        if (board.knights != 0) return bishops | board.knights.withoutLowest() == 0;
        return bishops & DARK == 0 || bishops & ~DARK == 0;
    }

    /// @dev Moves the board `last`, which must end the memory in use, onto `node`, and frees its place. Memory
    /// is priced by the square of its size, so a long line cannot keep all its boards.
    function _overwrite(uint256 node, uint256 last) private pure {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            mcopy(node, last, sub(mload(0x40), last))
            mstore(0x40, last)
        }
    }

    function _node(Board memory board) private pure returns (uint256 node) {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            node := board
        }
    }

    /// @dev The inverse of `_node`. It is the identity under another type, because a function declared to
    /// return a `Board` first allocates and clears one, which would add a fifth to the cost of a search.
    function _asBoard() internal pure returns (function(uint256) pure returns (Board memory) cast) {
        function(uint256) pure returns (uint256) identity = _identity;
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            cast := identity
        }
    }

    function _identity(uint256 node) private pure returns (uint256) {
        return node;
    }
}
