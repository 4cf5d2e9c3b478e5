"""Principal variation splitting: the first branch alone, for a bound, then its siblings in parallel.

Each worker process keeps a NegaScout and its table between jobs, and sends the others its entries from the
top of each subtree, where a transposition saves the most.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from ctypes import c_longlong
from itertools import islice
from multiprocessing.queues import Queue
from multiprocessing.sharedctypes import Synchronized
from queue import Empty, Full
from typing import Any, Generic

from plyproof.errors import InconclusiveError
from plyproof.games.base import WIN, M, Outcome, P, Rules
from plyproof.search.alphabeta import NegaScout, promote
from plyproof.search.base import INFINITY, NODES_PER_LOOK, Searcher, cores
from plyproof.search.deepening import OutOfTime
from plyproof.search.table import DEFAULT_TABLE_BYTES, EXACT, LOWER, UPPER, Entry, Table

_SECONDS_PER_LOOK = 0.02
# A search this much shallower picks the move to try first.
_PREVIEW = 2
_SHARED_PLIES = 2
# A full inbox belongs to an idle worker, and further news for it is dropped.
_INBOX_SIZE = 256

Job = Future[tuple[Entry[M] | None, int]]
"""The answer, or None if the job was abandoned, and the nodes that it took."""


class PVSplit(Searcher[P, M]):
    """NegaScout whose null-window searches along the principal line run in worker processes.

    The rules, positions, moves and keys must be picklable. `table_bytes` is shared out among the processes.
    Below `split_depth` a subtree is not worth sending. Call `close` to stop the workers.
    """

    def __init__(
        self,
        rules: Rules[P, M],
        *,
        ordering: bool = True,
        table_bytes: int = DEFAULT_TABLE_BYTES,
        workers: int | None = None,
        split_depth: int = 3,
        start_method: str | None = None,
    ) -> None:
        super().__init__(rules)
        self._count = workers or cores()
        self._table_share = -(-table_bytes // (self._count + 1))
        self._serial = NegaScout(rules, ordering=ordering, table_bytes=self._table_share)
        self._split_depth = max(1, split_depth)
        self._start_method = start_method
        self._workers: Workers[P, M] | None = None

    def set_extension(self, extension: int) -> None:
        super().set_extension(extension)
        self._serial.set_extension(extension)

    def close(self) -> None:
        if self._workers:
            self._workers.close()
            self._workers = None

    def visit(self, position: P, depth: int, alpha: int, beta: int) -> Entry[M]:
        rules, serial, table = self.rules, self._serial, self._serial.table
        if depth < self._split_depth or rules.outcome(position) is not Outcome.ONGOING:
            before = serial.nodes
            entry = serial.visit(position, depth, alpha, beta)
            self.nodes += serial.nodes - before
            return entry

        self.nodes += 1
        key = rules.key(position, depth + self.extension)
        known = table.entries.get(key) if table else None
        if known and known[2:] == (EXACT, depth):
            return known
        try:
            best, line = self._split(position, self._moves(position, depth, known), depth, alpha, beta)
        except BrokenExecutor:
            self.close()
            raise InconclusiveError("A pvsplit worker died, so the search is unfinished.") from None
        entry = best, line, UPPER if best <= alpha else EXACT if best < beta else LOWER, depth
        if table:
            table.entries[key] = entry
            if len(table.entries) > table.room:
                table.make_room()
        return entry

    def _moves(self, position: P, depth: int, known: Entry[M] | None) -> Sequence[M]:
        """Each time a sibling beats the first move, the work beside it is lost. So choose that move well."""
        if not self._serial.ordering:
            return self.rules.moves(position)
        moves = self.rules.ordered_moves(position)
        if not (known and known[1]) and depth > _PREVIEW:
            known = self.visit(position, depth - _PREVIEW, -INFINITY, INFINITY)
        return promote(known[1][0], moves) if known and known[1] else moves

    def _split(
        self, position: P, moves: Sequence[M], depth: int, alpha: int, beta: int
    ) -> tuple[int, tuple[M, ...]]:
        children = {move: self.rules.play(position, move) for move in moves}
        first = moves[0]
        reply = self.visit(children.pop(first), depth - 1, -beta, -alpha)
        best, line = -reply[0], (first, *reply[1])
        while children and best < min(beta, WIN + depth - 1):
            low = max(alpha, best)
            for move, reply in self._scout(children, depth - 1, low).items():
                if low < -reply[0] < beta and reply[2] != EXACT:
                    reply = self.visit(children[move], depth - 1, -beta, -low)
                if -reply[0] > best:
                    best, line = -reply[0], (move, *reply[1])
                del children[move]
        return best, line

    def _scout(self, children: dict[M, P], depth: int, low: int) -> dict[M, Entry[M]]:
        """Test in parallel whether each move beats `low`. Returns the first that does, and any that do not.

        "First" is by the order of the moves and not of the answers, so timing never changes the score or
        lets a later move win a tie.
        """
        if self._workers is None:
            self._workers = Workers(
                self.rules, self._count, self._serial.ordering, self._table_share, self._start_method
            )
        workers = self._workers
        jobs: dict[M, Job[M]] = {}
        better = {}
        try:
            for move, child in children.items():
                jobs[move] = workers.scout(child, depth, self.extension, -low - 1)
            for move, job in jobs.items():
                self.check_clock()
                while not wait([job], _SECONDS_PER_LOOK).done:
                    self.check_clock()
                if (reply := job.result()[0]) and -reply[0] > low:
                    better[move] = reply
                    break
        finally:
            # What is still running has a stale bound, or no one waiting for it.
            workers.abandon()
            started = {move: job for move, job in jobs.items() if not job.cancel()}
        worse = {}
        for move, job in started.items():
            reply, nodes = job.result()
            self.nodes += nodes
            if reply and -reply[0] <= low:
                worse[move] = reply
        return worse | better


class Workers(Generic[P, M]):
    """The processes that search siblings."""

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


# The rest runs in a worker process.


class _Worker(NegaScout[Any, Any]):
    round: c_longlong
    inbox: "Queue[Any]"
    others: "list[Queue[Any]]"
    job_round = job_depth = 0
    exchanged = 0
    """The table's size after the last exchange. Newer entries lie past it."""

    def check_clock(self) -> None:
        # A forked process inherits its parent's time limit of that moment, so only the round may stop it.
        self.next_look = self.nodes + NODES_PER_LOOK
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
