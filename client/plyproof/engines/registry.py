"""Which engine serves which game."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from plyproof.engines.base import Engine
from plyproof.engines.generic import GenericEngine
from plyproof.games.base import AnyGame, Game, M, P

_Maker = Callable[[AnyGame], Engine[Any, Any]]


def engine_for(game: Game[P, M]) -> Engine[P, M]:
    """A new engine, the fastest exact one that there is for `game`."""
    if game.name == "chess":
        from plyproof.games.chess import Chess

        # The kernel has the rules and the evaluation compiled in, and a subclass may have changed them.
        if type(game) is Chess:
            return _chess_engine()(game)
    return GenericEngine(game)


@cache
def _chess_engine() -> _Maker:
    try:
        import numba
    except ImportError as error:
        return _slower(f"numba cannot be imported ({error})")
    if vars(numba.config).get("DISABLE_JIT"):
        return _slower("NUMBA_DISABLE_JIT is set")

    from plyproof.engines.chess.engine import ChessEngine

    return ChessEngine


def _slower(cause: str) -> _Maker:
    logging.getLogger(__name__).warning(
        "Chess will use the generic search, which gives the same values but is much slower: %s.", cause
    )
    return GenericEngine
