// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IInstall} from "../../IInstall.sol";
import {CREATION_HASH} from "./NetworkConstants.sol";

/// @dev The address of the weights in memory. A row is one word of signed bytes.
type Rows is uint256;

/// @title Where the network's weights are kept
/// @notice They are the code of a contract that the game creates with CREATE2, after one STOP. Its address
/// is a hash of the game's and of CREATION_HASH, so no other weights can ever be there.
library Weights {
    function install(bytes calldata weights) internal {
        // PUSH2 size, DUP1, PUSH1 10, PUSH0, CODECOPY, PUSH0, RETURN, and the STOP.
        bytes memory code =
            bytes.concat(hex"61", bytes2(uint16(weights.length + 1)), hex"80600a5f395ff300", weights);
        if (keccak256(code) != CREATION_HASH) revert IInstall.WrongData();
        if (installed()) return;
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            pop(create2(0, add(code, 32), mload(code), 0))
        }
        // A creation that runs out of gas does not fail its caller.
        if (!installed()) revert IInstall.NotInstalled();
    }

    function installed() internal view returns (bool) {
        return _address().code.length != 0;
    }

    /// @dev Copying them all costs less than copying each of the 66 rows that a full board reads.
    function load() internal view returns (Rows rows) {
        bytes memory code = _address().code;
        if (code.length == 0) revert IInstall.NotInstalled();
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            rows := add(code, 33)
        }
    }

    /// @dev Frees the copy, and all that was allocated after it, so that a search needs room for only one.
    function release(Rows rows) internal pure {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            mstore(0x40, sub(rows, 33))
        }
    }

    function get(Rows rows, uint256 index) internal pure returns (uint256 row) {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            row := mload(add(rows, shl(5, index)))
        }
    }

    function _address() private view returns (address) {
        bytes32 hash = keccak256(abi.encodePacked(hex"ff", address(this), uint256(0), CREATION_HASH));
        return address(uint160(uint256(hash)));
    }
}
