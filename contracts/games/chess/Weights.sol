// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IInstall} from "../../IInstall.sol";
import {CREATION_HASH} from "./NetworkConstants.sol";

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

    /// @dev The contract that holds them. Reverts if there is none yet, as reading it would give zeros.
    function locate() internal view returns (address weights) {
        weights = _address();
        if (weights.code.length == 0) revert IInstall.NotInstalled();
    }

    /// @dev Thirty-two signed bytes, counting such rows from zero.
    function row(address weights, uint256 index) internal view returns (uint256 word) {
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            extcodecopy(weights, 0, add(shl(5, index), 1), 32)
            word := mload(0)
        }
    }

    function _address() private view returns (address) {
        bytes32 hash = keccak256(abi.encodePacked(hex"ff", address(this), uint256(0), CREATION_HASH));
        return address(uint160(uint256(hash)));
    }
}
