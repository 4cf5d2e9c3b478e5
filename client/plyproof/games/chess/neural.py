"""The second version of chess: the same rules, scored by a network."""

import chess

from plyproof.games.base import ARTIFACTS
from plyproof.games.chess import network
from plyproof.games.chess.game import Chess


class NeuralChess(Chess):
    name = "chess-nn"
    version = 2
    default_depth = 7
    default_extension = 6
    artifact = ARTIFACTS / "NeuralChess.json"
    engine_factory = Chess.engine_factory

    def evaluate(self, position: chess.Board) -> int:
        return network.evaluate(position)
