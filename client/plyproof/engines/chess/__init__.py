"""The chess kernel: an exact bitboard search, compiled by numba. Importing any module here imports numba."""

import logging
from functools import cache
from typing import Any

from plyproof.engines.base import Engine
from plyproof.games import AnyGame
from plyproof.games.chess.game import NeuralChess


def create_engine(
    game: AnyGame, table_bytes: int | None, *, threads: int | None = None
) -> Engine[Any, Any] | None:
    """None where the kernel cannot be compiled."""
    if not _can_compile():
        return None
    from plyproof.engines.chess.engine import DEFAULT_TABLE_BYTES, ChessEngine, NeuralEngine

    return (NeuralEngine if isinstance(game, NeuralChess) else ChessEngine)(
        game, threads=threads, table_bytes=DEFAULT_TABLE_BYTES if table_bytes is None else table_bytes
    )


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
