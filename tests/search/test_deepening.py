"""Deadlines and Ctrl-C. A game that moves the clock itself stands in for a slow search."""

import math
import os
import time

import pytest

from plyproof.engines.generic import GenericEngine
from plyproof.games.tictactoe import TicTacToe
from plyproof.search import reference
from plyproof.search.deepening import OutOfTime, deepen
from plyproof.search.names import EXACT_ALGORITHMS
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
    assert searching.deadline == math.inf
    assert searching.value(1, 6) == reference.value(game, 1, 6)


@pytest.mark.parametrize("algorithm", EXACT_ALGORITHMS)
def test_a_fixed_depth_is_finished_or_not_answered(algorithm):
    game = TicTacToe()
    with engine(game, algorithm) as searching:
        searching.deadline = time.monotonic()
        with pytest.raises(OutOfTime):
            searching.best_moves(game.start, 9)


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
        deepen(searching, lambda depth: searching.search(game.start, depth), 9, interruptible=interruptible)
