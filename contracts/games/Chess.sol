// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits, Outcome} from "../IGame.sol";
import {Verifier} from "../Verifier.sol";
import {DARK, Bitboards} from "./chess/Bitboards.sol";
import {Board, Boards, CLOCK_LIMIT} from "./chess/Board.sol";
import {Evaluation} from "./chess/Evaluation.sol";
import {MoveList} from "./chess/MoveList.sol";
import {Moves} from "./chess/Moves.sol";
import {Packing} from "./chess/Packing.sol";

/// @title Chess
/// @notice FIDE moves. Mate, stalemate, insufficient material and 100 reversible plies end the game, and mate
/// comes first. Packing.sol gives the layout of a position, and Moves.sol that of a move.
/// @dev A node is the address in memory of a `Board`, which is never changed once made.
contract Chess is Verifier {
    using Bitboards for uint256;
    using Boards for Board;
    using Evaluation for Board;
    using MoveList for Board;
    using Moves for Board;
    using Packing for Board;

    uint256 private constant START = 0xffff0000001e0000_9900000000000099_7600000000000076_2cff00000000ff2c;

    /// @inheritdoc IGame
    function start() external pure returns (uint256) {
        return START;
    }

    /// @inheritdoc IGame
    function limits() public pure override returns (Limits memory) {
        return Limits({maxDepth: 12, maxExtension: 8, enforcedDepth: 1, enforcedExtension: 0});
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

    function _evaluate(uint256 node) internal pure override returns (int256) {
        return _asBoard()(node).evaluate();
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

    function _node(Board memory board) private pure returns (uint256 node) {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            node := board
        }
    }

    /// @dev The inverse of `_node`. It is the identity under another type, because a function declared to
    /// return a `Board` first allocates and clears one, which would add a fifth to the cost of a search.
    function _asBoard() private pure returns (function(uint256) pure returns (Board memory) cast) {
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
