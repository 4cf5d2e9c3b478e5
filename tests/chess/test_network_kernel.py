"""The kernel's network against the plain one."""

import math
from random import Random

import chess
import pytest

from plyproof.engines import engine_for
from plyproof.engines.chess.engine import ChessEngine
from plyproof.engines.chess.threads import SearchThreads
from plyproof.engines.generic import GenericEngine
from plyproof.games.chess import network
from plyproof.games.chess.neural import NeuralChess
from plyproof.search.base import INFINITY
from plyproof.search.reference import value
from tests.chess.test_evaluation import check_mate, lone_kings
from tests.chess.test_kernel import BENCH, RULE_CASES, TRAPS, check, played, scattered

GAME = NeuralChess()


@pytest.fixture(scope="module")
def engine():
    return ChessEngine(GAME, threads=1)


def reference(board, depth, extension):
    return value(GAME, board, depth, extension)


def test_the_game_gets_the_kernel():
    assert isinstance(engine_for(GAME), ChessEngine)


def test_every_input_has_a_row_of_its_own():
    rows = [
        network.input_of(own, kind, square)
        for own in (True, False)
        for kind in chess.PIECE_TYPES
        for square in network.squares_of(own, kind)
    ]
    assert sorted(rows) == list(range(network.ROWS))


def test_the_sums_follow_every_kind_of_move():
    threads = SearchThreads(1, 0, neural=True)
    for board in map(chess.Board, (*TRAPS.values(), *RULE_CASES, *BENCH)):
        white = board if board.turn == chess.WHITE else board.mirror()
        threads.prepare(white, 1, 0)
        for move in GAME.moves(white):
            score = threads.run(GAME.pack_move(move), 1, -INFINITY, INFINITY, math.inf)
            assert score == -reference(GAME.play(white, move), 0, 0), (white.fen(), move)


def test_traps_match_the_unpruned_reference(engine):
    for board in map(chess.Board, (*TRAPS.values(), *RULE_CASES)):
        check(engine, board, [(0, 2), (1, 0), (1, 1)], reference)


def test_values_match_the_unpruned_reference(engine):
    for board in [*played(1, 1), *scattered(2, 100)]:
        check(engine, board, [(0, 3), (1, 1), (2, 0)], reference)


@pytest.mark.parametrize("depths", [[(3, 1)], pytest.param([(3, 4), (4, 2)], marks=pytest.mark.sweep)])
def test_the_generic_search_agrees(engine, depths):
    for board in [*map(chess.Board, [*BENCH, *TRAPS.values()]), *scattered(3, 30)]:
        check(engine, board, depths, GenericEngine(GAME).value)


def test_threads_and_table_size_never_change_the_answer(engine):
    for board in map(chess.Board, BENCH):
        other = ChessEngine(GAME, threads=4, table_bytes=4096)
        assert other.best_moves(board, 6, 4) == engine.best_moves(board, 6, 4)


@pytest.mark.parametrize("symbol", "QR")
@pytest.mark.parametrize("number", [5, pytest.param(1000, marks=pytest.mark.sweep)])
def test_one_piece_mates_a_bare_king(engine, symbol, number):
    rng = Random(number)
    for board in lone_kings(symbol, number, rng):
        check_mate(engine, board, rng)
