// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Outcome} from "./IGame.sol";

/// @title What a game may add to IGame, to make a signed match cheaper to record
/// @dev The arena assumes, and cannot check, that the answer is what `start` and `play` would give. It uses
/// those for a short line, and wherever this call reverts, as it does in a game that lacks it.
interface IReplay {
    /// @notice Play a whole line from the start. Reverts if a move is illegal or follows the end of the game.
    /// @param plies As in Plies.sol. The scores are no concern of the rules.
    /// @return positions The start, and then the position after each ply.
    /// @return result How the last of them stands.
    function replay(bytes calldata plies) external view returns (uint256[] memory positions, Outcome result);
}
