"""Defines what every search algorithm shares: its interface, and its result."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Generic

from plyproof.errors import InputError
from plyproof.games.base import M, P, Rules
from plyproof.search.deepening import check_time
from plyproof.search.table import Entry


@dataclass(slots=True)
class Result(Generic[M]):
    move: M
    score: int
    depth: int
    line: tuple[M, ...]
    """The principal line, starting with `move`."""
    nodes: int
    seconds: float
    exact: bool = True


INFINITY = 1 << 20
"""Beyond every score."""

NODES_PER_LOOK = 256


def cores() -> int:
    """Returns how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Searcher(ABC, Generic[P, M]):
    """An exact search over anyone's rules. It serves one thread at a time."""

    def __init__(self, rules: Rules[P, M]) -> None:
        self.rules = rules
        self.nodes = 0
        """Positions visited so far: roots, leaves and table hits included."""
        self.next_look = 0
        """The node count at which `visit` next calls `check_clock`."""
        self.extension = 0

    def search(self, position: P, depth: int, extension: int = 0) -> Result[M]:
        """An optimal move of an unfinished position, at a depth of at least 1."""
        if extension != self.extension:
            self.set_extension(extension)
        if depth < 1:
            raise InputError(f"A search for a move needs a depth of at least 1, not {depth}.")
        began, nodes = perf_counter(), self.nodes
        score, line, _, _ = self.visit(position, depth, -INFINITY, INFINITY)
        if not line:
            raise InputError("The game is over: there is no move to make.")
        return Result(line[0], score, depth, line, self.nodes - nodes, perf_counter() - began)

    def value(
        self, position: P, depth: int, extension: int = 0, alpha: int = -INFINITY, beta: int = INFINITY
    ) -> int:
        """The value of any position, at any depth down to `-extension`.

        A value outside the open window (alpha, beta) may come back as a bound on the same side of it.
        """
        if extension != self.extension:
            self.set_extension(extension)
        if depth < -extension:
            raise InputError(f"With an extension of {extension}, no search has depth {depth}.")
        return self.visit(position, depth, alpha, beta)[0]

    @abstractmethod
    def visit(self, position: P, depth: int, alpha: int, beta: int) -> Entry[M]:
        """Search one node. The recursion goes through here, so a subclass can watch or share out the work."""

    def stop_at(self, is_leaf: Callable[[P], bool]) -> None:
        """Score these positions by `evaluate` at whatever depth they are met, as a textbook's leaves are."""
        visit = self.visit

        def stopping(position: P, depth: int, alpha: int, beta: int) -> Entry[M]:
            return visit(position, -self.extension if is_leaf(position) else depth, alpha, beta)

        self.visit = stopping  # type: ignore[method-assign]

    def set_extension(self, extension: int) -> None:
        if extension < 0:
            raise InputError(f"An extension is at least 0, not {extension}.")
        self.extension = extension

    def check_clock(self) -> None:
        self.next_look = self.nodes + NODES_PER_LOOK
        check_time()

    def close(self) -> None:
        """Stop any worker processes. A later search starts them again."""
