// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Outcome} from "../../../contracts/IGame.sol";
import {IInstall} from "../../../contracts/IInstall.sol";
import {NeuralChess} from "../../../contracts/games/NeuralChess.sol";
import {CLIP, DECIDED, GRAIN, SHIFT} from "../../../contracts/games/chess/NetworkConstants.sol";
import {deployShipped} from "../support/Deploy.sol";
import {vm} from "../support/Vm.sol";

/// @dev Installing the weights, and plain twins of `evaluate` and `replay`. The comparison with Python is in
/// tests/chess/.
contract NeuralChessTest {
    NeuralChess private game = new NeuralChess();
    IGame private chess = IGame(deployShipped("Chess"));

    function test_install_takesOnlyTheWeights(uint256 index, uint8 change) public {
        vm.assume(change != 0);
        bytes memory weights = _weights();
        weights[index % weights.length] ^= bytes1(change);
        vm.expectRevert(abi.encodePacked(IInstall.WrongData.selector));
        game.install(weights);
        vm.assertEq(game.installed(), false);
    }

    function test_install_failsIfItsGasRunsShort() public {
        bytes memory weights = _weights();
        vm.expectRevert(abi.encodePacked(IInstall.NotInstalled.selector));
        game.install{gas: 4_000_000}(weights);
    }

    function test_install_opensTheGameAndMayBeRepeated() public {
        vm.expectRevert(abi.encodePacked(IInstall.NotInstalled.selector));
        game.limits();
        game.install(_weights());
        game.install{gas: 100_000}(_weights());
        vm.assertTrue(game.installed());
        vm.assertEq(game.limits().maxDepth, 12);
    }

    /// forge-config: default.fuzz.runs = 16
    function test_replayAndEvaluate_alongARandomLine(uint256 seed) public {
        bytes memory weights = _weights();
        game.install(weights);
        (uint256 position, Outcome outcome, bytes memory plies) = (chess.start(), Outcome.Ongoing, "");
        uint256 count;
        for (; count < seed % 41 && outcome == Outcome.Ongoing; ++count) {
            uint256[] memory moves = chess.moves(position);
            uint256 move = moves[uint256(keccak256(abi.encode(seed, count))) % moves.length];
            (position, outcome) = chess.play(position, move);
            plies = abi.encodePacked(plies, uint32(move), int16(-1));
        }
        (uint256[] memory positions, Outcome result) = game.replay(plies);
        vm.assertEq(positions.length, count + 1);
        vm.assertEq(positions[count], position);
        vm.assertTrue(result == outcome);

        int256 score =
            chess.evaluate(position) + (_output(weights, position, count % 2 == 1) >> uint256(SHIFT));
        vm.assertEq(game.evaluate(position), _rounded(score));

        vm.expectRevert(abi.encodeWithSelector(IGame.IllegalMove.selector, position, 0));
        game.replay(abi.encodePacked(plies, uint48(0)));
    }

    function _rounded(int256 score) private pure returns (int256) {
        if (score < 0) return -_rounded(-score);
        int256 step = GRAIN;
        for (int256 power = 8 * GRAIN; power <= score && score < DECIDED; power *= 2) {
            step = power / 4;
        }
        return score / step * step;
    }

    function _weights() private view returns (bytes memory) {
        return vm.readFileBinary("client/plyproof/games/chess/network.bin");
    }

    function _output(bytes memory weights, uint256 position, bool black) private pure returns (int256 total) {
        for (uint256 side; side < 2; ++side) {
            uint256[] memory inputs = _inputs(position, black == (side == 0));
            for (uint256 unit; unit < 32; ++unit) {
                int256 sum;
                for (uint256 i; i < inputs.length; ++i) {
                    sum += int8(uint8(weights[32 * inputs[i] + unit]));
                }
                sum = sum < 0 ? int256(0) : sum > CLIP ? CLIP : sum;
                uint256 row = 704 + (inputs.length - 1) / 4 * 2 + side;
                total += sum * sum * int8(uint8(weights[32 * row + unit]));
            }
        }
    }

    function _inputs(uint256 position, bool black) private pure returns (uint256[] memory inputs) {
        (uint256 count, uint256 flips) = (0, black ? 56 : 0);
        for (uint256 square; square < 64; ++square) {
            (uint256 kind, bool own) = _piece(position, square, black);
            if (kind != 0) ++count;
            if (own && kind == 6 && square % 8 >= 4) flips |= 7;
        }
        inputs = new uint256[](count);
        for (uint256 square; square < 64; ++square) {
            (uint256 kind, bool own) = _piece(position, square ^ flips, black);
            if (kind == 1) inputs[--count] = (own ? 0 : 48) + square - 8;
            else if (kind == 6 && own) inputs[--count] = 672 + square / 8 * 4 + square % 8;
            else if (kind != 0) inputs[--count] = (own ? 96 : 352) + 64 * (kind - 2) + square;
        }
    }

    function _piece(uint256 position, uint256 square, bool black) private pure returns (uint256, bool own) {
        position >>= square;
        return (position & 1 | position >> 63 & 2 | position >> 126 & 4, (position >> 192 & 1 == 1) == black);
    }
}
