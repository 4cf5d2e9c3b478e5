"""Engines and move pickers by the name of their algorithm."""

from collections.abc import Callable, Mapping
from random import Random

from plyproof.engines.base import Engine
from plyproof.engines.choice import choose
from plyproof.engines.generic import GenericEngine
from plyproof.engines.registry import engine_for
from plyproof.games.base import Game, M, P
from plyproof.search.settings import Settings

Mover = Callable[[P, int, int, Mapping[int, int]], tuple[M, int]]
"""From a position, a depth, an extension and `choose`'s `seen`, to a move and the score to claim for it."""


def engine_with(game: Game[P, M], settings: Settings) -> Engine[P, M]:
    """A new exact engine: `engine_for`'s, unless the settings name an algorithm or switch something off."""
    if settings.takes_any_engine:
        return engine_for(game, settings.table_bytes)
    return GenericEngine(game, settings.searcher(game))


def mover_for(game: Game[P, M], algorithm: str | None, rng: Random) -> Mover[P, M]:
    """How a bot picks its claims. No algorithm means the fastest exact engine.

    With "mcts" the score is still the move's exact one, so a claim is false only if its move is suboptimal.
    """
    settings = Settings(algorithm)
    engine = engine_with(game, settings) if settings.exact else engine_for(game)

    def optimal(position: P, depth: int, extension: int, seen: Mapping[int, int]) -> tuple[M, int]:
        return choose(engine, position, depth, extension, rng, seen)

    def sampled(position: P, depth: int, extension: int, seen: Mapping[int, int]) -> tuple[M, int]:
        move = settings.monte_carlo(game, rng).search(position, depth).move
        return move, engine.score(position, move, depth, extension)

    return optimal if settings.exact else sampled
