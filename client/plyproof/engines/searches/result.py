"""What is known of one position, and the search that adds to it. Positions and moves are their words."""

from typing import NamedTuple

from plyproof.engines import Engine
from plyproof.games.base import M, P


class Searched(NamedTuple):
    """One position, at one depth and extension."""

    value: int
    best: list[int]
    """Every optimal move, in the order of `game.moves`. So no table or thread decides which is named."""
    scores: dict[int, int]
    """Of the other moves that have been asked about."""

    def score(self, move: int) -> int | None:
        return self.value if move in self.best else self.scores.get(move)


def search_move(
    engine: Engine[P, M], position: P, move: M, depth: int, extension: int, known: Searched | None
) -> Searched:
    """`known`, with whatever it lacks to judge a move."""
    pack = engine.game.pack_move
    if known is None:
        value, best = engine.best_moves(position, depth, extension)
        known = Searched(value, list(map(pack, best)), {})
    if known.score(pack(move)) is not None:
        return known
    return known._replace(scores=known.scores | {pack(move): engine.score(position, move, depth, extension)})
