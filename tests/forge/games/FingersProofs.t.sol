// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Outcome} from "../../../contracts/IGame.sol";
import {Fingers} from "../../../contracts/games/Fingers.sol";
import {PlainHands} from "./Twins.sol";

/// @title The finger game's rules equal their plain twin for every word and every move, by Halmos
contract FingersProofs {
    IGame private game = new Fingers();

    function check_outcome(uint256 position) public view {
        try game.outcome(position) returns (Outcome result) {
            assert(PlainHands.isValid(position) && result == PlainHands.outcome(position));
        } catch (bytes memory reason) {
            assert(!PlainHands.isValid(position) && bytes4(reason) == IGame.InvalidPosition.selector);
        }
    }

    /// @custom:halmos --loop 65
    function check_play(uint256 position, uint256 move) public view {
        // Halmos needs the length of a list of moves to be known, so each small word gets a path of its own.
        for (uint256 word; word < 64; ++word) {
            if (position == word) position = word;
        }
        bool legal = PlainHands.isValid(position) && PlainHands.isLegal(position, move);
        try game.play(position, move) returns (uint256 next, Outcome result) {
            assert(legal && next == PlainHands.play(position, move));
            assert(PlainHands.isValid(next) && result == PlainHands.outcome(next));
        } catch {
            assert(!legal);
        }
    }
}
