// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {Outcome, WIN} from "../../../contracts/IGame.sol";
import {Fingers} from "../../../contracts/games/Fingers.sol";
import {TicTacToe} from "../../../contracts/games/TicTacToe.sol";
import {GameTest} from "./GameTest.sol";
import {PlainGrid, PlainHands} from "./Twins.sol";

contract FingersTest is GameTest {
    constructor() GameTest(new Fingers()) {}

    function test_start() public view {
        assert(game.start() == 63 && game.value(63, 4, 0) == -WIN);
        assertLimits(4, 0, 4, 0);
    }

    function test_everyWordAndMove() public view {
        for (uint256 word; word < 130; ++word) {
            if (!PlainHands.isValid(word)) {
                assertInvalid(word);
                continue;
            }
            assert(game.outcome(word) == PlainHands.outcome(word));
            assert(game.evaluate(word) == 0 && game.repetitionKey(word) == 0);
            uint256 legal = 0;
            for (uint256 move; move < 5; ++move) {
                if (PlainHands.isLegal(word, move)) {
                    uint256 next = PlainHands.play(word, move);
                    assertPlays(word, move, next, PlainHands.outcome(next));
                    legal |= 1 << move;
                } else {
                    assertIllegal(word, move);
                }
            }
            assertMoves(word, legal);
        }
    }

    function test_everySearch() public view {
        for (uint256 word; word < 64; ++word) {
            for (uint256 depth = 1; depth <= 4 && PlainHands.isValid(word); ++depth) {
                assertSearch(word, depth, 0);
            }
        }
    }
}

contract TicTacToeTest is GameTest {
    constructor() GameTest(new TicTacToe()) {}

    function test_start() public view {
        assert(game.start() == 0 && game.value(0, 9, 0) == 0);
        assertLimits(9, 0, 9, 0);
    }

    function test_impossibleBoards() public view {
        assertInvalid(board("o........"));
        assertInvalid(board("xx......."));
        assertInvalid(board("xxxooo..."));
        assertInvalid(board("xxxoo.o.."));
        assertInvalid(board("oooxx.x.x"));
        assertInvalid(1 | 1 << 9);
        assertInvalid(1 << 18);
        assertInvalid(1 | 1 << 255);
    }

    function test_rulesAlongRandomMatches() public view {
        for (uint256 seed; seed < 6; ++seed) {
            for (uint256 plies; plies <= 9; ++plies) {
                assertRules(walk(seed, plies));
            }
        }
        assertRules(board("xoxxoooxx"));
    }

    function test_shallowSearches() public view {
        for (uint256 seed; seed < 36; ++seed) {
            assertSearch(walk(seed, seed % 6), 1 + seed / 6 % 3, 0);
        }
    }

    function test_searchesNearTheEnd() public view {
        for (uint256 seed; seed < 72; ++seed) {
            assertSearch(walk(seed, 4 + seed % 4), 1 + seed / 4 % 6, 0);
        }
    }

    /// @dev Only the centre holds a corner, only a corner holds the centre, and four replies hold an edge.
    function test_theRepliesThatDraw() public view {
        assertDrawingReplies(board("x........"), 0x010);
        assertDrawingReplies(board("....x...."), 0x145);
        assertDrawingReplies(board(".x......."), 0x095);
    }

    function test_eachMirror() public view {
        string[6] memory boards =
            [".x..o....", "...xo....", "x...o....", "..x.o....", "x...o...x", "..x.o.x.."];
        for (uint256 i; i < boards.length; ++i) {
            assertSearch(board(boards[i]), 3, 0);
        }
    }

    function assertDrawingReplies(uint256 position, uint256 cells) private view {
        uint256[] memory list = game.moves(position);
        for (uint256 i; i < list.length; ++i) {
            assert(game.check(position, list[i], 0, 9, 0, 0) == (cells >> list[i] & 1 == 1));
        }
    }

    function assertRules(uint256 position) private view {
        assert(uint256(game.outcome(position)) == PlainGrid.outcome(position));
        assert(game.evaluate(position) == PlainGrid.evaluate(position) && game.repetitionKey(position) == 0);
        uint256 legal = 0;
        for (uint256 move; move < 11; ++move) {
            if (PlainGrid.isLegal(position, move) == 1) {
                uint256 next = PlainGrid.play(position, move);
                assertPlays(position, move, next, Outcome(PlainGrid.outcome(next)));
                legal |= 1 << move;
            } else {
                assertIllegal(position, move);
            }
        }
        assertMoves(position, legal);
    }

    function board(string memory text) private pure returns (uint256 position) {
        for (uint256 cell; cell < 9; ++cell) {
            if (bytes(text)[cell] == "x") position |= 1 << cell;
            if (bytes(text)[cell] == "o") position |= 1 << 9 + cell;
        }
    }
}
