"""Deadlines and Ctrl-C. A game that moves the clock itself stands in for a slow search."""

import os
import time

import pytest

from plyproof import search
from plyproof.engines.base import GenericEngine
from plyproof.engines.judge import Judge
from plyproof.games.tictactoe import TicTacToe
from plyproof.search import EXACT_ALGORITHMS, reference
from plyproof.search.deepening import OutOfTime, deepen, time_limit
from plyproof.search.settings import Settings
from tests.search.graphs import assert_optimal


class Tripwire(TicTacToe):
    """Calls `trip` once, when a search first plays this many stones."""

    def __init__(self, stones, trip):
        self.stones, self.trip, self.process = stones, trip, os.getpid()

    def play(self, position, move):
        if position.bit_count() + 1 == self.stones and os.getpid() == self.process:
            self.stones = None
            self.trip()
        return super().play(position, move)


def interrupt():
    raise KeyboardInterrupt


def engine(game, algorithm):
    return GenericEngine(game, Settings(algorithm).searcher(game))


@pytest.mark.parametrize("algorithm", EXACT_ALGORITHMS)
def test_ctrl_c_gives_the_deepest_finished_depth(algorithm):
    game = Tripwire(5, interrupt)
    with engine(game, algorithm) as searching:
        result = searching.deepen(game.start, 9)
        assert_optimal(game, game.start, 4, 0, result)
        assert_optimal(game, game.start, 5, 0, searching.search(game.start, 5))


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta", "negascout"])
def test_the_deadline_abandons_a_search_midway(algorithm, monkeypatch):
    later = time.monotonic() + 10_000
    game = Tripwire(6, lambda: monkeypatch.setattr(time, "monotonic", lambda: later))
    searching = engine(game, algorithm)
    assert_optimal(game, game.start, 5, 0, searching.deepen(game.start, 9, seconds=1_000))
    assert searching.value(1, 6) == reference.value(game, 1, 6)


@pytest.mark.parametrize("algorithm", EXACT_ALGORITHMS)
def test_a_fixed_depth_is_finished_or_not_answered(algorithm):
    game = TicTacToe()
    with engine(game, algorithm) as searching, pytest.raises(OutOfTime), time_limit(0):
        searching.best_moves(game.start, 9)


def test_an_inner_time_limit_never_extends_an_outer_one():
    game = TicTacToe()
    with pytest.raises(OutOfTime), time_limit(0), time_limit(1_000):
        engine(game, None).search(game.start, 9)


def test_the_callers_time_limit_is_not_held_against_a_move():
    game, judge = TicTacToe(), Judge()
    with pytest.raises(OutOfTime), time_limit(0):
        judge.finding(game, game.start, 4, 9, 0)
    assert judge.finding(game, game.start, 4, 9, 0) == (0, 0, None)


def test_every_name_of_the_package_can_be_imported():
    assert [getattr(search, name).__name__ for name in search.__all__] == search.__all__


def test_depth_one_is_always_finished():
    game = TicTacToe()
    assert engine(game, None).deepen(game.start, 9, seconds=0).depth == 1


def test_with_time_to_spare_the_last_depth_is_reached():
    game = TicTacToe()
    assert engine(game, None).deepen(game.start, 9, seconds=1_000).depth == 9


@pytest.mark.parametrize(("stones", "interruptible"), [(1, True), (4, False)])
def test_ctrl_c_is_raised_when_no_answer_may_be_given(stones, interruptible):
    game = Tripwire(stones, interrupt)
    searching = engine(game, None)
    with pytest.raises(KeyboardInterrupt):
        deepen(lambda depth: searching.search(game.start, depth), 9, interruptible=interruptible)
