"""The engine for any game."""

import time

from plyproof.engines.base import Engine
from plyproof.games.base import M, P
from plyproof.search.reference import value
from plyproof.search.result import Result


class GenericEngine(Engine[P, M]):
    def search(self, position: P, depth: int, extension: int = 0) -> Result[M]:
        began = time.perf_counter()
        score, moves = self.best_moves(position, depth, extension)
        return Result(moves[0], score, depth, (moves[0],), 0, time.perf_counter() - began)

    def value(self, position: P, depth: int, extension: int = 0) -> int:
        return value(self.game, position, depth, extension)
