// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

/// @dev Those of Forge's cheatcodes that the tests use.
interface Vm {
    struct Log {
        bytes32[] topics;
        bytes data;
        address emitter;
    }

    function assertEq(uint256, uint256) external pure;
    function assertEq(uint256, uint256, string calldata) external pure;
    function assertEq(int256, int256) external pure;
    function assertEq(address, address) external pure;
    function assertEq(bool, bool) external pure;
    function assertEq(bytes32, bytes32) external pure;
    function assertEq(bytes calldata, bytes calldata) external pure;
    function assertTrue(bool) external pure;
    function assertTrue(bool, string calldata) external pure;
    function chainId(uint256) external;
    function deal(address, uint256) external;
    function envOr(string calldata, string calldata) external view returns (string memory);
    function expectCall(address, bytes calldata, uint64 count) external;
    function expectEmit() external;
    function expectRevert(bytes calldata) external;
    function getCode(string calldata) external view returns (bytes memory);
    function getRecordedLogs() external returns (Log[] memory);
    function prank(address) external;
    function recordLogs() external;
    function revertToStateAndDelete(uint256) external returns (bool);
    function roll(uint256) external;
    function snapshotState() external returns (uint256);
    function warp(uint256) external;
}
