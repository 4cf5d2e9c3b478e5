// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

/// @title Many calls in one eth_call, each with its gas
/// @notice The input is a target, the length of one call (a word each), and then the calls end to end.
/// Each call gives five words: whether it succeeded, its gas, and the first three words of its answer.
contract Probe {
    fallback() external {
        assembly {
            let width := calldataload(32)
            let first := add(width, 32)
            let out := first
            // Warm the target, so that the first call costs what the others do. The optimizer would drop a
            // result that was not stored.
            mstore(0, extcodesize(calldataload(0)))
            for { let from := 64 } lt(from, calldatasize()) { from := add(from, width) } {
                calldatacopy(0, from, width)
                // Grow memory before the meter starts.
                mstore(add(out, 128), 0)
                let before := gas()
                let ok := staticcall(gas(), calldataload(0), 0, width, add(out, 64), 96)
                mstore(add(out, 32), sub(before, gas()))
                mstore(out, ok)
                out := add(out, 160)
            }
            return(first, sub(out, first))
        }
    }
}
