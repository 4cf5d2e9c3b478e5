"""Calling the kernel from several threads, and stopping it."""

import _thread
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
import pytest

from plyproof.engines.chess.engine import ChessEngine
from plyproof.games.chess import Chess
from plyproof.search.deepening import OutOfTime, time_limit

GAME = Chess()
BOARDS = [*map(chess.Board, (Path(__file__).parents[1] / "data/chess-bench.fen").read_text().splitlines())]
CROWDED = BOARDS[1]
ENDLESS = 15


def kernel_threads():
    return [thread for thread in threading.enumerate() if thread.name == "chess-kernel"]


def wait_for_a_search():
    while not kernel_threads():
        time.sleep(0.001)


def assert_still_exact(engine):
    assert not kernel_threads()
    assert engine.value(CROWDED, 6, 2) == ChessEngine(GAME, threads=1).value(CROWDED, 6, 2)


@pytest.mark.parametrize("shared", [True, False])
def test_many_callers_get_the_answers_of_one(shared):
    tasks = [(board, depth, extension) for depth, extension in ((6, 4), (3, 0), (5, 1)) for board in BOARDS]
    engine = ChessEngine(GAME, threads=2)

    def ask(task):
        mine = engine if shared else ChessEngine(GAME, threads=2)
        found = mine.search(*task)
        return mine.best_moves(*task), mine.score(task[0], found.move, *task[1:])

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(ask, tasks))
    alone = ChessEngine(GAME, threads=1)
    assert answers == [(alone.best_moves(*task), alone.value(*task)) for task in tasks]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_deadline_stops_a_search_and_spoils_nothing(threads):
    engine = ChessEngine(GAME, threads=threads)
    found = engine.deepen(CROWDED, ENDLESS, 2, seconds=0.2)
    assert 1 <= found.depth < ENDLESS
    assert found.score == ChessEngine(GAME).value(CROWDED, found.depth, 2)
    assert_still_exact(engine)


def test_ctrl_c_stops_a_search_and_spoils_nothing():
    engine = ChessEngine(GAME, threads=2)
    threading.Thread(target=lambda: (wait_for_a_search(), _thread.interrupt_main())).start()
    with pytest.raises(KeyboardInterrupt):
        engine.search(CROWDED, ENDLESS, 2)
    assert_still_exact(engine)


def test_a_waiting_caller_keeps_its_own_deadline():
    engine = ChessEngine(GAME, threads=1)
    outcomes = []

    def impatient():
        try:
            wait_for_a_search()
            with time_limit(0):
                engine.value(CROWDED, 1)
        except OutOfTime:
            outcomes.append("out of time")
        finally:
            _thread.interrupt_main()

    threading.Thread(target=impatient).start()
    with pytest.raises(KeyboardInterrupt):
        engine.search(CROWDED, ENDLESS)
    assert outcomes == ["out of time"]
    assert_still_exact(engine)
