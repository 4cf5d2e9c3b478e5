"""One move's search as a task for any executor: a thread, a process or another machine."""

import threading
import time
from typing import Any, NamedTuple

from plyproof.engines import Engine
from plyproof.engines.searches.identity import same_game
from plyproof.engines.searches.process import one_core_engine
from plyproof.engines.searches.result import Searched, search_move
from plyproof.search.deepening import OutOfTime


class Task(NamedTuple):
    game: str
    rules: str
    """The `rules_id` that the worker's game must have."""
    position: int
    move: int
    depth: int
    extension: int
    seconds: float
    known: Searched | None


_thread = threading.local()


def run_task(task: Task) -> Searched | None:
    """None if it runs out of time. Each thread keeps its engines, and their tables, for its next task."""
    game = same_game(task.game, task.rules)
    engines: dict[str, Engine[Any, Any]] = vars(_thread).setdefault("engines", {})
    if task.rules not in engines:
        engines[task.rules] = one_core_engine(game, in_process=True)
    engine, position = engines[task.rules], game.unpack_position(task.position)
    move = game.unpack_move(position, task.move)
    engine.deadline = time.monotonic() + task.seconds
    try:
        return search_move(engine, position, move, task.depth, task.extension, task.known)
    except OutOfTime:
        return None
