"""The worker processes. test_exactness.py has pvsplit's values."""

import multiprocessing
import os
from contextlib import closing
from ctypes import c_longlong
from queue import Queue

import pytest

from plyproof.errors import InconclusiveError
from plyproof.games import get_game
from plyproof.games.tictactoe import TicTacToe
from plyproof.search.deepening import OutOfTime, time_limit
from plyproof.search.pvsplit import PVSplit, _Worker
from tests.search.graphs import assert_optimal


class Meeting(TicTacToe):
    """Each worker's first move waits for another worker's."""

    def __init__(self):
        self.barrier = multiprocessing.Barrier(2)
        self.met = {os.getpid()}
        self.meetings = multiprocessing.Value("i", 0)

    def outcome(self, position):
        if os.getpid() not in self.met:
            self.met.add(os.getpid())
            self.barrier.wait(60)
            with self.meetings.get_lock():
                self.meetings.value += 1
        return super().outcome(position)


class Fatal(TicTacToe):
    def __init__(self):
        self.parent = os.getpid()

    def outcome(self, position):
        if os.getpid() != self.parent:
            os._exit(1)
        return super().outcome(position)


def test_siblings_are_searched_by_two_processes_at_once():
    game = Meeting()
    with closing(PVSplit(game, workers=2)) as searcher:
        assert searcher.search(game.start, 4).depth == 4
    assert game.meetings.value == 2


@pytest.mark.parametrize(("extension", "learns"), [(0, True), (1, False)])
def test_a_worker_learns_from_another_with_the_same_extension(extension, learns):
    game, inboxes = TicTacToe(), [Queue(), Queue()]
    teacher, pupil = workers = _Worker(game), _Worker(game)
    for worker, (inbox, other) in zip(workers, (inboxes, inboxes[::-1]), strict=True):
        worker.round, worker.inbox, worker.others, worker.job_depth = c_longlong(0), inbox, [other], 9
    pupil.set_extension(extension)
    teacher.search(game.start, 9)
    teacher.check_clock()
    pupil.check_clock()
    assert {depth for *_, depth in pupil.table.entries.values()} == ({7, 8, 9} if learns else set())
    assert inboxes[0].empty()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_every_way_to_start_a_process(method):
    game = get_game("tictactoe")
    before = set(multiprocessing.active_children())
    with closing(PVSplit(game, workers=2, start_method=method)) as searcher:
        assert_optimal(game, game.start, 4, 0, searcher.search(game.start, 4))
        assert set(multiprocessing.active_children()) > before
    assert set(multiprocessing.active_children()) <= before


def test_the_move_does_not_depend_on_the_workers():
    game = get_game("tictactoe")
    moves = set()
    for workers in (1, 2, 3):
        with closing(PVSplit(game, workers=workers)) as searcher:
            moves.add(searcher.search(game.parse_position("....x...."), 8).move)
    assert len(moves) == 1


def test_a_dead_worker_is_trouble_and_not_an_answer():
    game = Fatal()
    with closing(PVSplit(game, workers=2)) as searcher, pytest.raises(InconclusiveError, match="worker died"):
        searcher.search(game.start, 9)


def test_the_workers_serve_again_after_a_deadline():
    chess = get_game("chess")
    ending = chess.parse_position("7k/5K2/6P1/8/8/8/8/8 w - - 0 1")
    with closing(PVSplit(chess, workers=2)) as searcher:
        with pytest.raises(OutOfTime), time_limit(0.3):
            searcher.search(chess.start, 12)
        assert_optimal(chess, ending, 4, 0, searcher.search(ending, 4))
