"""Which engine serves which game."""

from plyproof.engines.base import Engine
from plyproof.engines.generic import GenericEngine
from plyproof.games.base import Game, M, P


def engine_for(game: Game[P, M]) -> Engine[P, M]:
    """A new engine, the fastest exact one that there is for `game`."""
    return GenericEngine(game)
