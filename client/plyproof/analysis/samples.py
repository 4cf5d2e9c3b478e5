"""Positions of any game, to test it on."""

import random
from typing import Any

from plyproof.games import AnyGame, Outcome
from plyproof.games.base import MAX_PLIES


def every_position(game: AnyGame, most: int) -> list[Any] | None:
    """All that play can reach, the start first, or None if there are more than `most`."""
    found, seen = [game.start], {game.pack_position(game.start)}
    for position in found:
        for move in game.moves(position) if game.outcome(position) is Outcome.ONGOING else ():
            child = game.play(position, move)
            if (word := game.pack_position(child)) not in seen:
                seen.add(word)
                found.append(child)
        if len(found) > most:
            return None
    return found


def some_positions(game: AnyGame, count: int, rng: random.Random) -> list[Any]:
    """Up to `count` positions: the start, and then the end and four others of each random match."""
    found = {game.pack_position(game.start): game.start}
    # Random matches may keep to a few of a game's positions, so the number of matches is bounded.
    for _ in range(10 * count):
        if len(found) >= count:
            break
        line = [game.start]
        while len(line) <= MAX_PLIES and game.outcome(line[-1]) is Outcome.ONGOING:
            line.append(game.play(line[-1], rng.choice(game.moves(line[-1]))))
        for position in *rng.choices(line, k=4), line[-1]:
            found.setdefault(game.pack_position(position), position)
    return list(found.values())[:count]
