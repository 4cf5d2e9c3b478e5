"""Principal variation splitting: the first branch alone, for a bound, then its siblings in parallel."""

import os
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, wait

from plyproof.errors import InconclusiveError
from plyproof.games.base import WIN, M, Outcome, P, Rules
from plyproof.search.alphabeta import NegaScout, promote
from plyproof.search.base import INFINITY, Searcher
from plyproof.search.table import DEFAULT_TABLE_BYTES, EXACT, LOWER, UPPER, Entry
from plyproof.search.workers import Job, Workers

_SECONDS_PER_LOOK = 0.02
# A search this much shallower picks the move to try first.
_PREVIEW = 2


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
            serial.deadline, before = self.deadline, serial.nodes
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
