"""Searching the moves of many matches at once, each position once, and each within its time."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from plyproof._util.redaction import one_line
from plyproof.audit.evidence import Case
from plyproof.audit.workers import Cores, ExecutorWorkers, Move, Workers
from plyproof.chain.arena.history import Ply
from plyproof.chain.contracts.records import Terms
from plyproof.chain.marks import is_too_deep
from plyproof.engines.judge import Finding, Judge, finding_in, key_of
from plyproof.engines.searches.process import SLOW
from plyproof.engines.searches.result import Searched
from plyproof.engines.searches.store import Key
from plyproof.games import AnyGame

ALONE_SECONDS = 0.25
"""Of slow searches at one depth of one game, before workers are started. So a small audit starts none."""
_LEAST_SECONDS = 0.02
_POLL_SECONDS = 0.2
_CUT_SHORT = "The search is too deep to check, and was cut short after an earlier one ran out of time."

_MoveKey = tuple[AnyGame, int, int, bytes]


@dataclass
class _Level:
    """The searches of one game at one depth and extension."""

    alone: float
    """The seconds that they may still take in the caller's thread."""
    waiting: deque[Move] = field(default_factory=deque)
    running: int = 0
    timeouts: int = 0
    """Counted only where they are too deep to check."""
    streak: int = 0
    """How many have finished since the last of those."""

    def has_turn(self) -> bool:
        """Searches that may never finish are tried one at a time, and more at once as they do finish."""
        if not self.waiting:
            return False
        game, terms, _ = self.waiting[0]
        return not is_too_deep(game, terms) or self.running <= self.streak


class Searches:
    """Close it after use."""

    def __init__(self, judge: Judge, executor: Executor | None = None) -> None:
        self._judge, self._remote = judge, executor is not None
        self._workers: Workers = Cores(judge) if executor is None else ExecutorWorkers(judge, executor)
        self._levels: dict[tuple[AnyGame, int, int], _Level] = defaultdict(
            lambda: _Level(0 if self._remote else ALONE_SECONDS)
        )
        self._outcomes: dict[_MoveKey, tuple[Finding | None, str | None]] = {}
        self._plies: Counter[_MoveKey] = Counter()
        """How many plies wait for each outcome."""
        self._on_ply: Callable[[], None] = lambda: None
        self._running: dict[Future[Searched | None], tuple[Move, float]] = {}
        self._held: dict[Key, list[Move]] = {}
        """For each position that is being searched, its other moves, which will need that result."""
        self._ended: SimpleQueue[Future[Searched | None]] = SimpleQueue()
        self._lost: str | None = None
        """Why nothing more is handed to the workers."""

    def finding(self, game: AnyGame, terms: Terms, ply: Ply) -> tuple[Finding | None, str | None]:
        """What `prepare` found, or why it found nothing."""
        return self._outcomes[_move_key(game, terms, ply)]

    def prepare(self, cases: Iterable[Case], on_ply: Callable[[], None]) -> None:
        """Search every proved ply, and call `on_ply` in this thread as each is settled."""
        self._on_ply = on_ply
        for case in cases:
            if case.replay:
                for ply in case.replay.plies:
                    self._add(case.replay.game, case.bot.terms, ply)
        while self._plies:
            self._hand_out()
            if self._running:
                self._await_one()

    def close(self) -> None:
        for future in self._running:
            future.cancel()
        self._workers.close()

    def _add(self, game: AnyGame, terms: Terms, ply: Ply) -> None:
        key = _move_key(game, terms, ply)
        if key in self._outcomes:
            self._on_ply()
            return
        self._plies[key] += 1
        if self._plies[key] > 1:
            return
        move, began = Move(game, terms, ply), time.monotonic()
        level = self._level(move)
        if level.alone > 0:
            searched = self._judge.searched(*move, min(level.alone, self._judge.seconds))
            if (seconds := time.monotonic() - began) > SLOW:
                level.alone -= seconds
        else:
            searched = self._judge.known(*move)
        if finding := finding_in(searched, game, ply):
            self._settle(move, finding)
        else:
            level.alone = 0
            level.waiting.append(move)

    def _hand_out(self) -> None:
        for level in self._levels.values():
            while level.has_turn() and len(self._running) < self._workers.room:
                move = level.waiting.popleft()
                if (position := key_of(*move)) in self._held:
                    self._held[position].append(move)
                elif finding := finding_in(self._judge.known(*move), move.game, move.ply):
                    self._settle(move, finding)
                elif self._lost:
                    self._settle(move, None, self._lost)
                else:
                    seconds = self._seconds(level)
                    future = self._workers.start(move, seconds)
                    self._running[future], self._held[position] = (move, seconds), []
                    level.running += 1
                    future.add_done_callback(self._ended.put)

    def _seconds(self, level: _Level) -> float:
        """Searches that are too deep to check get less time with each one that fails."""
        full = self._judge.seconds
        return min(full, max(full / 4.0 ** min(level.timeouts, 10), _LEAST_SECONDS))

    def _await_one(self) -> None:
        give_up = time.monotonic() + self._workers.silence
        while time.monotonic() < give_up:
            try:
                future = self._ended.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if future in self._running:
                self._take(future)
                return
        self._give_up(f"No worker answered for {self._workers.silence:g} s.")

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
        move, seconds = self._release(future)
        level = self._level(move)
        if self._remote and (error := future.exception()):
            self._settle(move, None, f"A worker failed: {one_line(str(error) or type(error).__name__)}")
        elif searched := future.result():
            self._judge.keep(*move, searched)
            level.streak += 1
            self._settle(move, finding_in(searched, move.game, move.ply))
        else:
            full = seconds == self._judge.seconds
            self._settle(move, None, f"The search did not finish in {seconds:g} s." if full else _CUT_SHORT)
            if is_too_deep(move.game, move.terms):
                level.timeouts, level.streak = level.timeouts + 1, 0
                # Those that still wait in the executor's queue were given too much time.
                for other, (waiting, _) in list(self._running.items()):
                    if self._level(waiting) is level and other.cancel():
                        self._take_back(other)

    def _release(self, future: Future[Searched | None]) -> tuple[Move, float]:
        move, seconds = self._running.pop(future)
        level = self._level(move)
        level.running -= 1
        level.waiting.extendleft(self._held.pop(key_of(*move)))
        return move, seconds

    def _take_back(self, future: Future[Searched | None]) -> None:
        move, _ = self._release(future)
        self._level(move).waiting.appendleft(move)

    def _settle(self, move: Move, finding: Finding | None, note: str | None = None) -> None:
        key = _move_key(*move)
        self._outcomes[key] = finding, note
        for _ in range(self._plies.pop(key)):
            self._on_ply()

    def _level(self, move: Move) -> _Level:
        return self._levels[move.game, move.terms.depth, move.terms.extension]


def _move_key(game: AnyGame, terms: Terms, ply: Ply) -> _MoveKey:
    return game, terms.depth, terms.extension, ply.link
