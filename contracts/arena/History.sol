// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Proof} from "./Types.sol";

/// @title The hash chain over a match's plies, or a dispute's line
/// @dev The hash is cut to 24 bytes so that it shares a slot. A collision still takes 2^96 work, more than
/// one between addresses. A seed has a longer preimage than a step, so no chain reaches back past its seed.
library History {
    /// @dev `position` is the one that the move is played from. A player's move scores zero.
    function link(uint256 position, uint32 move, int16 score) internal pure returns (bytes32) {
        return keccak256(abi.encode(position, move, score));
    }

    function extend(bytes24 history, bytes32 next) internal pure returns (bytes24 extended) {
        // The same as bytes24(keccak256(abi.encode(history, next))), without taking memory for each link.
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            mstore(0, and(history, not(0xffffffffffffffff)))
            mstore(32, next)
            extended := and(keccak256(0, 64), not(0xffffffffffffffff))
        }
    }

    /// @dev The history hash that `proof` leads to.
    function replay(Proof calldata proof) internal pure returns (bytes24 history) {
        history = extend(proof.previous, link(proof.position, proof.move, proof.score));
        bytes32[] calldata links = proof.links;
        for (uint256 i; i < links.length; ++i) {
            history = extend(history, links[i]);
        }
    }
}
