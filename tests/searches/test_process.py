"""A search in pure Python moves to a process, and gives the same answers there."""

import os
import signal

import pytest

from plyproof.engines import engine_for, tasks
from plyproof.engines.base import GenericEngine
from plyproof.engines.tasks import ProcessEngine, one_core_engine
from plyproof.games import get_game
from plyproof.search.deepening import OutOfTime, time_limit

CHESS, FINGERS = get_game("chess"), get_game("fingers")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(tasks, "PATIENCE", 0)


def test_only_pure_python_gets_a_process_and_not_for_a_quick_search(monkeypatch):
    monkeypatch.setattr(tasks, "cores", lambda: 2)
    monkeypatch.setattr(tasks, "PATIENCE", 600)
    monkeypatch.setattr(tasks, "_Child", lambda: pytest.fail("A process was started."))
    assert len(one_core_engine(CHESS)._threads._workers) == 1
    engine = one_core_engine(FINGERS)
    assert isinstance(engine, ProcessEngine)
    assert engine.best_moves(FINGERS.start, 3) == engine_for(FINGERS).best_moves(FINGERS.start, 3)


def test_a_slow_search_moves_to_a_process_that_can_be_stopped_and_can_die(monkeypatch):
    monkeypatch.setattr(tasks, "PATIENCE", 0.01)
    plain, engine = engine_for(CHESS), ProcessEngine(GenericEngine(CHESS))
    with pytest.raises(OutOfTime), time_limit(0.5):
        engine.value(CHESS.start, 12, 8)
    with monkeypatch.context() as patch:
        for method in ("value", "best_moves"):
            patch.setattr(GenericEngine, method, lambda *_: pytest.fail("It searched in this process."))
        assert engine.best_moves(CHESS.start, 2, 2) == plain.best_moves(CHESS.start, 2, 2)
        assert engine.value(CHESS.start, 3, 2) == plain.value(CHESS.start, 3, 2)
    os.kill(engine._child.pid, signal.SIGKILL)
    assert engine.value(CHESS.start, 1) == plain.value(CHESS.start, 1)


def test_rules_that_the_process_would_not_have_are_searched_here(impatient):
    class Changed(type(FINGERS)):
        def evaluate(self, position):
            return 17

    with ProcessEngine(GenericEngine(Changed())) as engine:
        assert engine.value(FINGERS.start, 0) == 17


def test_closing_ends_the_process(impatient):
    with ProcessEngine(GenericEngine(FINGERS)) as engine:
        assert engine.value(FINGERS.start, 4) == engine_for(FINGERS).value(FINGERS.start, 4)
        pid = engine._child.pid
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
