"""Picks the engine for a game, and a move among tied best ones."""

from collections.abc import Mapping
from inspect import signature
from pkgutil import resolve_name
from random import Random

from plyproof.engines.base import Engine
from plyproof.engines.generic import GenericEngine
from plyproof.games.base import Game, M, P
from plyproof.search.alphabeta import NegaScout


def engine_for(
    game: Game[P, M], table_bytes: int | None = None, *, threads: int | None = None
) -> Engine[P, M]:
    """A new engine, the fastest exact one that there is for `game`. Each has its own default table size.

    `threads` reaches only an engine whose factory has a parameter of that name.
    """
    # A game's own engine has the rules and the evaluation built in, and a subclass may have changed them.
    factory = vars(type(game)).get("engine_factory")
    own: Engine[P, M] | None = None
    if factory:
        create = resolve_name(factory)
        options = {"threads": threads} if threads and "threads" in signature(create).parameters else {}
        own = create(game, table_bytes, **options)
    return own or GenericEngine(
        game, None if table_bytes is None else NegaScout(game, table_bytes=table_bytes)
    )


def choose(
    engine: Engine[P, M], position: P, depth: int, extension: int, rng: Random, seen: Mapping[int, int]
) -> tuple[M, int]:
    """A random optimal move and its score. A side that is ahead prefers positions seen least often.

    `seen` counts the match's positions so far by their repetition key.
    """
    return engine.choose(position, depth, extension, rng, seen)
