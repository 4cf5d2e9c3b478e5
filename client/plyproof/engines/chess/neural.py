"""The kernel as the Engine of `chess-nn`.

The kernel searches the scores as they are before `coarsened`. That step keeps their order, so it gives the
same
value at the root as at every leaf. Among the optimal moves, the finer scores still tell which is best.
"""

from collections.abc import Iterable, Mapping

import chess

from plyproof.engines.chess.engine import ChessEngine
from plyproof.games.chess.network import coarsened
from plyproof.search.base import INFINITY

PATIENCE = 20
"""The plies without a capture or a pawn move after which a side that leads prefers one."""


class NeuralEngine(ChessEngine):
    uses_network = True

    def preferred_moves(
        self, position: chess.Board, depth: int, extension: int, seen: Mapping[int, int]
    ) -> tuple[int, list[chess.Move]]:
        """The best by the finer scores. A side that leads gives up some of that in order to make progress."""

        def rank(move: chess.Move) -> tuple[bool, int]:
            stalls = position.halfmove_clock >= PATIENCE and not position.is_zeroing(move)
            return stalls, self._repeats(position, move, seen)

        with self._turn():
            found = self._search(position, depth, extension)
            score, best = coarsened(found.score), self._reaching(position, found, found.score)
            if score <= 0:
                return score, best
            ranks = {move: rank(move) for move in self.game.moves(position)}
            at_hand = min(ranks[move] for move in best)
            for better in sorted({it for it in ranks.values() if it < at_hand}):
                if move := self._best_of(position, (it for it in ranks if ranks[it] == better), depth, score):
                    return score, [move]
            return score, [move for move in best if ranks[move] == at_hand]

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
