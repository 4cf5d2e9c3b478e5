// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Limits, Outcome} from "plyproof/IGame.sol";
import {Verifier} from "plyproof/Verifier.sol";

/// @title Nim with heaps of 2, 3 and 4
/// @notice A position has a hex digit for each heap, the first heap lowest. Move 4h + n - 1 takes n from heap h.
contract Nim is Verifier {
    /// @notice The position that every match starts from.
    function start() external pure returns (uint256) {
        return 0x432;
    }

    /// @notice The searches that this game accepts.
    function limits() public pure override returns (Limits memory) {
        return Limits({maxDepth: 9, maxExtension: 0, enforcedDepth: 4, enforcedExtension: 0});
    }

    function _load(uint256 position) internal pure override returns (uint256) {
        if (_heap(position, 0) > 2 || _heap(position, 1) > 3 || position >> 8 > 4) {
            revert InvalidPosition(position);
        }
        return position;
    }

    function _outcome(uint256 node) internal pure override returns (Outcome) {
        return node == 0 ? Outcome.Lost : Outcome.Ongoing;
    }

    function _moves(uint256 node) internal pure override returns (uint256[] memory list) {
        list = new uint256[](_heap(node, 0) + _heap(node, 1) + _heap(node, 2));
        uint256 length = 0;
        for (uint256 heap; heap < 3; ++heap) {
            for (uint256 taken = _heap(node, heap); taken > 0; --taken) {
                list[length++] = 4 * heap + taken - 1;
            }
        }
    }

    function _play(uint256 node, uint256 move) internal pure override returns (uint256) {
        return node - (move % 4 + 1 << move / 4 * 4);
    }

    function _evaluate(uint256 node) internal pure override returns (int256) {
        return _heap(node, 0) ^ _heap(node, 1) ^ _heap(node, 2) == 0 ? -1 : int256(1);
    }

    function _heap(uint256 position, uint256 heap) private pure returns (uint256) {
        return position >> 4 * heap & 0xf;
    }
}
