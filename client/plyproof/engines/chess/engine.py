"""The kernel as an Engine."""

import os
import time

import chess

from plyproof.engines.base import Engine
from plyproof.engines.chess.crew import Crew
from plyproof.engines.chess.node import MAX_DEPTH, MAX_EXTENSION
from plyproof.errors import InputError
from plyproof.games.base import Game
from plyproof.games.chess.evaluation import FLIP
from plyproof.games.chess.packing import pack_move
from plyproof.search.base import INFINITY
from plyproof.search.result import Result

DEFAULT_TABLE_BYTES = 128 << 20
_MOST_THREADS = 4
_FLIP_MOVE = FLIP | FLIP << 6


class ChessEngine(Engine[chess.Board, chess.Move]):
    """Values never depend on `threads` or `table_bytes`. Which tied move `search` names may.

    By default there is a thread for each processor, up to four.
    """

    def __init__(
        self,
        game: Game[chess.Board, chess.Move],
        *,
        threads: int | None = None,
        table_bytes: int = DEFAULT_TABLE_BYTES,
    ) -> None:
        super().__init__(game)
        if threads is not None and threads < 1:
            raise InputError(f"A search needs at least 1 thread, not {threads}.")
        self._crew = Crew(threads or min(os.cpu_count() or 1, _MOST_THREADS), table_bytes)

    def search(self, position: chess.Board, depth: int, extension: int = 0) -> Result[chess.Move]:
        if depth < 1:
            raise InputError(f"A search for a move needs a depth of at least 1, not {depth}.")
        began, nodes = time.perf_counter(), self._crew.nodes
        score = self.value(position, depth, extension)
        line = tuple(
            _unpack(move, position.turn ^ bool(ply % 2)) for ply, move in enumerate(self._crew.line())
        )
        if not line:
            raise InputError("The game is over: there is no move to make.")
        return Result(line[0], score, depth, line, self._crew.nodes - nodes, time.perf_counter() - began)

    def value(self, position: chess.Board, depth: int, extension: int = 0) -> int:
        if not 0 <= extension <= MAX_EXTENSION:
            raise InputError(f"The kernel's extension is from 0 to {MAX_EXTENSION}, not {extension}.")
        if not -extension <= depth <= MAX_DEPTH:
            raise InputError(f"The kernel's depth here is from {-extension} to {MAX_DEPTH}, not {depth}.")
        self._crew.prepare(position, depth, extension)
        # The shallower searches only fill the table with moves to try first.
        for step in range(1, depth):
            self._run(0, step, -INFINITY, INFINITY)
        return self._run(0, depth, -INFINITY, INFINITY)

    def best_moves(
        self, position: chess.Board, depth: int, extension: int = 0
    ) -> tuple[int, list[chess.Move]]:
        found = self.search(position, depth, extension)
        best = found.score

        def ties(move: chess.Move) -> bool:
            # No move scores more than the best, so a null window settles whether this one scores as much.
            return self._run(_pack(move, position.turn), depth, best - 1, best) >= best

        return best, [move for move in self.game.moves(position) if move == found.move or ties(move)]

    def _run(self, move: int, depth: int, alpha: int, beta: int) -> int:
        return self._crew.run(move, depth, alpha, beta, lambda: self.deadline)


def _pack(move: chess.Move, mover: chess.Color) -> int:
    return pack_move(move) ^ (0 if mover == chess.WHITE else _FLIP_MOVE)


def _unpack(move: int, mover: chess.Color) -> chess.Move:
    move ^= 0 if mover == chess.WHITE else _FLIP_MOVE
    return chess.Move(move & 63, move >> 6 & 63, move >> 12 or None)
