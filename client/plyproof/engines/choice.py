"""Choosing among tied best moves."""

from collections.abc import Mapping
from random import Random

from plyproof.engines.base import Engine
from plyproof.games.base import M, P


def choose(
    engine: Engine[P, M], position: P, depth: int, extension: int, rng: Random, seen: Mapping[int, int]
) -> tuple[M, int]:
    """A random optimal move and its score. A side that is ahead prefers positions seen least often.

    `seen` counts the match's positions so far by their repetition key.
    """
    return engine.choose(position, depth, extension, rng, seen)
