"""Judges moves by searching them, each position once."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from plyproof.engines import Engine, engine_for
from plyproof.engines.store import Key, Memory, Searched, SearchStore
from plyproof.engines.tasks import Task, one_core_engine, packed_best_moves
from plyproof.games import AnyGame
from plyproof.games.base import M, P
from plyproof.search.deepening import OutOfTime, check_seconds, check_time, time_limit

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


class Query(NamedTuple):
    """A move to judge, and the search to judge it by."""

    game: AnyGame
    position: Any
    move: Any
    depth: int
    extension: int

    @property
    def key(self) -> Key:
        return Key(self.game, self.game.pack_position(self.position), self.depth, self.extension)

    @property
    def packed_move(self) -> int:
        return self.game.pack_move(self.move)

    def finding_in(self, searched: Searched | None) -> Finding | None:
        """Returns None unless the move has been scored."""
        score = searched.score(self.packed_move) if searched else None
        if searched is None or score is None:
            return None
        better = self.game.unpack_move(self.position, searched.best[0]) if score < searched.value else None
        return Finding(score, searched.value, better)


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

    def finding(self, game: AnyGame, position: Any, move: Any, depth: int, extension: int) -> Finding | None:
        """Scores a move against the best one. Returns None on timeout."""
        query = Query(game, position, move, depth, extension)
        return query.finding_in(self.search(query, self.seconds))

    def search(self, query: Query, seconds: float) -> Searched | None:
        """Searches what is not yet known. Returns None on timeout, which is final after the full time."""
        memory, key, move = self._memory, query.key, query.packed_move
        try:
            with memory.turn(key, seconds):
                known = memory.read(key, move)
                if known and known.score(move) is not None:
                    return known
                if (key, move) in memory.timeouts:
                    return None
                if searched := self._search(query, known, seconds):
                    memory.write(key, move, searched)
                elif seconds >= self.seconds:
                    memory.timeouts.add((key, move))
                return searched
        except OutOfTime:
            # The caller's own time limit is the caller's to handle.
            check_time()
            return None

    def known(self, query: Query) -> Searched | None:
        """Returns what has been found of the position, which may not include the move."""
        return self._memory.read(query.key, query.packed_move)

    def in_memory(self, query: Query) -> Searched | None:
        """Returns the same without reading the store, for a caller that has already looked there."""
        return self._memory.searched.get(query.key)

    def task(self, query: Query, seconds: float) -> Task:
        """Returns `search` as a task for a worker, whose result is for `keep`."""
        arguments = query.packed_move, query.depth, query.extension, self.in_memory(query)
        return Task.of(query.game, _search_move, query.position, *arguments, seconds=seconds)

    def keep(self, query: Query, searched: Searched) -> None:
        """Takes a trusted worker's search for its own."""
        self._memory.write(query.key, query.packed_move, searched)

    def _search(self, query: Query, known: Searched | None, seconds: float) -> Searched | None:
        engine, move = self.engine(query.game), query.packed_move
        try:
            with time_limit(seconds):
                return _search_move(engine, query.position, move, query.depth, query.extension, known)
        except OutOfTime:
            # A search that the caller's limit cut short has not had its time.
            check_time()
            return None


def _search_move(
    engine: Engine[P, M], position: P, move: int, depth: int, extension: int, known: Searched | None
) -> Searched:
    """Returns `known`, with whatever it lacks to judge a packed move."""
    known = known or Searched(*packed_best_moves(engine, position, depth, extension), {})
    if known.score(move) is not None:
        return known
    played = engine.game.unpack_move(position, move)
    assert played is not None
    return known._replace(scores=known.scores | {move: engine.score(position, played, depth, extension)})
