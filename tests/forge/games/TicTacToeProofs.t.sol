// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Outcome} from "../../../contracts/IGame.sol";
import {Grid} from "../../../contracts/games/Grid.sol";
import {TicTacToe} from "../../../contracts/games/TicTacToe.sol";
import {PlainGrid, bit, pick} from "./Twins.sol";

/// @title Tic-tac-toe's rules equal their plain twin for every word and every move, by Halmos
/// @dev `play` is proved whole. The search's rules work on nodes, and are proved for the node of any position.
contract TicTacToeProofs is TicTacToe {
    // A mask, unlike a condition, lets the solver drop the high bits before it starts.
    uint256 private constant BOARDS = 2 ** 18 - 1;

    function check_count(uint256 cells) public pure {
        assert(Grid.count(cells & 0x1ff) == PlainGrid.count(cells));
    }

    function check_hasLine(uint256 cells) public pure {
        assert(bit(Grid.hasLine(cells & 0x1ff)) == PlainGrid.hasLine(cells));
    }

    function check_playRefusesWideWords(uint256 position, uint256 move) public view {
        if (position <= BOARDS) return;
        try this.play(position, move) {
            assert(false);
        } catch {}
    }

    function check_play(uint256 position, uint256 move) public view {
        position &= BOARDS;
        // By `check_count` neither of these returns. Saying so spares the solver two long divisions.
        if (Grid.count(position & 0x1ff) != PlainGrid.count(position)) return;
        if (Grid.count(position >> 9) != PlainGrid.count(position >> 9)) return;
        uint256 legal = PlainGrid.isValid(position) & PlainGrid.isLegal(position, move);
        uint256 expected = PlainGrid.play(position, move);
        try this.play(position, move) returns (uint256 next, Outcome result) {
            assert(legal & bit(next == expected) & bit(uint256(result) == PlainGrid.outcome(expected)) == 1);
        } catch {
            assert(legal == 0);
        }
    }

    function check_playKeepsPositionsValid(uint256 position, uint256 move) public pure {
        uint256 legal = PlainGrid.isValid(position) & PlainGrid.isLegal(position, move);
        assert(legal <= PlainGrid.isValid(PlainGrid.play(position, move)));
    }

    function check_nodeOutcome(uint256 position) public pure {
        if (PlainGrid.isValid(position) == 0) return;
        assert(uint256(_outcome(PlainGrid.node(position))) == PlainGrid.outcome(position));
    }

    function check_nodeLegality(uint256 position, uint256 move) public pure {
        if (PlainGrid.isValid(position) == 0) return;
        assert(bit(_isLegal(PlainGrid.node(position), move)) == PlainGrid.isLegal(position, move));
    }

    /// @dev `_evaluate` is the difference of two such counts.
    function check_openLines(uint256 mine, uint256 theirs) public pure {
        assert(Grid.open(PlainGrid.weights(mine, theirs)) == PlainGrid.linesFreeOf(theirs));
    }

    /// @dev For any number of stones, and so for the true one: the solver is slow at counting.
    function check_nodePlay(uint256 position, uint256 stones, uint256 move) public pure {
        (position, stones) = (position & BOARDS, stones & 0xf);
        // Division by an unknown is hard too, so each cell gets a path of its own.
        for (uint256 cell; cell < 9; ++cell) {
            if (move == cell) move = cell;
        }
        if (move > 8 || (position | position >> 9) >> move & 1 == 1) return;
        uint256 next = position | pick(stones % 2, 2 ** 9, 1) << move;
        assert(_play(PlainGrid.node(position, stones), move) == PlainGrid.node(next, stones + 1));
    }
}
