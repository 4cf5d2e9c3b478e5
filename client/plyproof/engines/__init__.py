"""The fastest exact search for each game."""

from plyproof.engines.base import Engine
from plyproof.engines.choice import choose
from plyproof.engines.registry import engine_for

__all__ = ["Engine", "choose", "engine_for"]
