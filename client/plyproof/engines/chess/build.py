"""Compiling the kernel once, and finding it again in numba's cache.

numba caches beside the source, or in the user's cache folder if the install is read-only, or under
NUMBA_CACHE_DIR. With nowhere to write, the kernel is compiled for each run.
"""

import hashlib
import pickle
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import event

from plyproof._util.redaction import unfiltered
from plyproof.engines.chess.native import ROUTINES
from plyproof.engines.chess.network import refresh
from plyproof.engines.chess.node import node_at
from plyproof.engines.chess.search import descend, visit
from plyproof.engines.chess.worker import halted, worker_at
from plyproof.games.base import WIN
from plyproof.games.chess import evaluation, network
from plyproof.games.chess.packing import CLOCK_LIMIT
from plyproof.search.base import INFINITY

Kernel = Callable[[int, int, int, int, int, int], int]
"""Takes the addresses of a Worker and a root Node, a move, a depth and a window, and releases the GIL.

Returns the move's score, or with no move the root's value, or ABANDONED.
"""

ABANDONED = 2 * INFINITY
_SIGNATURE = (numba.int64,) * 6
_lock = threading.Lock()


def load() -> Kernel:
    """The compiled kernel. If it has to be compiled, standard error shows the progress."""
    with _lock:
        return _load()


@cache
def _load() -> Kernel:
    with _Display() as display, cast(Any, event).install_listener("numba:compile", display):
        try:
            kernel = _entry(_fingerprint(), cached=True)
            try:
                kernel.compile(_SIGNATURE)
            except (OSError, EOFError, pickle.UnpicklingError):
                kernel.recompile()
                kernel.compile(_SIGNATURE)
        except (OSError, RuntimeError):
            kernel = _entry(0, cached=False)
            kernel.compile(_SIGNATURE)
    kernel.disable_compile()
    return cast(Kernel, kernel)


def _fingerprint() -> int:
    """A number that changes with anything that is compiled into the kernel."""
    digest = hashlib.sha256(repr((WIN, CLOCK_LIMIT, INFINITY)).encode())
    for path in (
        *sorted(Path(__file__).parent.glob("*.py")),
        Path(evaluation.__file__),
        Path(network.__file__),
    ):
        digest.update(path.read_bytes())
    return int.from_bytes(digest.digest()[:7])


def _entry(fingerprint: int, *, cached: bool) -> Any:
    def kernel(worker_address: int, root_address: int, move: int, depth: int, alpha: int, beta: int) -> int:
        # numba's cache notices changes to this file and to this closure, but not to the modules it calls.
        _ = fingerprint
        worker, root = worker_at(worker_address), node_at(root_address)
        if worker.weights:
            refresh(worker.weights, root)
        if move:
            score = -visit(worker, descend(worker, root, move), depth - 1, -beta, -alpha)
        else:
            score = visit(worker, root, depth, alpha, beta)
        return ABANDONED if halted(worker) else score

    return cast(Any, numba.njit)(nogil=True, cache=cached, no_cfunc_wrapper=True)(kernel)


class _Display(event.Listener):
    """A progress bar on a terminal, or else one line. Nothing shows unless compiling starts."""

    def __init__(self) -> None:
        self._progress: Any = None
        self._pending = set(ROUTINES)

    def __enter__(self) -> "_Display":
        return self

    def __exit__(self, *_: object) -> None:
        if self._progress and self._progress.live.is_started:
            self._progress.stop()

    def on_start(self, event: Any) -> None:
        if self._progress is not None:
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        text, console = "Compiling the chess kernel for this machine", Console(file=unfiltered(sys.stderr))
        self._progress = Progress(
            text, BarColumn(), TimeElapsedColumn(), console=console, transient=True, redirect_stdout=False
        )
        self._task = self._progress.add_task(text, total=len(self._pending) + 1)
        if console.is_interactive:
            self._progress.start()
        else:
            print(f"{text}...", file=sys.stderr, flush=True)

    def on_end(self, event: Any) -> None:
        if event.data["dispatcher"] in self._pending:
            self._pending.remove(event.data["dispatcher"])
            self._progress.advance(self._task)
