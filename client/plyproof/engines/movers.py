"""Engines and move pickers by the name of their algorithm."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Generic

from plyproof.engines.base import Engine
from plyproof.engines.choice import choose, engine_for
from plyproof.engines.generic import GenericEngine
from plyproof.games.base import Game, M, P
from plyproof.search.deepening import deepen
from plyproof.search.settings import Settings

Mover = Callable[[P, int, int, Mapping[int, int]], tuple[M, int]]
"""From a position, a depth, an extension and `choose`'s `seen`, to a move and the score to claim for it."""


def engine_with(game: Game[P, M], settings: Settings) -> Engine[P, M]:
    """A new exact engine: `engine_for`'s, unless the settings name an algorithm or switch something off."""
    if settings.takes_any_engine:
        return engine_for(game, settings.table_bytes)
    return GenericEngine(game, settings.searcher(game))


class MovePicker(Generic[P, M]):
    """How a bot or a side of a duel picks its moves, exactly or by MCTS."""

    def __init__(self, game: Game[P, M], settings: Settings) -> None:
        self._game, self._settings = game, settings
        self.engine = engine_with(game, settings) if settings.exact else engine_for(game)
        """An exact engine, even for MCTS, whose moves it can score."""

    def pick(
        self,
        position: P,
        depth: int,
        extension: int,
        rng: Random,
        seen: Mapping[int, int],
        seconds: float | None = None,
    ) -> M:
        """With `seconds`, the move of the deepest search or the most playouts that fit in them."""
        if not self._settings.exact:
            sampler = self._settings.monte_carlo(self._game, rng)
            move = sampler.search(position, depth, seconds).move
            if sampler.interrupted:
                raise KeyboardInterrupt
            return move

        def at_depth(depth: int) -> M:
            return choose(self.engine, position, depth, extension, rng, seen)[0]

        if seconds is None:
            return at_depth(depth)
        return deepen(self.engine, at_depth, depth, seconds, interruptible=False)

    def close(self) -> None:
        self.engine.close()


def mover_for(game: Game[P, M], algorithm: str | None, rng: Random) -> Mover[P, M]:
    """How a bot picks its claims. No algorithm means the fastest exact engine.

    With "mcts" the score is still the move's exact one, so a claim is false only if its move is suboptimal.
    """
    picker = MovePicker(game, Settings(algorithm))

    def claim(position: P, depth: int, extension: int, seen: Mapping[int, int]) -> tuple[M, int]:
        move = picker.pick(position, depth, extension, rng, seen)
        return move, picker.engine.score(position, move, depth, extension)

    return claim
