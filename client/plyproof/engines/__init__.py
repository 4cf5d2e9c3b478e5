"""The fastest exact search for each game."""

from plyproof.engines.base import Engine
from plyproof.engines.choice import choose, engine_for
from plyproof.engines.movers import Mover, engine_with, mover_for

__all__ = ["Engine", "Mover", "choose", "engine_for", "engine_with", "mover_for"]
