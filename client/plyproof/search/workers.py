"""The processes that search siblings for pvsplit. Each keeps a NegaScout and its table between jobs."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from ctypes import c_longlong
from typing import Any, Generic

from plyproof.games.base import M, P, Rules
from plyproof.search.alphabeta import NegaScout
from plyproof.search.deepening import OutOfTime
from plyproof.search.table import Entry

Job = Future[tuple[Entry[M] | None, int]]
"""The answer, or None if the job was abandoned, and the nodes that it took."""


class Workers(Generic[P, M]):
    def __init__(
        self, rules: Rules[P, M], count: int, ordering: bool, table_bytes: int, start_method: str | None
    ) -> None:
        context = multiprocessing.get_context(start_method)
        # A job is wanted for as long as this shared number stays what it was when the job was given.
        self._round = context.RawValue(c_longlong, 0)
        self._pool = ProcessPoolExecutor(count, context, _start, (rules, ordering, table_bytes, self._round))

    def scout(self, position: P, depth: int, extension: int, alpha: int) -> Job[M]:
        """Start a search with the null window just above `alpha`."""
        with _interrupts_held():
            return self._pool.submit(_scout, self._round.value, position, depth, extension, alpha)

    def abandon(self) -> None:
        """Make every job given so far end within a few hundred nodes."""
        self._round.value += 1

    def close(self) -> None:
        self.abandon()
        self._pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started in here inherits the mask, so Ctrl-C cannot hit it before it learns to ignore it."""
    if sys.platform == "win32":
        yield
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


# The rest runs in a worker.


class _Worker(NegaScout[Any, Any]):
    round: c_longlong
    job_round = 0

    def check_clock(self) -> None:
        super().check_clock()
        if self.round.value != self.job_round:
            raise OutOfTime


_worker: _Worker


def _start(rules: Rules[Any, Any], ordering: bool, table_bytes: int, shared_round: c_longlong) -> None:
    global _worker
    # Ctrl-C reaches the whole process group, and what it means is for the parent to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    _worker = _Worker(rules, ordering=ordering, table_bytes=table_bytes)
    _worker.round = shared_round


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _scout(
    job_round: int, position: Any, depth: int, extension: int, alpha: int
) -> tuple[Entry[Any] | None, int]:
    _worker.job_round = job_round
    if extension != _worker.extension:
        _worker.set_extension(extension)
    before = _worker.nodes
    try:
        _worker.check_clock()
        return _worker.visit(position, depth, alpha, alpha + 1), _worker.nodes - before
    except OutOfTime:
        return None, _worker.nodes - before
