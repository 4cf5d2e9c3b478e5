"""The same search by every algorithm, to see what each idea buys."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from plyproof.analysis.inputs import GivenPosition, Subject, read_subject
from plyproof.analysis.positions import Analysis, describe
from plyproof.engines import Engine, engine_for
from plyproof.engines.base import GenericEngine
from plyproof.games import AnyGame
from plyproof.games.numbers import NumberTree
from plyproof.search.base import Searcher
from plyproof.search.deepening import OutOfTime, check_seconds, time_limit
from plyproof.search.settings import Settings

DEFAULT_SECONDS = 10.0

_ENTRANTS = {
    "minimax": Settings("minimax"),
    "alphabeta, plain": Settings("alphabeta", ordering=False, table_mb=0),
    "alphabeta, ordering": Settings("alphabeta", table_mb=0),
    "alphabeta, table": Settings("alphabeta", ordering=False),
    "alphabeta": Settings("alphabeta"),
    "negascout": Settings("negascout"),
    "pvsplit": Settings("pvsplit"),
}


@dataclass(frozen=True)
class Trial:
    name: str
    analysis: Analysis | None
    """None if the search ran out of time."""

    def to_json(self) -> dict[str, Any]:
        found = self.analysis.to_json() if self.analysis else {}
        return {"name": self.name, "finished": self.analysis is not None} | found


def compare(
    game: str | AnyGame,
    position: GivenPosition = None,
    *,
    depth: int | None = None,
    extension: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
) -> Iterator[Trial]:
    """Each algorithm in turn, from an empty table, the exact ones with `seconds` to finish.

    The game may be "tree", for a tree of numbers.
    """
    check_seconds(seconds)
    return _trials(read_subject(game, position, depth, extension, shallow=3), seconds, seed)


def _trials(subject: Subject, seconds: float, seed: int) -> Iterator[Trial]:
    rules = subject.rules

    def trial(name: str, settings: Settings, worker: Searcher[Any, Any] | Engine[Any, Any]) -> Trial:
        try:
            with time_limit(seconds):
                result = worker.search(subject.position, subject.depth, subject.extension)
        except OutOfTime:
            return Trial(name, None)
        finally:
            worker.close()
        return Trial(name, describe(subject, settings, result))

    for name, settings in _ENTRANTS.items():
        searcher = settings.searcher(rules)
        if isinstance(rules, NumberTree):
            # A typed tree is too small to share out.
            if name == "pvsplit":
                continue
            searcher.stop_at(rules.is_leaf)
        yield trial(name, settings, searcher)
    if not isinstance(rules, NumberTree) and not isinstance(engine := engine_for(rules), GenericEngine):
        # Native code is loaded on first use, which is no part of a search's time.
        engine.search(subject.position, 1)
        engine.close()
        yield trial("default", Settings(), engine_for(rules))
    settings = Settings("mcts")
    result = settings.monte_carlo(rules, Random(seed)).search(subject.position, subject.depth)
    yield Trial("mcts", describe(Subject(rules, subject.position, subject.depth, 0), settings, result))
