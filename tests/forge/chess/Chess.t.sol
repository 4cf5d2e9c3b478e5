// SPDX-License-Identifier: MIT
pragma solidity ^0.8.39;

import {IGame, Outcome} from "../../../contracts/IGame.sol";
import {Chess} from "../../../contracts/games/Chess.sol";
import {vm} from "../support/Vm.sol";

/// @dev Reaches each line and branch of the rules. The wide comparison with python-chess, which also gave
/// the scores below, is in tests/chess/.
contract ChessTest {
    // A position's state, as Packing.sol lays it out.
    uint256 private constant WHITE = 0;
    uint256 private constant BLACK = 1;
    uint256 private constant A1 = 2;
    uint256 private constant H1 = 4;
    uint256 private constant A8 = 8;
    uint256 private constant H8 = 16;
    uint256 private constant CLOCK = 1 << 5;
    uint256 private constant FILE = 1 << 12;

    string private constant KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R";
    string private constant ROOK_ENDING = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8";

    IGame private game = new Chess();

    function test_start() public view {
        vm.assertEq(game.start(), _word("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR", A1 | H1 | A8 | H8));
        vm.assertEq(game.limits().enforcedDepth, 1);
    }

    function test_perft() public view {
        vm.assertEq(_perft(game.start(), 2), 400);
        vm.assertEq(_perft(_word(KIWIPETE, A1 | H1 | A8 | H8), 2), 2039);
        vm.assertEq(_perft(_word(ROOK_ENDING, WHITE), 3), 2812);
        vm.assertEq(_perft(_word("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1", A8 | H8), 3), 9467);
        vm.assertEq(_perft(_word("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R", A1 | H1), 2), 1486);
    }

    function test_play_specialMoves() public view {
        uint256 rooks = _word("r3k2r/8/8/8/8/8/8/R3K2R", A1 | H1 | A8 | H8);
        _assertPlays(rooks, "e1g1", _word("r3k2r/8/8/8/8/8/8/R4RK1", BLACK | A8 | H8 | CLOCK), false);
        _assertPlays(rooks, "e1c1", _word("r3k2r/8/8/8/8/8/8/2KR3R", BLACK | A8 | H8 | CLOCK), false);
        _assertPlays(rooks, "h1h8", _word("r3k2R/8/8/8/8/8/8/R3K3", BLACK | A1 | A8), true);

        uint256 skipped = _word("k7/8/8/8/1pP5/8/8/K7", BLACK | 3 * FILE);
        _assertPlays(_word("k7/8/8/8/1p6/8/2P5/K7", WHITE), "c2c4", skipped, false);
        _assertPlays(skipped, "b4c3", _word("k7/8/8/8/8/2p5/8/K7", WHITE), true);
        _assertPlays(_word("k7/7P/8/8/8/8/8/K7", WHITE), "h7h8r", _word("k6R/8/8/8/8/8/8/K7", BLACK), true);
    }

    function test_play_refusesIllegalMoves() public {
        uint256 position = _word("k7/7P/8/8/8/8/6P1/K7", WHITE);
        string[6] memory texts = ["h7h8", "h7h8p", "h7h8k", "g2g3q", "a8a7", "g2g5"];
        for (uint256 i; i < texts.length; ++i) {
            vm.expectRevert(abi.encodeWithSelector(IGame.IllegalMove.selector, position, _move(texts[i])));
            game.play(position, _move(texts[i]));
        }
    }

    function test_outcome() public view {
        _assertOutcome("R5k1/5ppp/8/8/8/8/8/4K3", BLACK | 100 * CLOCK, Outcome.Lost);
        _assertOutcome("6rk/5Npp/8/8/8/8/8/4K3", BLACK, Outcome.Lost);
        _assertOutcome("8/8/8/8/8/1q6/8/K6k", WHITE, Outcome.Drawn);
        _assertOutcome("7k/8/8/8/8/8/8/KR6", 99 * CLOCK, Outcome.Ongoing);
        _assertOutcome("7k/8/8/8/8/8/8/KR6", 100 * CLOCK, Outcome.Drawn);
        _assertOutcome("7k/8/8/8/8/8/8/KN6", WHITE, Outcome.Drawn);
        _assertOutcome("7k/8/8/8/8/8/8/KNN5", WHITE, Outcome.Ongoing);
        _assertOutcome("6bk/8/8/8/8/8/8/KB6", WHITE, Outcome.Drawn);
        _assertOutcome("5b1k/8/8/8/8/8/8/KB6", WHITE, Outcome.Ongoing);
        // Two knights give check, and taking one does not help.
        _assertOutcome("7k/8/8/8/8/1n6/PPn5/KB6", WHITE, Outcome.Lost);
    }

    function test_evaluate() public view {
        vm.assertEq(game.evaluate(_word(KIWIPETE, WHITE)), int256(35));
        vm.assertEq(game.evaluate(_word("8/8/8/4k3/8/8/8/KR6", WHITE)), int256(590));
        vm.assertEq(game.evaluate(_word("8/8/8/4k3/8/8/8/KR6", BLACK)), -590);
        vm.assertEq(game.evaluate(_word("kr6/8/8/8/4K3/8/8/8", WHITE)), -590);
        vm.assertEq(game.evaluate(_word("8/8/8/4k3/4p3/8/8/KQ6", WHITE)), int256(815));
    }

    function test_value_withAndWithoutExtension() public view {
        uint256 position = _word(KIWIPETE, A1 | H1 | A8 | H8);
        vm.assertEq(game.value(position, 1, 0), int256(395));
        vm.assertEq(game.value(position, 1, 2), int256(355));
    }

    function test_repetitionKey_ignoresTheClockAlone() public view {
        vm.assertEq(game.repetitionKey(_word(KIWIPETE, BLACK | A1 | 7 * CLOCK)), _word(KIWIPETE, BLACK | A1));
    }

    function test_malformedWordsAreRefused() public {
        uint256[11] memory words = [
            _word("7k/8/8/8/8/8/8/KR6", 101 * CLOCK),
            _word("k7/8/8/6Pp/8/8/8/K7", 9 * FILE),
            _word("k7/8/8/6Pn/8/8/8/K7", 8 * FILE),
            _word("7k/8/8/8/8/8/8/KR6", WHITE) | 1,
            _word("7k/8/8/8/8/8/8/KP6", WHITE),
            _word("8/8/8/8/8/8/8/KR6", WHITE),
            _word("7k/8/8/8/8/8/8/K6K", WHITE),
            _word("k7/8/8/8/8/8/PPPPPPPP/KNNN4", WHITE),
            _word("7k/8/8/8/8/8/8/R2K4", A1),
            _word("k7/8/8/8/8/8/R7/K7", WHITE),
            _word("8/8/8/8/8/8/k7/K7", WHITE)
        ];
        for (uint256 i; i < words.length; ++i) {
            vm.expectRevert(abi.encodeWithSelector(IGame.InvalidPosition.selector, words[i]));
            game.outcome(words[i]);
        }
    }

    function _perft(uint256 position, uint256 depth) private view returns (uint256 count) {
        uint256[] memory moves = game.moves(position);
        if (depth == 1) return moves.length;
        for (uint256 i; i < moves.length; ++i) {
            (uint256 next,) = game.play(position, moves[i]);
            count += _perft(next, depth - 1);
        }
    }

    function _assertPlays(uint256 position, string memory move, uint256 expected, bool noisy) private view {
        (uint256 next,) = game.play(position, _move(move));
        vm.assertEq(next, expected, move);
        vm.assertEq(game.isNoisy(position, _move(move)), noisy);
    }

    function _assertOutcome(string memory placement, uint256 state, Outcome expected) private view {
        vm.assertEq(uint256(game.outcome(_word(placement, state))), uint256(expected), placement);
    }

    /// @dev The word for the first field of a FEN and any state, whether or not the two fit.
    function _word(string memory placement, uint256 state) private pure returns (uint256 word) {
        uint256 square = 56;
        for (uint256 i; i < bytes(placement).length; ++i) {
            bytes1 letter = bytes(placement)[i];
            if (letter == "/") {
                square -= 16;
            } else if (letter <= "8") {
                square += uint8(letter) - 48;
            } else {
                uint256 code = _code(letter | 0x20) | (letter >= "a" ? 8 : 0);
                word |= (code & 1 | (code & 2) << 63 | (code & 4) << 126 | (code & 8) << 189) << square++;
            }
        }
        for (square = 0; state != 0; ++square) {
            if ((word | word >> 64 | word >> 128) >> square & 1 != 0) continue;
            word |= (state & 1) << 192 + square;
            state >>= 1;
        }
    }

    function _move(string memory uci) private pure returns (uint256) {
        bytes memory text = bytes(uci);
        uint256 promotion = text.length == 5 ? _code(text[4]) : 0;
        return _square(text[0], text[1]) | _square(text[2], text[3]) << 6 | promotion << 12;
    }

    function _square(bytes1 file, bytes1 rank) private pure returns (uint256) {
        return uint8(file) - 97 + 8 * (uint8(rank) - 49);
    }

    function _code(bytes1 letter) private pure returns (uint256 code) {
        while (bytes(" pnbrqk")[code] != letter) ++code;
    }
}
