"""The minimax family, over the Rules protocol. `Settings` builds any of them by name."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plyproof.search.alphabeta import AlphaBeta, Minimax, NegaScout
    from plyproof.search.base import Result, Searcher
    from plyproof.search.deepening import OutOfTime, time_limit
    from plyproof.search.mcts import MonteCarlo
    from plyproof.search.pvsplit import PVSplit
    from plyproof.search.reference import value
    from plyproof.search.settings import Settings

__all__ = [
    "AlphaBeta",
    "Minimax",
    "MonteCarlo",
    "NegaScout",
    "OutOfTime",
    "PVSplit",
    "Result",
    "Searcher",
    "Settings",
    "time_limit",
    "value",
]

_MODULES = {
    "AlphaBeta": "alphabeta",
    "Minimax": "alphabeta",
    "MonteCarlo": "mcts",
    "NegaScout": "alphabeta",
    "OutOfTime": "deepening",
    "PVSplit": "pvsplit",
    "Result": "base",
    "Searcher": "base",
    "Settings": "settings",
    "time_limit": "deepening",
    "value": "reference",
}


def __getattr__(name: str) -> object:
    """Import each name on first use, so that `--help` can read `names` without loading a search or a game."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
