// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import "../support/Signing.sol";

/// @dev Ceilings on what a record costs. Isolated, each call is a transaction, with its base and its calldata.
/// forge-config: default.isolate = true
contract RecordGasTest is Signing {
    // Kasparov against Deep Blue, 1997, game 1: two bytes for each move.
    bytes private constant CHESS_GAME = hex"054608f3058e07ba04490cf902420b3403850b7e01840ab204cb0afd02c10fbc05cf09de050c0bf70103083b"
        hex"04080cab07d509b6055f092c07140f3d03d50a600084083001050af2014b0723071308ab05050ef8014f07a6"
        hex"079707ad054d051e05050d2201c609b40304062006510975095c072407550327099d09330ba6054c04890869"
        hex"01420161014009ef01870f7e05ce087103460dbd07960bf6018507a707970795079407a4078608fb0b6500e30dae";
    // Of the nine openings, this draw's costs the verifier most. The hints are the client's, for its first reply.
    bytes private constant DRAW = hex"050200030104060708";
    uint256 private constant HINTS = 0x00000000000000010105000405000505_00000000000000050509000105050503;

    function setUp() public override {
        // Coverage and mutants run other builds, which are not optimized.
        vm.skip(vm.envExists("CODE_Arena"));
        super.setUp();
        address ticTacToe = deployShipped("TicTacToe");
        _register(_bonded(ticTacToe, 9, 0));
        _register(_enforced(ticTacToe, 9, 0));
        _register(_bonded(deployShipped("Chess"), 8, 4));
    }

    function test_aBondedDraw() public {
        arena.record(_signed(_opening(1, false), _line(DRAW)));
        _expectAtMost(125_000, 1, Ending.Drawn);
    }

    function test_aBatchOfTen() public {
        bytes[] memory batch = new bytes[](10);
        for (uint256 i; i < 10; ++i) {
            batch[i] = abi.encode(_signed(_opening(1, false), _line(DRAW)));
        }
        arena.recordBatch(batch, 1_000_000);
        _expectAtMost(10 * 92_000, 10, Ending.Drawn);
    }

    function test_anEnforcedDraw() public {
        Transcript memory t = _signed(_opening(2, false), _line(DRAW));
        t.hints = new uint256[](1);
        t.hints[0] = HINTS;
        arena.record(t);
        _expectAtMost(240_000, 1, Ending.Drawn);
    }

    function test_89PliesOfChess() public {
        bytes memory plies;
        for (uint256 i; i < 89; ++i) {
            uint16 move = uint16(bytes2(bytes.concat(CHESS_GAME[2 * i], CHESS_GAME[2 * i + 1])));
            plies = bytes.concat(plies, _ply(move, i % 2 == 0 ? int16(0) : -37));
        }
        arena.record(_signed(_opening(3, false), plies, Ending.BotResigned));
        _expectAtMost(1_050_000, 1, Ending.BotResigned);
    }

    function _expectAtMost(uint256 ceiling, uint32 lastId, Ending ending) private view {
        uint256 gas = vm.lastCallGas().gasTotalUsed;
        vm.assertLe(gas, ceiling);
        // A figure far below its ceiling would not be that of a whole transaction.
        vm.assertLe(ceiling, gas * 105 / 100);
        _expect(lastId, ending);
    }
}
