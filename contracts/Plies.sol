// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

uint256 constant PLY_SIZE = 6;

/// @title A line of play, packed
/// @notice A ply is abi.encodePacked(uint32 move, int16 score), and a line is its plies in order.
library Plies {
    function count(bytes calldata plies) internal pure returns (uint256) {
        return plies.length / PLY_SIZE;
    }

    /// @dev `index` counts from zero, and the caller keeps it below the count.
    function get(bytes calldata plies, uint256 index) internal pure returns (uint32 move, int16 score) {
        // A slice would check its bounds and mask its bytes, for every ply of every record.
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            let word := calldataload(add(plies.offset, mul(index, PLY_SIZE)))
            move := shr(224, word)
            score := signextend(1, shr(208, word))
        }
    }
}
