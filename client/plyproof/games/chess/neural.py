"""The second version of chess: the same rules, scored by a network."""

import chess

from plyproof.games.base import ARTIFACTS, Limits
from plyproof.games.chess import network
from plyproof.games.chess.game import Chess


class NeuralChess(Chess):
    name = "chess-nn"
    version = 2
    limits = Limits(max_depth=12, max_extension=8, enforced_depth=0, enforced_extension=0)
    default_extension = 6
    artifact = ARTIFACTS / "NeuralChess.json"
    levels = Chess.levels
    engine_factory = Chess.engine_factory
    data_file = network.WEIGHTS_FILE

    def evaluate(self, position: chess.Board) -> int:
        return network.evaluate(position)
