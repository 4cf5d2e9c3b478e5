// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Limits, Outcome} from "../../../contracts/IGame.sol";
import {Plies} from "../../../contracts/Plies.sol";

// A puppet's move says what comes of it. Its low 16 bits are the next position's evaluation and repetition
// key, and these flags give the rest.
uint32 constant WON = uint32(Outcome.Won) << 16;
uint32 constant LOST = uint32(Outcome.Lost) << 16;
uint32 constant DRAWN = uint32(Outcome.Drawn) << 16;
uint32 constant NOISY = 1 << 18;
uint32 constant WIDE = 1 << 19;
uint32 constant ILLEGAL = 1 << 20;

enum Fault {
    None,
    Reverts,
    Panics,
    BurnsGas,
    ReturnsNothing,
    ReturnsGarbage,
    WritesState,
    CallsArena,
    RevertsAtLength
}

/// @dev Rules that do as the test says, and can turn hostile at any moment.
contract Puppet {
    Fault public fault;
    uint256 private _start = 1;

    function setFault(Fault next) external {
        fault = next;
    }

    function setStart(uint256 position) external {
        _start = position;
    }

    function limits() external returns (Limits memory) {
        _misbehave();
        return Limits({maxDepth: 8, maxExtension: 4, enforcedDepth: 2, enforcedExtension: 1});
    }

    function start() public returns (uint256) {
        _misbehave();
        return _start;
    }

    function play(uint256 position, uint256 move) public returns (uint256, Outcome) {
        _misbehave();
        if (move & ILLEGAL != 0) revert IGame.IllegalMove(position, move);
        return (uint16(move) | (move & WIDE) << 200, Outcome(move >> 16 & 3));
    }

    function isNoisy(uint256, uint256 move) external returns (bool) {
        _misbehave();
        return move & NOISY != 0;
    }

    function evaluate(uint256 position) external returns (int256) {
        _misbehave();
        return int16(uint16(position));
    }

    function repetitionKey(uint256 position) external returns (uint256) {
        _misbehave();
        return uint16(position);
    }

    /// @dev Claims of a negative score are false. The check takes about `hints` gas.
    function check(uint256, uint256, int256 score, uint256, uint256, uint256 hints) external returns (bool) {
        _misbehave();
        uint256 before = gasleft();
        while (before - gasleft() < hints) {}
        return score >= 0;
    }

    function _misbehave() private {
        Fault kind = fault;
        if (kind == Fault.Reverts) revert();
        assert(kind != Fault.Panics);
        if (kind == Fault.WritesState) ++_start;
        if (kind == Fault.CallsArena) {
            (bool done,) = msg.sender.call(abi.encodeWithSignature("withdraw(address)", this));
            require(done);
        }
        assembly ("memory-safe") {
            switch kind
            case 3 { invalid() }
            case 4 { return(0, 0) }
            case 5 {
                mstore(0, not(0))
                mstore(32, not(0))
                return(0, 64)
            }
            case 8 {
                mstore(0, not(0))
                revert(0, 500000)
            }
        }
    }
}

/// @dev A puppet that also offers IReplay.
contract Replayer is Puppet {
    function replay(bytes calldata plies) external returns (uint256[] memory positions, Outcome result) {
        positions = new uint256[](Plies.count(plies) + 1);
        positions[0] = start();
        for (uint256 i; i < Plies.count(plies); ++i) {
            require(result == Outcome.Ongoing);
            (uint32 move,) = Plies.get(plies, i);
            (positions[i + 1], result) = play(positions[i], move);
        }
    }
}
