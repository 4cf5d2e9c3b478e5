"""Wraps the compiled kernel as the Engine of `chess` and of `chess-nn`.

The kernel searches the scores as they are before `coarsened`. That step keeps their order, so taking it at
the root gives the same value as taking it at every leaf. The finer scores still rank the optimal moves.
"""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from random import Random

import chess

from plyproof.engines.base import Engine
from plyproof.engines.chess.node import MAX_DEPTH, MAX_EXTENSION
from plyproof.engines.chess.threads import POLL_SECONDS, SearchThreads
from plyproof.errors import InputError, InvalidPosition
from plyproof.games.base import Game
from plyproof.games.chess.evaluation import FLIP
from plyproof.games.chess.network import coarsened
from plyproof.games.chess.packing import pack_move, position_fault
from plyproof.search.base import INFINITY, Result, cores
from plyproof.search.deepening import check_time

DEFAULT_TABLE_BYTES = 128 << 20
_MOST_THREADS = 4
_FLIP_MOVE = FLIP | FLIP << 6


class ChessEngine(Engine[chess.Board, chess.Move]):
    """Values never depend on `threads` or `table_bytes`. Which tied move `search` names may.

    By default there is a thread for each processor, up to four. Any number of threads may call one engine:
    they take turns, and each has its own time limit. Separate engines search at the same time.
    """

    uses_network = False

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
        threads = threads or min(cores(), _MOST_THREADS)
        self._threads = SearchThreads(threads, table_bytes, neural=self.uses_network)
        self._lock = threading.Lock()

    def search(self, position: chess.Board, depth: int, extension: int = 0) -> Result[chess.Move]:
        with self._turn():
            found = self._search(position, depth, extension)
        return replace(found, score=self._as_value(found.score))

    def value(self, position: chess.Board, depth: int, extension: int = 0) -> int:
        with self._turn():
            return self._as_value(self._value(position, depth, extension))

    def best_moves(
        self, position: chess.Board, depth: int, extension: int = 0
    ) -> tuple[int, list[chess.Move]]:
        with self._turn():
            found = self._search(position, depth, extension)
            value, least = self._as_value(found.score), found.score
            while self._as_value(least - 1) == value:
                least -= 1
            return value, list(self._reaching(position, self.game.moves(position), found, least))

    def _as_value(self, score: int) -> int:
        """From the kernel's score to the game's. It never changes their order."""
        return score

    def _reaching(
        self, position: chess.Board, moves: Iterable[chess.Move], found: Result[chess.Move], least: int
    ) -> Iterator[chess.Move]:
        """Those that score `least` or more, which a null window settles."""
        for move in moves:
            if move == found.move or self._bound(position, move, found.depth, least - 1, least) >= least:
                yield move

    def _bound(self, position: chess.Board, move: chess.Move, depth: int, alpha: int, beta: int) -> int:
        """A move's score at the root that was last searched. Outside the open window it is only a bound."""
        return self._threads.run(_pack(move, position.turn), depth, alpha, beta)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Have the threads alone: two callers on their stacks would corrupt memory, not only values."""
        while not self._lock.acquire(timeout=POLL_SECONDS):
            check_time()
        try:
            yield
        finally:
            self._lock.release()

    def _search(self, position: chess.Board, depth: int, extension: int) -> Result[chess.Move]:
        if depth < 1:
            raise InputError(f"A search for a move needs a depth of at least 1, not {depth}.")
        began, nodes = time.perf_counter(), self._threads.nodes
        score = self._value(position, depth, extension)
        line = tuple(
            _unpack(move, position.turn ^ bool(ply % 2)) for ply, move in enumerate(self._threads.line())
        )
        if not line:
            raise InputError("The game is over: there is no move to make.")
        return Result(line[0], score, depth, line, self._threads.nodes - nodes, time.perf_counter() - began)

    def _value(self, position: chess.Board, depth: int, extension: int) -> int:
        # The kernel checks no index, so it must never see a board or a depth that it has no room for.
        if not 0 <= extension <= MAX_EXTENSION:
            raise InputError(f"The kernel's extension is from 0 to {MAX_EXTENSION}, not {extension}.")
        if not -extension <= depth <= MAX_DEPTH:
            raise InputError(f"The kernel's depth here is from {-extension} to {MAX_DEPTH}, not {depth}.")
        if fault := "it is set up for Chess960" if position.chess960 else position_fault(position):
            raise InvalidPosition(f"The position {position.fen()!r} cannot be searched: {fault}.")
        self._threads.prepare(position, depth, extension)
        # The shallower searches only find moves to try first. Those that end on the same side's move
        # suggest the best ones, and the others cost more than they save.
        for step in range(2 - depth % 2, depth, 2):
            self._threads.run(0, step, -INFINITY, INFINITY)
        return self._threads.run(0, depth, -INFINITY, INFINITY)


def _pack(move: chess.Move, mover: chess.Color) -> int:
    return pack_move(move) ^ (0 if mover == chess.WHITE else _FLIP_MOVE)


def _unpack(move: int, mover: chess.Color) -> chess.Move:
    move ^= 0 if mover == chess.WHITE else _FLIP_MOVE
    return chess.Move(move & 63, move >> 6 & 63, move >> 12 or None)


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
