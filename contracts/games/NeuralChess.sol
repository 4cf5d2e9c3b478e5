// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits} from "../IGame.sol";
import {IInstall} from "../IInstall.sol";
import {Bitboards} from "./chess/Bitboards.sol";
import {Board} from "./chess/Board.sol";
import {ChessRules} from "./chess/ChessRules.sol";
import {Evaluation} from "./chess/Evaluation.sol";
import {Network} from "./chess/Network.sol";
import {BARE, DECIDED, GRAIN, SHIFT} from "./chess/NetworkConstants.sol";
import {Rows, Weights} from "./chess/Weights.sol";

/// @title Chess, scored by the tables and a small integer network
/// @notice The twin of plyproof/games/chess/network.py. Until `install`, `limits` reverts, and so does
/// anything that needs the network.
contract NeuralChess is ChessRules, IInstall {
    using Bitboards for uint256;

    /// @inheritdoc IInstall
    function install(bytes calldata data) external {
        Weights.install(data);
    }

    /// @inheritdoc IInstall
    function installed() external view returns (bool) {
        return Weights.installed();
    }

    /// @inheritdoc IGame
    function limits() public pure override returns (Limits memory) {
        if (!_installedAsPure()()) revert NotInstalled();
        return Limits({maxDepth: 12, maxExtension: 8, enforcedDepth: 0, enforcedExtension: 0});
    }

    function _evaluate(uint256 node) internal pure override returns (int256) {
        Board memory board = _asBoard()(node);
        int256 score = Evaluation.evaluate(board) + _correction(board);
        // The remainder has the score's sign, so this rounds towards zero.
        return score - score % _step(score < 0 ? -score : score);
    }

    /// @dev An undecided score keeps only its three leading bits.
    function _step(int256 size) private pure returns (int256 step) {
        step = GRAIN;
        if (size >= DECIDED) return step;
        while (size >> 3 >= step) step <<= 1;
    }

    /// @dev What the side to move should add to the tables' estimate.
    function _correction(Board memory board) private pure returns (int256) {
        if (board.straight != 0) {
            if (board.theirs.withoutLowest() == 0) return BARE;
            if (board.mine.withoutLowest() == 0) return -BARE;
        }
        Rows rows = _loadAsPure()();
        int256 output = Network.output(rows, board);
        Weights.release(rows);
        return output >> uint256(SHIFT);
    }

    // The verifier's hooks are `pure`, and to the compiler reading another contract's code is not. These two
    // casts are sound because that code never changes: see Weights.sol.
    // solhint-disable no-inline-assembly

    function _installedAsPure() private pure returns (function() pure returns (bool) cast) {
        function() view returns (bool) original = Weights.installed;
        assembly ("memory-safe") {
            cast := original
        }
    }

    function _loadAsPure() private pure returns (function() pure returns (Rows) cast) {
        function() view returns (Rows) original = Weights.load;
        assembly ("memory-safe") {
            cast := original
        }
    }
}
