"""Where an audit's searches run: on this machine's cores, or on the caller's executor."""

import math
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from queue import LifoQueue
from threading import Event
from typing import NamedTuple, Protocol

from plyproof.chain.arena.history import Ply
from plyproof.chain.contracts.records import Terms
from plyproof.engines.judge import Judge
from plyproof.engines.searches.identity import rules_id
from plyproof.engines.searches.result import Searched
from plyproof.engines.searches.task import Task, run_task
from plyproof.games import AnyGame
from plyproof.search.deepening import cancelled_when
from plyproof.search.pvsplit import cores

_START_SECONDS = 300.0
"""What a worker may need besides its search: to start, and to compile a kernel."""


class Move(NamedTuple):
    game: AnyGame
    terms: Terms
    ply: Ply


class Workers(Protocol):
    room: int
    """How many searches to hand over at once."""
    silence: float
    """The seconds without any answer after which the workers count as lost."""

    def start(self, move: Move, seconds: float) -> Future[Searched | None]:
        """The result is None if the search runs out of time."""

    def close(self) -> None: ...


class Cores:
    """A thread and an engine for each core. That scales better than many threads on one search."""

    silence = math.inf

    def __init__(self, judge: Judge) -> None:
        self.room = cores()
        self._threads, self._closed = ThreadPoolExecutor(self.room, "audit"), Event()
        self._judges = [judge.on_one_core() for _ in range(self.room)]
        self._idle: LifoQueue[Judge] = LifoQueue()
        for each in self._judges:
            self._idle.put(each)

    def start(self, move: Move, seconds: float) -> Future[Searched | None]:
        return self._threads.submit(self._search, move, seconds)

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        for judge in self._judges:
            judge.close()

    def _search(self, move: Move, seconds: float) -> Searched | None:
        judge = self._idle.get()
        try:
            with cancelled_when(self._closed.is_set):
                return judge.searched(*move, seconds)
        finally:
            self._idle.put(judge)


class ExecutorWorkers:
    room = 1024

    def __init__(self, judge: Judge, executor: Executor) -> None:
        self._judge, self._executor = judge, executor
        self.silence = judge.seconds + _START_SECONDS

    def start(self, move: Move, seconds: float) -> Future[Searched | None]:
        game, terms, ply = move
        words = (game.pack_position(ply.position), game.pack_move(ply.move))
        known = self._judge.known(*move)
        task = Task(game.name, rules_id(game), *words, terms.depth, terms.extension, seconds, known)
        try:
            return self._executor.submit(run_task, task)
        except Exception as error:
            failed: Future[Searched | None] = Future()
            failed.set_exception(error)
            return failed

    def close(self) -> None:
        """The executor is the caller's to shut down."""
