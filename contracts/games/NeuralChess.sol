// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits} from "../IGame.sol";
import {IInstall} from "../IInstall.sol";
import {Bitboards} from "./chess/Bitboards.sol";
import {Board} from "./chess/Board.sol";
import {ChessRules} from "./chess/ChessRules.sol";
import {Evaluation} from "./chess/Evaluation.sol";
import {Network} from "./chess/Network.sol";
import {BARE, GRAIN, SHIFT} from "./chess/NetworkConstants.sol";
import {Weights} from "./chess/Weights.sol";

/// @title Chess, scored by the tables and a small integer network
/// @notice The twin of plyproof/games/chess/network.py. It gives no score, and no limits, until `install`.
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
        _locateAsPure()();
        return Limits({maxDepth: 12, maxExtension: 8, enforcedDepth: 0, enforcedExtension: 0});
    }

    function _evaluate(uint256 node) internal pure override returns (int256) {
        Board memory board = _asBoard()(node);
        int256 score = Evaluation.evaluate(board) + _correction(board);
        // The remainder has the score's sign, so this rounds towards zero.
        return score - score % GRAIN;
    }

    /// @dev What the side to move should add to the tables' estimate.
    function _correction(Board memory board) private pure returns (int256) {
        address weights = _locateAsPure()();
        if (board.straight != 0) {
            if (board.theirs.withoutLowest() == 0) return BARE;
            if (board.mine.withoutLowest() == 0) return -BARE;
        }
        return _outputAsPure()(weights, board) >> uint256(SHIFT);
    }

    // The verifier's hooks are `pure`, and to the compiler reading another contract's code is not. These two
    // casts are sound because that code is a constant: see Weights.sol.
    // solhint-disable no-inline-assembly

    function _locateAsPure() private pure returns (function() pure returns (address) cast) {
        function() view returns (address) locate = Weights.locate;
        assembly ("memory-safe") {
            cast := locate
        }
    }

    function _outputAsPure()
        private
        pure
        returns (function(address, Board memory) pure returns (int256) cast)
    {
        function(address, Board memory) view returns (int256) output = Network.output;
        assembly ("memory-safe") {
            cast := output
        }
    }
}
