"""Which engine serves which game."""

import logging
from functools import cache
from typing import Any

from plyproof.engines.base import Engine
from plyproof.engines.generic import GenericEngine
from plyproof.games.base import AnyGame, Game, M, P
from plyproof.search.alphabeta import NegaScout


def engine_for(game: Game[P, M], table_bytes: int | None = None) -> Engine[P, M]:
    """A new engine, the fastest exact one that there is for `game`. Each has its own default table size."""
    if game.name == "chess":
        from plyproof.games.chess import Chess

        # The kernel has the rules and the evaluation compiled in, and a subclass may have changed them.
        if type(game) is Chess and _can_compile():
            return _chess_engine(game, table_bytes)
    return GenericEngine(game, None if table_bytes is None else NegaScout(game, table_bytes=table_bytes))


def _chess_engine(game: AnyGame, table_bytes: int | None) -> Engine[Any, Any]:
    from plyproof.engines.chess.engine import ChessEngine

    return ChessEngine(game) if table_bytes is None else ChessEngine(game, table_bytes=table_bytes)


@cache
def _can_compile() -> bool:
    try:
        import numba
    except ImportError as error:
        cause = f"numba cannot be imported ({error})"
    else:
        if not vars(numba.config).get("DISABLE_JIT"):
            return True
        cause = "NUMBA_DISABLE_JIT is set"
    logging.getLogger(__name__).warning(
        "Chess will use the generic search, which gives the same values but is much slower: %s.", cause
    )
    return False
