// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Limits, Outcome} from "../../../contracts/IGame.sol";
import {Verifier} from "../../../contracts/Verifier.sol";
import {GameTest} from "./GameTest.sol";

/// @title A game whose every position is the root of a random tree, with ties, early ends and noisy moves
contract RandomTree is Verifier {
    function start() external pure returns (uint256) {
        return 0;
    }

    function limits() public pure override returns (Limits memory) {
        return Limits({maxDepth: 4, maxExtension: 2, enforcedDepth: 3, enforcedExtension: 1});
    }

    function _load(uint256 position) internal pure override returns (uint256) {
        return position;
    }

    function _outcome(uint256 node) internal pure override returns (Outcome) {
        return node % 20 < 4 ? Outcome(node % 20) : Outcome.Ongoing;
    }

    function _moves(uint256 node) internal pure override returns (uint256[] memory list) {
        list = new uint256[](1 + (node >> 8) % 3);
        for (uint256 i; i < list.length; ++i) {
            list[i] = i;
        }
    }

    function _play(uint256 node, uint256 move) internal pure override returns (uint256) {
        return uint256(keccak256(abi.encode(node, move)));
    }

    function _evaluate(uint256 node) internal pure override returns (int256) {
        return int256((node >> 16) % 7) - 3;
    }

    function _isNoisy(uint256 node, uint256 move) internal pure override returns (bool) {
        return move < _noisyCount(node);
    }

    function _candidates(uint256 node, int256 depth) internal pure override returns (uint256[] memory list) {
        if (depth > 0) return _moves(node);
        list = new uint256[](_noisyCount(node));
        for (uint256 i; i < list.length; ++i) {
            list[i] = i;
        }
    }

    function _noisyCount(uint256 node) private pure returns (uint256) {
        return (node >> 24) % (_moves(node).length + 1);
    }
}

contract VerifierTest is GameTest {
    constructor() GameTest(new RandomTree()) {}

    function test_limits() public view {
        assertLimits(4, 2, 3, 1);
    }

    function testFuzz_anyTreeAtAnyDepthAndExtension(uint256 seed, uint8 depth, uint8 extension) public view {
        assertSearch(uint256(keccak256(abi.encode(seed))), 1 + depth % 4, extension % 3);
    }

    function test_scoresBeyondAnyValueAreFalse() public view {
        int256[4] memory scores = [type(int256).max, 2 ** 16, 2 ** 15 - 1, 2 ** 15 - 2];
        for (uint256 i; i < scores.length; ++i) {
            assertCheck(0, 0, scores[i], 2, 0, false);
            assertCheck(0, 0, -scores[i], 2, 0, false);
        }
        assertCheck(0, 0, type(int256).min, 2, 0, false);
    }
}
