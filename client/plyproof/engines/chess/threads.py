"""Running the kernel on one thread or several, in such a way that it can always be stopped."""

import threading

import chess
import numpy as np
from numpy.typing import NDArray

from plyproof.engines.chess import build
from plyproof.engines.chess.network import lay_out
from plyproof.engines.chess.node import MAX_PLIES, NODE, describe
from plyproof.engines.chess.table import Table
from plyproof.engines.chess.vectors import VECTOR_BYTES
from plyproof.engines.chess.worker import WORKER
from plyproof.games.chess.network import UNITS
from plyproof.search.deepening import check_time

_SOLO_NODES = 100_000
"""What the caller's own thread searches, deaf to Ctrl-C, before it hands over: some 10 ms."""

_UNLIMITED = 1 << 62
POLL_SECONDS = 0.02
"""How often a waiting caller looks at its deadline."""


class SearchThreads:
    """Threads that share a table. All search the same tree, and the first to finish has the exact answer."""

    def __init__(self, threads: int, table_bytes: int, *, neural: bool = False) -> None:
        self._kernel = build.load()
        self._table = Table(table_bytes)
        self._workers = np.zeros(threads, WORKER)
        self._workers["table"] = self._table.address
        self._stacks = np.zeros((threads, MAX_PLIES + 1), NODE)
        places = np.arange(self._stacks.size).reshape(threads, -1)
        nodes = self._stacks.ctypes.data + NODE.itemsize * places
        self._stacks["next"] = nodes + NODE.itemsize
        if neural:
            self._weights = _aligned(lay_out())
            self._sums = _aligned(np.zeros((*self._stacks.shape, 2 * UNITS), np.int16))
            self._workers["weights"] = self._weights.ctypes.data
            self._stacks["sums"] = self._sums.ctypes.data + 2 * VECTOR_BYTES * places
        self._addresses = [
            (self._workers.ctypes.data + WORKER.itemsize * index, int(nodes[index, 0]))
            for index in range(threads)
        ]
        self._limits, self._nodes = self._workers["limit"], self._workers["nodes"]
        self._finisher = 0

    @property
    def nodes(self) -> int:
        """Positions visited so far, by all threads."""
        return int(self._nodes.sum())

    def prepare(self, board: chess.Board, depth: int, extension: int) -> None:
        """Set the root for the calls to `run` that follow, of which none will be deeper than `depth`."""
        fields = describe(board)
        self._stacks.view(np.int64)[:, : len(fields)] = fields
        self._table.grow(6 ** max(depth, 0) // 6)
        self._workers["buckets"] = self._table.used
        self._workers["extension"] = extension
        self._workers["age"] += 1

    def run(self, move: int, depth: int, alpha: int, beta: int) -> int:
        """A move's score, or with zero the root's value. Outside the open window it is only a bound."""
        check_time()
        self._finisher = 0
        self._limits[0] = self._nodes[0] + _SOLO_NODES
        score = self._kernel(*self._addresses[0], move, depth, alpha, beta)
        # Starting again costs little, since the table holds every subtree that was finished.
        return self._share((move, depth, alpha, beta)) if score == build.ABANDONED else score

    def line(self) -> list[int]:
        """The principal line of the last run, if that gave the root's exact value."""
        root = self._stacks[self._finisher, 0]
        return [int(move) for move in root["line"][: root["line_length"]]]

    def _share(self, task: tuple[int, int, int, int]) -> int:
        """Leave a task to the workers' threads, while this one listens for the deadline and Ctrl-C."""
        over = threading.Event()
        answers: list[tuple[int, int]] = []

        def work(index: int) -> None:
            if not over.is_set():
                answers.append((index, self._kernel(*self._addresses[index], *task)))
                over.set()

        # As daemons, they never hold up the exit of a program whose own daemon thread is searching.
        threads = [
            threading.Thread(target=work, args=(index,), name="chess-kernel", daemon=True)
            for index in range(len(self._addresses))
        ]
        self._limits[:] = _UNLIMITED
        try:
            for thread in threads:
                thread.start()
            while not over.wait(POLL_SECONDS):
                check_time()
        finally:
            self._limits[:] = 0
            over.set()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
        self._finisher, score = answers[0]
        return score


def _aligned(values: NDArray[np.int16]) -> NDArray[np.int16]:
    """A flat copy in which no vector straddles two cache lines."""
    memory = np.zeros(values.size + UNITS, np.int16)
    start = -memory.ctypes.data % VECTOR_BYTES // 2
    memory[start : start + values.size] = values.ravel()
    return memory[start : start + values.size]
