// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {vm} from "./Vm.sol";

/// @dev The code that ships in the Python package.
function deployShipped(string memory name) returns (address) {
    return deploy(name, string.concat("client/plyproof/artifacts/", name, ".json"));
}

/// @dev The variable CODE_<name> names another artifact: Forge's own for coverage, or a mutant's.
function deploy(string memory name, string memory artifact) returns (address created) {
    bytes memory code = vm.getCode(vm.envOr(string.concat("CODE_", name), artifact));
    assembly ("memory-safe") {
        created := create(0, add(code, 32), mload(code))
    }
    require(created != address(0), "the deployment failed");
}
