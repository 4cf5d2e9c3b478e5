// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IArena} from "../IArena.sol";
import {IGame, Outcome} from "../IGame.sol";
import {IReplay} from "../IReplay.sol";
// Solhint does not see that the assembly uses PLY_SIZE.
// solhint-disable-next-line no-unused-import
import {PLY_SIZE, Plies} from "../Plies.sol";
import {Header} from "./Header.sol";

/// @title What a line of plies leads to: its positions by the game's rules, and its history hash
/// @dev A record pays for these two loops at every ply, and in Solidity they cost far more. The tests
/// hold a record to the same line played a transaction at a time.
library Replay {
    using Plies for bytes;

    // Asking a game for a `replay` that it lacks costs 1,000 gas, which a short line should not pay.
    uint256 private constant SHORT_LINE = 16;

    /// @dev As IReplay.replay, for any game.
    function playOut(address game, bytes calldata plies) internal view returns (uint256[] memory, Outcome) {
        if (plies.count() > SHORT_LINE) {
            try IReplay(game).replay(plies) returns (uint256[] memory positions, Outcome outcome) {
                assert(positions.length == plies.count() + 1);
                return (positions, outcome);
            } catch {} // solhint-disable-line no-empty-blocks
        }
        return _playEach(game, plies);
    }

    /// @dev The history hashes before and after ply `header.ply()`, which both lists must reach. This is
    /// History.extend with History.link for each ply.
    function histories(bytes24 seed, Header header, bytes calldata plies, uint256[] memory positions)
        internal
        pure
        returns (bytes24 previous, bytes24 history)
    {
        (uint256 count, bool botsPly) = (header.ply(), header.botFirst());
        uint256 scoredPly;
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            history := and(seed, not(0xffffffffffffffff))
            let link := mload(0x40)
            for { let i := 0 } lt(i, count) { i := add(i, 1) } {
                let ply := calldataload(add(plies.offset, mul(i, PLY_SIZE)))
                // The link: position, move and score.
                mstore(link, mload(add(add(positions, 32), mul(i, 32))))
                mstore(add(link, 32), shr(224, ply))
                mstore(add(link, 64), signextend(1, shr(208, ply)))
                if iszero(or(botsPly, iszero(mload(add(link, 64))))) { scoredPly := add(i, 1) }
                botsPly := iszero(botsPly)

                previous := history
                mstore(0, history)
                mstore(32, keccak256(link, 96))
                history := and(keccak256(0, 64), not(0xffffffffffffffff))
            }
        }
        if (scoredPly != 0) revert IArena.ScoredPlayerPly(scoredPly);
    }

    /// @dev Calls IGame.play for each ply, and reverts as the game does.
    function _playEach(address game, bytes calldata plies)
        private
        view
        returns (uint256[] memory positions, Outcome)
    {
        uint256 count = plies.count();
        positions = new uint256[](count + 1);
        positions[0] = IGame(game).start();
        (uint256 played, uint256 outcome, bytes4 selector) = (0, 0, IGame.play.selector);
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            let data := mload(0x40)
            mstore(data, selector)
            let cell := add(positions, 32)
            for {} and(lt(played, count), iszero(outcome)) { played := add(played, 1) } {
                // The arguments: position and move.
                mstore(add(data, 4), mload(cell))
                mstore(add(data, 36), shr(224, calldataload(add(plies.offset, mul(played, PLY_SIZE)))))
                if iszero(staticcall(gas(), game, data, 68, 0, 0)) {
                    returndatacopy(data, 0, returndatasize())
                    revert(data, returndatasize())
                }
                // This fails if the answer is too short.
                returndatacopy(0, 0, 64)
                cell := add(cell, 32)
                mstore(cell, mload(0))
                outcome := mload(32)
            }
        }
        if (played < count) revert IArena.PlyAfterEnd(played + 1);
        return (positions, Outcome(outcome));
    }
}
