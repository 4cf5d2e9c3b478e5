"""Judging moves with the local search."""

import math
import time
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from plyproof.analysis.inputs import check_seconds
from plyproof.arena.history import Ply
from plyproof.contracts.records import Terms
from plyproof.engines import Engine, engine_for
from plyproof.games import AnyGame
from plyproof.search.deepening import Cancelled, OutOfTime, cancelled_when

MoveVerdict = Literal["optimal", "suboptimal", "misscored", "unverified"]

DEFAULT_SECONDS = 120.0
"""The most time for one move. Anyone can register a bot whose depth no search would finish."""
_REMEMBERED = 100_000


class Finding(NamedTuple):
    """What the search says of one move."""

    score: int
    value: int
    better: Any
    """An optimal move, if this one is not."""

    def judge(self, claimed: int) -> MoveVerdict:
        if self.score < self.value:
            return "suboptimal"
        return "optimal" if claimed == self.score else "misscored"


class Judge:
    """Keeps an engine for each game, and all that it has found. It serves one thread at a time."""

    def __init__(self, seconds: float = DEFAULT_SECONDS) -> None:
        check_seconds(seconds)
        self.seconds = seconds
        self._engines: dict[AnyGame, Engine[Any, Any]] = {}
        self._findings: dict[tuple[Any, ...], Finding | None] = {}

    def sibling(self) -> "Judge":
        """A judge for another thread. It has engines of its own, and shares what is found."""
        other = Judge(self.seconds)
        other._findings = self._findings
        return other

    def engine(self, game: AnyGame) -> Engine[Any, Any]:
        """The judge's own engine, for others to share its table."""
        if game not in self._engines:
            self._engines[game] = engine_for(game)
        return self._engines[game]

    def finding(self, game: AnyGame, terms: Terms, ply: Ply) -> Finding | None:
        """None if the search runs out of time."""
        key = (game, ply.link, terms.depth, terms.extension)
        with suppress(KeyError):
            return self._findings[key]
        if len(self._findings) >= _REMEMBERED:
            self._findings.clear()
        self._findings[key] = finding = self._search(game, terms, ply)
        return finding

    def finding_within(self, seconds: float, game: AnyGame, terms: Terms, ply: Ply) -> Finding | None:
        """With less time than usual. If that runs out, a later search may still try for longer."""
        give_up = time.monotonic() + seconds
        try:
            with cancelled_when(lambda: time.monotonic() > give_up):
                return self.finding(game, terms, ply)
        except Cancelled:
            return None

    def _search(self, game: AnyGame, terms: Terms, ply: Ply) -> Finding | None:
        engine = self.engine(game)
        engine.deadline = time.monotonic() + self.seconds
        try:
            best = engine.search(ply.position, terms.depth, terms.extension)
            if best.move == ply.move:
                return Finding(best.score, best.score, None)
            score = engine.score(ply.position, ply.move, terms.depth, terms.extension)
            return Finding(score, best.score, best.move if score < best.score else None)
        except OutOfTime:
            return None
        finally:
            engine.deadline = math.inf
