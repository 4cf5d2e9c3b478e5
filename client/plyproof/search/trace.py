"""Watching a real search, and recording the top of the tree that it visits."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic

from plyproof.errors import InputError
from plyproof.games.base import M, Outcome, P, Rules
from plyproof.search.base import Result
from plyproof.search.settings import Settings
from plyproof.search.table import Entry

# A level with more visits than this could never be drawn, so it is not kept.
_MAX_LEVEL_SIZE = 20_000


@dataclass(slots=True)
class Visit(Generic[P, M]):
    """One call of `Searcher.visit`. The window and the answer are from the side to move."""

    position: P
    depth: int
    alpha: int
    beta: int
    answer: Entry[M] = (0, (), 0, 0)
    nodes: int = 0
    from_table: bool = True
    """Until the search asks the rules about this position."""
    children: list[tuple[M, "Visit[P, M]"]] = field(default_factory=list)
    """In the order searched. NegaScout may visit a move twice."""
    last_played: M = field(init=False)


@dataclass(frozen=True)
class Trace(Generic[P, M]):
    root: Visit[P, M]
    levels: int
    """Visits have their children only above this level."""
    result: Result[M]


def trace(
    rules: Rules[P, M],
    position: P,
    depth: int,
    extension: int,
    settings: Settings,
    is_leaf: Callable[[P], bool] | None = None,
) -> Trace[P, M]:
    """Searches, and records the visits. `is_leaf` is for `Searcher.stop_at`."""
    if settings.algorithm in ("pvsplit", "mcts"):
        raise InputError(f"Only minimax, alphabeta and negascout can be drawn, not {settings.algorithm}.")
    above_root: Visit[P, M] = Visit(position, depth, 0, 0)
    stack = [above_root]
    searcher = settings.searcher(_Watched(rules, stack))
    if is_leaf:
        searcher.stop_at(is_leaf)
    search_node = searcher.visit
    sizes: Counter[int] = Counter()
    levels = depth + extension
    root = above_root

    def record(position: P, depth: int, alpha: int, beta: int) -> Entry[M]:
        nonlocal levels, root
        visit: Visit[P, M] = Visit(position, depth, alpha, beta)
        parent, level = stack[-1], len(stack) - 1
        if not level:
            root = visit
        elif level <= levels:
            parent.children.append((parent.last_played, visit))
            sizes[level] += 1
            if level > 1 and sizes[level] > _MAX_LEVEL_SIZE:
                levels = level - 1
        stack.append(visit)
        before = searcher.nodes
        visit.answer = search_node(position, depth, alpha, beta)
        visit.nodes = searcher.nodes - before
        stack.pop()
        return visit.answer

    searcher.visit = record  # type: ignore[method-assign]
    result = searcher.search(position, depth, extension)
    return Trace(root, levels, result)


class _Watched(Rules[P, M]):
    """Rules that note, on the visit in progress, what the search asks of them."""

    def __init__(self, rules: Rules[P, M], stack: list[Visit[P, M]]) -> None:
        self._rules = rules
        self._stack = stack

    def outcome(self, position: P) -> Outcome:
        self._stack[-1].from_table = False
        return self._rules.outcome(position)

    def play(self, position: P, move: M) -> P:
        self._stack[-1].last_played = move
        return self._rules.play(position, move)

    def moves(self, position: P) -> Sequence[M]:
        return self._rules.moves(position)

    def ordered_moves(self, position: P) -> Sequence[M]:
        return self._rules.ordered_moves(position)

    def noisy_moves(self, position: P) -> Sequence[M]:
        return self._rules.noisy_moves(position)

    def is_noisy(self, position: P, move: M) -> bool:
        return self._rules.is_noisy(position, move)

    def evaluate(self, position: P) -> int:
        return self._rules.evaluate(position)

    def key(self, position: P, reach: int) -> Hashable:
        return self._rules.key(position, reach)
