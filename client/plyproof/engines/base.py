"""What the roles ask of a search."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from random import Random
from typing import Generic, Self

from plyproof.games.base import Game, M, P
from plyproof.search.base import Result
from plyproof.search.deepening import deepen


class Engine(ABC, Generic[P, M]):
    """An exact search of one game. It keeps its table between calls, and serves one thread at a time.

    A search can be stopped in two ways, and the engine stays usable after both. It raises
    `plyproof.search.deepening.OutOfTime` soon after `time.monotonic()` passes `deadline`, and it lets
    KeyboardInterrupt through promptly, so native code must come up for air several times a second.
    """

    deadline: float = math.inf

    def __init__(self, game: Game[P, M]) -> None:
        self.game = game

    @abstractmethod
    def search(self, position: P, depth: int, extension: int = 0) -> Result[M]:
        """An optimal move of an unfinished position, at a depth of at least 1."""

    @abstractmethod
    def value(self, position: P, depth: int, extension: int = 0) -> int:
        """The value of any position, finished or not, at any depth down to `-extension`."""

    def score(self, position: P, move: M, depth: int, extension: int = 0) -> int:
        return -self.value(self.game.play(position, move), depth - 1, extension)

    def scores(self, position: P, depth: int, extension: int = 0) -> dict[M, int]:
        return {move: self.score(position, move, depth, extension) for move in self.game.moves(position)}

    def best_moves(self, position: P, depth: int, extension: int = 0) -> tuple[int, list[M]]:
        """The value, and every move that reaches it in the order of `game.moves`."""
        scores = self.scores(position, depth, extension)
        best = max(scores.values())
        return best, [move for move, score in scores.items() if score == best]

    def choose(
        self, position: P, depth: int, extension: int, rng: Random, seen: Mapping[int, int]
    ) -> tuple[M, int]:
        """See `choice.choose`."""
        score, moves = self.best_moves(position, depth, extension)
        if score > 0 and seen:
            repeats = {move: self._repeats(position, move, seen) for move in moves}
            moves = [move for move in moves if repeats[move] == min(repeats.values())]
        return rng.choice(moves), score

    def _repeats(self, position: P, move: M, seen: Mapping[int, int]) -> int:
        return seen.get(self.game.repetition_key(self.game.play(position, move)), 0)

    def deepen(self, position: P, max_depth: int, extension: int = 0, seconds: float = math.inf) -> Result[M]:
        """The deepest search that finishes before `seconds` pass or Ctrl-C comes: see its `depth`."""
        return deepen(self, lambda depth: self.search(position, depth, extension), max_depth, seconds)

    def close(self) -> None:
        """Stop any worker processes. A later search starts them again."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
