"""The kernel as the Engine of `chess-nn`.

The kernel searches the scores as they are before `coarsened`. That step keeps their order, so taking it at
the root gives the same value as taking it at every leaf. The finer scores still rank the optimal moves.
"""

from collections.abc import Iterable, Mapping
from random import Random

import chess

from plyproof.engines.chess.engine import ChessEngine
from plyproof.games.chess.network import coarsened
from plyproof.search.base import INFINITY

PATIENCE = 20
"""The plies without a capture or a pawn move after which a side that leads prefers one."""


class NeuralEngine(ChessEngine):
    uses_network = True

    def choose(
        self, position: chess.Board, depth: int, extension: int, rng: Random, seen: Mapping[int, int]
    ) -> tuple[chess.Move, int]:
        """The best by the finer scores. A side that leads gives up some of that in order to make progress."""

        def rank(move: chess.Move) -> tuple[bool, int]:
            stalls = position.halfmove_clock >= PATIENCE and not position.is_zeroing(move)
            return stalls, self._repeats(position, move, seen)

        moves = list(self.game.moves(position))
        rng.shuffle(moves)
        with self._turn():
            found = self._search(position, depth, extension)
            value, ranks = coarsened(found.score), {move: rank(move) for move in moves}
            if value > 0:
                for better in sorted({it for it in ranks.values() if it < ranks[found.move]}):
                    if move := self._best_of(
                        position, [it for it in moves if ranks[it] == better], depth, value
                    ):
                        return move, value
                moves = [move for move in moves if ranks[move] == ranks[found.move]]
            return next(self._reaching(position, moves, found, found.score)), value

    def _best_of(
        self, position: chess.Board, moves: Iterable[chess.Move], depth: int, least: int
    ) -> chess.Move | None:
        """None if none scores as much as `least`."""
        best = None
        for move in moves:
            if self._bound(position, move, depth, least - 1, least) >= least:
                best, least = move, self._bound(position, move, depth, least - 1, INFINITY) + 1
        return best

    def _as_value(self, score: int) -> int:
        return coarsened(score)
