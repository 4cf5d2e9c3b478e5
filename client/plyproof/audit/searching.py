"""Runs an audit's searches, each position once: on this machine's cores, an executor or a Dask cluster."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import NamedTuple

from plyproof._util.redaction import one_line
from plyproof.chain.arena.history import Ply
from plyproof.chain.contracts.records import Terms
from plyproof.chain.marks import is_too_deep
from plyproof.engines.judge import Finding, Judge, Query
from plyproof.engines.scheduler import Scheduler
from plyproof.engines.store import Key, Searched
from plyproof.engines.tasks import SLOW, run_task
from plyproof.errors import InconclusiveError, InputError, quote
from plyproof.games import AnyGame
from plyproof.search.base import cores

ALONE_SECONDS = 0.25
"""Of slow searches at one depth of one game, before workers are started. So a small audit starts none."""
_LEAST_SECONDS = 0.02
_POLL_SECONDS = 0.2
_CUT_SHORT = "The search is too deep to check, and was cut short after an earlier one ran out of time."
_EXECUTOR_ROOM = 1024
"""How many searches an executor is handed at once."""
_START_SECONDS = 300.0
"""What an executor's worker may need besides its search: to start, and to compile a kernel."""
CONNECT_SECONDS = 10.0
_ADDRESS = "a Dask scheduler's address, such as tcp://HOST:8786"

Done = Callable[[Finding | None, str | None], None]
"""Takes a finding, or None and the reason why there is none."""


class _Move(NamedTuple):
    query: Query
    done: Done


@dataclass
class _Level:
    """The searches of one game at one depth and extension."""

    too_deep: bool
    alone: float
    """The seconds that they may still take in the caller's thread."""
    waiting: deque[_Move] = field(default_factory=deque)
    running: int = 0
    timeouts: int = 0
    """Counted only where they are too deep to check."""
    streak: int = 0
    """How many have finished since the last of those."""

    def has_turn(self) -> bool:
        """Searches that may never finish are tried one at a time, and more at once as they do finish."""
        return bool(self.waiting) and (not self.too_deep or self.running <= self.streak)


class Searches:
    """Searches the plies that are added, and calls their `done` in the caller's thread. Must be closed."""

    def __init__(self, judge: Judge, executor: Executor | None = None) -> None:
        self._judge, self._executor = judge, executor
        # An engine for each core scales better than many threads on one search.
        self._cores = Scheduler(judge, every_core=True)
        self._room = _EXECUTOR_ROOM if executor else cores()
        self._silence = judge.seconds + _START_SECONDS if executor else math.inf
        """The seconds without any answer after which the workers count as lost."""
        self._levels: dict[tuple[AnyGame, int, int], _Level] = {}
        self._running: dict[Future[Searched | None], tuple[_Move, float]] = {}
        self._held: dict[Key, list[_Move]] = {}
        """For each position that is being searched, its other moves, which will need that result."""
        self._ended: SimpleQueue[Future[Searched | None]] = SimpleQueue()
        self._lost: str | None = None
        """Why nothing more is handed to the workers."""

    def add(self, game: AnyGame, terms: Terms, ply: Ply, done: Done) -> None:
        """Judges a ply at once if that is quick, and otherwise leaves it for `finish`."""
        query = Query(game, ply.position, ply.move, terms.depth, terms.extension)
        if (name := (game, terms.depth, terms.extension)) not in self._levels:
            self._levels[name] = _Level(is_too_deep(game, terms), 0 if self._executor else ALONE_SECONDS)
        level, began = self._levels[name], time.monotonic()
        if level.alone > 0:
            searched = self._judge.search(query, min(level.alone, self._judge.seconds))
            if (seconds := time.monotonic() - began) > SLOW:
                level.alone -= seconds
        else:
            searched = self._judge.known(query)
        if finding := query.finding_in(searched):
            done(finding, None)
        else:
            level.alone = 0
            level.waiting.append(_Move(query, done))

    def finish(self) -> None:
        """Waits until every ply that was added is done."""
        self._hand_out()
        while self._running:
            self._await_one()
            self._hand_out()

    def close(self) -> None:
        """Cancels what is left. An executor is the caller's to shut down."""
        for future in self._running:
            future.cancel()
        self._cores.close()

    def _hand_out(self) -> None:
        for level in self._levels.values():
            while level.has_turn() and len(self._running) < self._room:
                query, done = move = level.waiting.popleft()
                if (position := query.key) in self._held:
                    self._held[position].append(move)
                elif finding := query.finding_in(self._judge.in_memory(query)):
                    done(finding, None)
                elif self._lost:
                    done(None, self._lost)
                else:
                    seconds = self._seconds(level)
                    future = self._start(query, seconds)
                    self._running[future], self._held[position] = (move, seconds), []
                    level.running += 1
                    future.add_done_callback(self._ended.put)

    def _start(self, query: Query, seconds: float) -> Future[Searched | None]:
        if self._executor is None:
            return self._cores.submit(lambda judge: judge.search(query, seconds))
        try:
            return self._executor.submit(run_task, self._judge.task(query, seconds))
        except Exception as error:
            failed: Future[Searched | None] = Future()
            failed.set_exception(error)
            return failed

    def _seconds(self, level: _Level) -> float:
        """Searches that are too deep to check get less time with each one that fails."""
        full = self._judge.seconds
        return min(full, max(full / 4.0 ** min(level.timeouts, 10), _LEAST_SECONDS))

    def _await_one(self) -> None:
        give_up = time.monotonic() + self._silence
        while time.monotonic() < give_up:
            try:
                future = self._ended.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if future in self._running:
                self._take(future)
                return
        self._give_up(f"No worker answered for {self._silence:g} s.")

    def _give_up(self, cause: str) -> None:
        self._lost = cause
        for future in list(self._running):
            future.cancel()
            self._take_back(future)

    def _take(self, future: Future[Searched | None]) -> None:
        if future.cancelled():
            # Dask does this on losing its scheduler, and would leave further tasks unanswered.
            self._give_up("The workers were shut down, or the connection to them was lost.")
            return
        (query, done), seconds = self._release(future)
        level = self._level(query)
        if self._executor and (error := future.exception()):
            done(None, f"A worker failed: {one_line(str(error) or type(error).__name__)}")
        elif searched := future.result():
            self._judge.keep(query, searched)
            level.streak += 1
            done(query.finding_in(searched), None)
        else:
            full = seconds == self._judge.seconds
            done(None, f"The search did not finish in {seconds:g} s." if full else _CUT_SHORT)
            if level.too_deep:
                level.timeouts, level.streak = level.timeouts + 1, 0
                # Those that still wait in the executor's queue were given too much time.
                for other, (waiting, _) in list(self._running.items()):
                    if self._executor and self._level(waiting.query) is level and other.cancel():
                        self._take_back(other)

    def _release(self, future: Future[Searched | None]) -> tuple[_Move, float]:
        move, seconds = self._running.pop(future)
        level = self._level(move.query)
        level.running -= 1
        level.waiting.extendleft(self._held.pop(move.query.key))
        return move, seconds

    def _take_back(self, future: Future[Searched | None]) -> None:
        move, _ = self._release(future)
        self._level(move.query).waiting.appendleft(move)

    def _level(self, query: Query) -> _Level:
        return self._levels[query.game, query.depth, query.extension]


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """Connects to the scheduler at `address`, such as tcp://HOST:8786. Dask is an optional extra."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise InputError("--dask needs Dask. Install it with: pip install '.[dask]'") from None
    if not address.strip():
        raise InputError(f"--dask needs {_ADDRESS}.")
    # It logs tracebacks on losing its scheduler, which the audit reports in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"{quote(address)} is not {_ADDRESS}: {one_line(str(error))}") from None
    except Exception as error:
        raise InconclusiveError(
            f"Cannot reach a Dask scheduler at {quote(address)}: {one_line(str(error))}"
        ) from None
    # Closing the client cancels its tasks. Shutting the executor down would wait for them.
    with client:
        if not client.nthreads():
            raise InconclusiveError(f"The Dask scheduler at {quote(address)} has no workers. Start some.")
        yield client.get_executor(pure=False)
