// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

/// @title What a game adds to IGame if its data is too large to be deployed with its code
/// @dev The game's code fixes the data by a hash, so the code alone says what every score is. Until the data
/// is there `limits` must revert, and then the arena registers no bot whose claims could not be judged.
interface IInstall {
    error NotInstalled();
    error WrongData();

    /// @notice Put the data on the chain, for good. Anybody may, and a second time does nothing.
    function install(bytes calldata data) external;

    /// @notice Whether the data is there.
    function installed() external view returns (bool);
}
