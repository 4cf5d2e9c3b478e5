// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

/// @dev Those of Forge's cheatcodes that the tests use.
interface Vm {
    struct Gas {
        uint64 gasLimit;
        uint64 gasTotalUsed;
        uint64 gasMemoryUsed;
        int64 gasRefunded;
        uint64 gasRemaining;
    }

    struct Log {
        bytes32[] topics;
        bytes data;
        address emitter;
    }

    function addr(uint256) external pure returns (address);
    function assertEq(uint256, uint256) external pure;
    function assertEq(uint256, uint256, string calldata) external pure;
    function assertEq(int256, int256) external pure;
    function assertEq(address, address) external pure;
    function assertEq(bool, bool) external pure;
    function assertEq(bytes32, bytes32) external pure;
    function assertEq(bytes calldata, bytes calldata) external pure;
    function assertLe(uint256, uint256) external pure;
    function assertTrue(bool) external pure;
    function assertTrue(bool, string calldata) external pure;
    function assume(bool) external pure;
    function chainId(uint256) external;
    function deal(address, uint256) external;
    function eip712HashTypedData(string calldata) external pure returns (bytes32);
    function envExists(string calldata) external view returns (bool);
    function envOr(string calldata, string calldata) external view returns (string memory);
    function etch(address, bytes calldata) external;
    function expectCall(address, bytes calldata, uint64 count) external;
    function expectEmit() external;
    function expectRevert(bytes calldata) external;
    function getCode(string calldata) external view returns (bytes memory);
    function getRecordedLogs() external returns (Log[] memory);
    function lastCallGas() external view returns (Gas memory);
    function load(address, bytes32) external view returns (bytes32);
    function mockCall(address, bytes calldata, bytes calldata) external;
    function mockCallRevert(address, bytes calldata, bytes calldata) external;
    function prank(address) external;
    function publicKeyP256(uint256) external pure returns (uint256 x, uint256 y);
    function readFileBinary(string calldata) external view returns (bytes memory);
    function recordLogs() external;
    function revertToStateAndDelete(uint256) external returns (bool);
    function roll(uint256) external;
    function sign(uint256, bytes32) external pure returns (uint8 v, bytes32 r, bytes32 s);
    function signP256(uint256, bytes32) external pure returns (bytes32 r, bytes32 s);
    function skip(bool) external;
    function snapshotState() external returns (uint256);
    function store(address, bytes32, bytes32) external;
    function toString(address) external pure returns (string memory);
    function toString(bytes calldata) external pure returns (string memory);
    function warp(uint256) external;
}
