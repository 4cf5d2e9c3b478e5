"""The engine for any game."""

from plyproof.engines.base import Engine
from plyproof.games.base import Game, M, P
from plyproof.search.alphabeta import NegaScout
from plyproof.search.base import Result, Searcher


class GenericEngine(Engine[P, M]):
    """One of the exact algorithms over a game's Python rules: NegaScout, unless given another."""

    def __init__(self, game: Game[P, M], searcher: Searcher[P, M] | None = None) -> None:
        super().__init__(game)
        self.searcher = searcher or NegaScout(game)

    def search(self, position: P, depth: int, extension: int = 0) -> Result[M]:
        self.searcher.deadline = self.deadline
        spare = self._spare_depth(position, depth)
        result = self.searcher.search(position, depth - spare, extension)
        if spare:
            result.score, result.depth = _rescale(result.score, spare), depth
        return result

    def value(self, position: P, depth: int, extension: int = 0) -> int:
        self.searcher.deadline = self.deadline
        spare = self._spare_depth(position, depth)
        return _rescale(self.searcher.value(position, depth - spare, extension), spare)

    def best_moves(self, position: P, depth: int, extension: int = 0) -> tuple[int, list[M]]:
        game, searcher = self.game, self.searcher
        searcher.deadline = self.deadline
        spare = self._spare_depth(position, depth)
        depth -= spare
        found = searcher.search(position, depth, extension)
        best = found.score

        def ties(move: M) -> bool:
            # No move scores more than the best, so a null window settles whether this one scores as much.
            return searcher.value(game.play(position, move), depth - 1, extension, -best, 1 - best) <= -best

        moves = [move for move in game.moves(position) if move == found.move or ties(move)]
        return _rescale(best, spare), moves

    def close(self) -> None:
        self.searcher.close()

    def _spare_depth(self, position: P, depth: int) -> int:
        """The depth beyond the game's last possible ply.

        Leaving it out changes only the size of wins and losses, and lets searches of successive positions
        meet each other's table entries.
        """
        left = self.game.plies_left(position)
        return depth - left if left and depth > left else 0


def _rescale(score: int, spare: int) -> int:
    """With depth to spare every line ends the game, so any score but zero is a win or a loss."""
    return score + spare if score > 0 else score - spare if score else 0
