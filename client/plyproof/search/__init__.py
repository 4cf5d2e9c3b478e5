"""The minimax family, over the Rules protocol. `Settings` builds any of them by name."""

from importlib import import_module
from typing import TYPE_CHECKING

from plyproof.errors import InputError, quote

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


EXACT_ALGORITHMS = ("minimax", "alphabeta", "negascout", "pvsplit")
ALGORITHMS = (*EXACT_ALGORITHMS, "mcts")


def algorithm_name(text: str) -> str:
    """One of ALGORITHMS, however it is capitalised or hyphenated."""
    name = text.strip().lower().replace("-", "").replace("_", "")
    if name not in ALGORITHMS:
        raise InputError(f"There is no algorithm {quote(text)}. The algorithms are {', '.join(ALGORITHMS)}.")
    return name


def __getattr__(name: str) -> object:
    """Imports each name on first use, so that `--help` can list ALGORITHMS without loading a search."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
