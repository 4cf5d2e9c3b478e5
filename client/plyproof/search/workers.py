"""The processes that search siblings for pvsplit.

Each keeps a NegaScout and its table between jobs, and sends the others its entries from the top of each
subtree, where a transposition saves the most.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from ctypes import c_longlong
from itertools import islice
from multiprocessing.queues import Queue
from multiprocessing.sharedctypes import Synchronized
from queue import Empty, Full
from typing import Any, Generic

from plyproof.games.base import M, P, Rules
from plyproof.search.alphabeta import NegaScout
from plyproof.search.deepening import OutOfTime
from plyproof.search.table import Entry, Table

Job = Future[tuple[Entry[M] | None, int]]
"""The answer, or None if the job was abandoned, and the nodes that it took."""

_SHARED_PLIES = 2
# A full inbox belongs to an idle worker, and further news for it is dropped.
_INBOX_SIZE = 256


class Workers(Generic[P, M]):
    def __init__(
        self, rules: Rules[P, M], count: int, ordering: bool, table_bytes: int, start_method: str | None
    ) -> None:
        context = multiprocessing.get_context(start_method)
        # A job is wanted for as long as this shared number stays what it was when the job was given.
        self._round = context.RawValue(c_longlong, 0)
        inboxes = [context.Queue(_INBOX_SIZE) for _ in range(count)]
        arguments = rules, ordering, table_bytes, self._round, inboxes, context.Value("i", 0)
        self._pool = ProcessPoolExecutor(count, context, _start, arguments)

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
    inbox: "Queue[Any]"
    others: "list[Queue[Any]]"
    job_round = job_depth = 0
    exchanged = 0
    """The table's size after the last exchange. Newer entries lie past it."""

    def check_clock(self) -> None:
        super().check_clock()
        if self.round.value != self.job_round:
            raise OutOfTime
        if self.table and self.others:
            self._send(self.table)
            self._receive(self.table)
            self.exchanged = len(self.table.entries)

    def _send(self, table: Table[Any]) -> None:
        newest = islice(reversed(table.entries.items()), max(0, len(table.entries) - self.exchanged))
        if news := [(key, entry) for key, entry in newest if entry[3] >= self.job_depth - _SHARED_PLIES]:
            for inbox in self.others:
                with suppress(Full):
                    inbox.put_nowait((self.extension, news))

    def _receive(self, table: Table[Any]) -> None:
        with suppress(Empty):
            while True:
                extension, news = self.inbox.get_nowait()
                if extension == self.extension:
                    table.entries.update(news)
                if len(table.entries) > table.room:
                    table.make_room()


_worker: _Worker


def _start(
    rules: Rules[Any, Any],
    ordering: bool,
    table_bytes: int,
    shared_round: c_longlong,
    inboxes: "list[Queue[Any]]",
    started: "Synchronized[int]",
) -> None:
    global _worker
    # Ctrl-C reaches the whole process group, and what it means is for the parent to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    for inbox in inboxes:
        # Otherwise a worker could not exit until its last news had been read.
        inbox.cancel_join_thread()
    _worker = _Worker(rules, ordering=ordering, table_bytes=table_bytes)
    _worker.round = shared_round
    with started.get_lock():
        _worker.inbox = inboxes.pop(started.value)
        started.value += 1
    _worker.others = inboxes


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _scout(
    job_round: int, position: Any, depth: int, extension: int, alpha: int
) -> tuple[Entry[Any] | None, int]:
    _worker.job_round, _worker.job_depth = job_round, depth
    if extension != _worker.extension:
        _worker.set_extension(extension)
    before = _worker.nodes
    try:
        _worker.check_clock()
        return _worker.visit(position, depth, alpha, alpha + 1), _worker.nodes - before
    except OutOfTime:
        return None, _worker.nodes - before
