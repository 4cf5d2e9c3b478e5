"""Rules that put chosen moves first in one position."""

from collections.abc import Hashable, Sequence

from plyproof.games.base import M, Outcome, P, Rules


class Reordered(Rules[P, M]):
    def __init__(self, rules: Rules[P, M], position: P, first: Sequence[M]) -> None:
        self._rules, self._position, self._first = rules, position, first

    def moves(self, position: P) -> Sequence[M]:
        return self._reorder(position, self._rules.moves(position))

    def ordered_moves(self, position: P) -> Sequence[M]:
        return self._reorder(position, self._rules.ordered_moves(position))

    def noisy_moves(self, position: P) -> Sequence[M]:
        return self._rules.noisy_moves(position)

    def outcome(self, position: P) -> Outcome:
        return self._rules.outcome(position)

    def play(self, position: P, move: M) -> P:
        return self._rules.play(position, move)

    def evaluate(self, position: P) -> int:
        return self._rules.evaluate(position)

    def is_noisy(self, position: P, move: M) -> bool:
        return self._rules.is_noisy(position, move)

    def key(self, position: P, reach: int) -> Hashable:
        return self._rules.key(position, reach)

    def _reorder(self, position: P, moves: Sequence[M]) -> Sequence[M]:
        return list(dict.fromkeys([*self._first, *moves])) if position is self._position else moves
