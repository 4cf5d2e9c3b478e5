// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Limits, Outcome} from "../../../contracts/IGame.sol";
import {Verifier} from "../../../contracts/Verifier.sol";

/// @dev A random game for each root: a position is a hash, and its bytes give its outcome, moves and
/// evaluation. Evaluations are close together, so that ties are common.
contract Tree is Verifier {
    uint256 public start = 1 << 8;

    function plant(uint256 seed) external returns (uint256 root) {
        root = seed;
        do {
            root = _play(root, 0);
        } while (_outcome(root) != Outcome.Ongoing);
        start = root;
    }

    function limits() public pure override returns (Limits memory) {
        return Limits({maxDepth: 4, maxExtension: 2, enforcedDepth: 3, enforcedExtension: 1});
    }

    /// @dev The definition of `value`, with nothing pruned and nothing taken from the verifier.
    function plainValue(uint256 node, int256 depth, int256 extension) public pure returns (int256 best) {
        if (_outcome(node) == Outcome.Drawn) return 0;
        if (_outcome(node) == Outcome.Won) return 30000 + depth;
        if (_outcome(node) == Outcome.Lost) return -30000 - depth;
        if (depth == -extension) return _evaluate(node);
        best = depth > 0 ? type(int256).min : _evaluate(node);
        for (uint256 move; move < moveCount(node); ++move) {
            if (depth <= 0 && !_isNoisy(node, move)) continue;
            int256 score = plainScore(node, move, depth, extension);
            if (score > best) best = score;
        }
    }

    function plainScore(uint256 node, uint256 move, int256 depth, int256 extension)
        public
        pure
        returns (int256)
    {
        return -plainValue(_play(node, move), depth - 1, extension);
    }

    /// @dev The moves are the numbers below this.
    function moveCount(uint256 node) public pure returns (uint32) {
        return 1 + uint8(node) % 3;
    }

    function _load(uint256 position) internal pure override returns (uint256) {
        if (position == 0) revert InvalidPosition(position);
        return position;
    }

    function _outcome(uint256 node) internal pure override returns (Outcome) {
        uint8 draw = uint8(node >> 16) % 24;
        return draw < 4 ? Outcome(draw) : Outcome.Ongoing;
    }

    function _moves(uint256 node) internal pure override returns (uint256[] memory) {
        return _list(node, false);
    }

    function _play(uint256 node, uint256 move) internal pure override returns (uint256) {
        return uint256(keccak256(abi.encode(node, move)));
    }

    function _evaluate(uint256 node) internal pure override returns (int256) {
        return int8(uint8(node >> 24) % 7) - 3;
    }

    function _isNoisy(uint256 node, uint256 move) internal pure override returns (bool) {
        return _isQuiet(node) ? super._isNoisy(node, move) : node >> 32 + move & 1 == 1;
    }

    /// @dev One node in four has true bounds, tight or slack. They must hold for every extension.
    function _bounds(uint256 node, int256 depth) internal pure override returns (int256 low, int256 high) {
        if (node >> 40 & 3 != 1) return super._bounds(node, depth);
        (low, high) = (type(int16).max, type(int16).min);
        for (int256 extension; extension <= 2; ++extension) {
            int256 exact = plainValue(node, depth, extension);
            if (exact < low) low = exact;
            if (exact > high) high = exact;
        }
        return (low - int256(node >> 48 & 1), high + int256(node >> 49 & 1));
    }

    function _candidates(uint256 node, int256 depth) internal pure override returns (uint256[] memory) {
        return _isQuiet(node) ? super._candidates(node, depth) : _list(node, depth <= 0);
    }

    /// @dev One node in eight leaves noise to the verifier's defaults.
    function _isQuiet(uint256 node) private pure returns (bool) {
        return node >> 56 & 7 == 1;
    }

    function _list(uint256 node, bool noisyOnly) private pure returns (uint256[] memory list) {
        list = new uint256[](3);
        uint256 length;
        for (uint256 move; move < moveCount(node); ++move) {
            if (!noisyOnly || _isNoisy(node, move)) list[length++] = move;
        }
        assembly ("memory-safe") {
            mstore(list, length)
        }
    }
}
