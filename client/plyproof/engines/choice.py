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
    game = engine.game
    score, moves = engine.best_moves(position, depth, extension)
    if score > 0 and seen:
        repeats = {move: seen.get(game.repetition_key(game.play(position, move)), 0) for move in moves}
        fewest = min(repeats.values())
        moves = [move for move in moves if repeats[move] == fewest]
    return rng.choice(moves), score
