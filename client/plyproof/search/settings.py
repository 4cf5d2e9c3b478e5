"""Choosing an algorithm and its options by name."""

from dataclasses import dataclass
from random import Random

from plyproof.errors import InputError
from plyproof.games.base import M, P, Rules
from plyproof.search import algorithm_name
from plyproof.search.alphabeta import AlphaBeta, Minimax, NegaScout
from plyproof.search.base import Searcher
from plyproof.search.mcts import DEFAULT_PLAYOUTS, MAX_PLAYOUTS, MonteCarlo
from plyproof.search.table import DEFAULT_TABLE_BYTES, MEGABYTE

MAX_TABLE_MB = 16_384
MAX_WORKERS = 61  # The most that Windows can wait for.


@dataclass(frozen=True)
class Settings:
    """How to search. None leaves a choice to the algorithm, and no algorithm means the fastest exact one."""

    algorithm: str | None = None
    ordering: bool = True
    table_mb: int | None = None
    """The table's memory limit. Zero switches it off."""
    workers: int | None = None
    playouts: int | None = None

    def __post_init__(self) -> None:
        if self.algorithm is not None:
            object.__setattr__(self, "algorithm", algorithm_name(self.algorithm))
        for what, number, least, most in (
            ("table's size in megabytes", self.table_mb, 0, MAX_TABLE_MB),
            ("number of workers", self.workers, 1, MAX_WORKERS),
            ("number of playouts", self.playouts, 1, MAX_PLAYOUTS),
        ):
            if number is not None and not least <= number <= most:
                raise InputError(f"The {what} must be from {least} to {most:,}, not {number}.")
        if self.workers is not None and self.algorithm != "pvsplit":
            raise InputError("Only the pvsplit algorithm has workers.")
        if self.playouts is not None and self.exact:
            raise InputError("Only the mcts algorithm has playouts.")

    @property
    def exact(self) -> bool:
        return self.algorithm != "mcts"

    @property
    def takes_any_engine(self) -> bool:
        """Whether nothing is asked for but perhaps a table's size, so that a game's own engine will do."""
        return self.algorithm is None and self.ordering and self.table_mb != 0

    @property
    def table_bytes(self) -> int | None:
        return None if self.table_mb is None else self.table_mb * MEGABYTE

    def check_budget(self, seconds: float | None) -> None:
        if seconds is not None and self.playouts is not None:
            raise InputError("Give MCTS a time or a number of playouts, not both.")

    def searcher(self, rules: Rules[P, M]) -> Searcher[P, M]:
        """A new exact search of `rules`."""
        table_bytes = DEFAULT_TABLE_BYTES if self.table_bytes is None else self.table_bytes
        match self.algorithm:
            case "minimax":
                return Minimax(rules)
            case "alphabeta":
                return AlphaBeta(rules, ordering=self.ordering, table_bytes=table_bytes)
            case "negascout" | None:
                return NegaScout(rules, ordering=self.ordering, table_bytes=table_bytes)
            case "pvsplit":
                # Loading multiprocessing would slow the start of every other search.
                from plyproof.search.pvsplit import PVSplit

                return PVSplit(rules, ordering=self.ordering, table_bytes=table_bytes, workers=self.workers)
        raise InputError("MCTS is inexact, and this needs an exact algorithm.")

    def monte_carlo(self, rules: Rules[P, M], rng: Random) -> MonteCarlo[P, M]:
        return MonteCarlo(rules, rng, self.playouts or DEFAULT_PLAYOUTS)
