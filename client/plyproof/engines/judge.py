"""Judging moves with the local search."""

import math
import time
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from plyproof.chain.arena.history import Ply
from plyproof.chain.contracts.records import Terms
from plyproof.engines import Engine, engine_for
from plyproof.engines.searches.memory import Memory
from plyproof.engines.searches.process import one_core_engine
from plyproof.engines.searches.result import Searched, search_move
from plyproof.engines.searches.store import Key, SearchStore
from plyproof.games import AnyGame
from plyproof.search.deepening import OutOfTime, check_seconds

MoveVerdict = Literal["optimal", "suboptimal", "misscored", "unverified"]

DEFAULT_SECONDS = 120.0
"""The most time for one move. Anyone can register a bot whose depth no search would finish."""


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

    def __init__(self, seconds: float = DEFAULT_SECONDS, store: SearchStore | None = None) -> None:
        """With a `store`, what it finds outlasts it, and it repeats no search that the store holds."""
        check_seconds(seconds)
        self.seconds = seconds
        self._engines: dict[AnyGame, Engine[Any, Any]] = {}
        self._new_engine: Callable[[AnyGame], Engine[Any, Any]] = engine_for
        self._memory = Memory(store)

    def sibling(self) -> "Judge":
        """A judge for another thread. It has engines of its own, and shares what is found."""
        other = Judge(self.seconds)
        other._memory, other._new_engine = self._memory, self._new_engine
        return other

    def on_one_core(self) -> "Judge":
        """A sibling to run beside one for each other core."""
        other = self.sibling()
        other._new_engine = one_core_engine
        return other

    def engine(self, game: AnyGame) -> Engine[Any, Any]:
        """The judge's own engine, for others to share its table."""
        if game not in self._engines:
            self._engines[game] = self._new_engine(game)
        return self._engines[game]

    def close(self) -> None:
        """Stop any processes that its engines have started."""
        for engine in self._engines.values():
            engine.close()

    def finding(self, game: AnyGame, terms: Terms, ply: Ply) -> Finding | None:
        """None if the search runs out of time."""
        return finding_in(self.searched(game, terms, ply, self.seconds), game, ply)

    def searched(self, game: AnyGame, terms: Terms, ply: Ply, seconds: float) -> Searched | None:
        """None if `seconds` run out. If they are less than usual, a later search may still try for longer."""
        memory, key, move = self._memory, key_of(game, terms, ply), game.pack_move(ply.move)
        give_up = time.monotonic() + seconds
        try:
            with memory.turn(key, give_up):
                known = memory.read(key, move)
                if known and known.score(move) is not None:
                    return known
                if (key, move) in memory.timeouts:
                    return None
                if searched := self._search(game, terms, ply, known, seconds):
                    memory.write(key, move, searched)
                elif seconds >= self.seconds:
                    memory.timeouts.add((key, move))
                return searched
        except OutOfTime:
            return None

    def known(self, game: AnyGame, terms: Terms, ply: Ply) -> Searched | None:
        """What has been found of the ply's position, which may not include its move."""
        return self._memory.read(key_of(game, terms, ply), game.pack_move(ply.move))

    def keep(self, game: AnyGame, terms: Terms, ply: Ply, searched: Searched) -> None:
        """Take a trusted worker's search for its own."""
        self._memory.write(key_of(game, terms, ply), game.pack_move(ply.move), searched)

    def _search(
        self, game: AnyGame, terms: Terms, ply: Ply, known: Searched | None, seconds: float
    ) -> Searched | None:
        engine = self.engine(game)
        engine.deadline = time.monotonic() + seconds
        try:
            return search_move(engine, ply.position, ply.move, terms.depth, terms.extension, known)
        except OutOfTime:
            return None
        finally:
            engine.deadline = math.inf


def key_of(game: AnyGame, terms: Terms, ply: Ply) -> Key:
    return Key(game, game.pack_position(ply.position), terms.depth, terms.extension)


def finding_in(searched: Searched | None, game: AnyGame, ply: Ply) -> Finding | None:
    """None unless the ply's move has been scored."""
    score = searched.score(game.pack_move(ply.move)) if searched else None
    if searched is None or score is None:
        return None
    better = game.unpack_move(ply.position, searched.best[0]) if score < searched.value else None
    return Finding(score, searched.value, better)
