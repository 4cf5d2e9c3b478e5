"""A core of its own for a search in pure Python, which threads cannot give: they share one interpreter.

The child is this module, run as a program. `multiprocessing` would run the caller's main script again in it.
A request and an answer are each a line of JSON, and any new request abandons the one before.
"""

import json
import math
import os
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from plyproof.engines import Engine, engine_for
from plyproof.engines.generic import GenericEngine
from plyproof.engines.searches.identity import rules_id, same_game
from plyproof.games import AnyGame
from plyproof.games.base import M, P
from plyproof.search.base import Result
from plyproof.search.deepening import Cancelled, OutOfTime, cancelled_when, check_time
from plyproof.search.pvsplit import cores

PATIENCE = 1.0
"""Seconds of slow searches after which a process repays its start."""
SLOW = 0.005
"""Seconds under which a search costs little more than handing it over."""
_POLL_SECONDS = 0.02
_ALL_TABLES, _ONE_TABLE = 1 << 30, 128 << 20


def one_core_engine(game: AnyGame, *, in_process: bool = False) -> Engine[Any, Any]:
    """An engine to run beside one for each other core. With `in_process`, it never starts a process."""
    table_bytes = min(_ONE_TABLE, _ALL_TABLES // (cores() + 1))
    engine = engine_for(game, table_bytes, threads=1)
    if isinstance(engine, GenericEngine) and cores() > 1 and not in_process:
        return ProcessEngine(engine)
    return engine


class ProcessEngine(Engine[P, M]):
    """Moves `value` and `best_moves` to a process once they prove slow, and back if that process fails."""

    def __init__(self, local: Engine[P, M]) -> None:
        super().__init__(local.game)
        self._local, self._patience = local, PATIENCE
        self._child: _Child | None = None

    def search(self, position: P, depth: int, extension: int = 0) -> Result[M]:
        self._local.deadline = self.deadline
        return self._local.search(position, depth, extension)

    def value(self, position: P, depth: int, extension: int = 0) -> int:
        value: int = self._run("value", position, depth, extension)
        return value

    def best_moves(self, position: P, depth: int, extension: int = 0) -> tuple[int, list[M]]:
        value, best = self._run("best_moves", position, depth, extension)
        return value, [move for move in self.game.moves(position) if self.game.pack_move(move) in best]

    def close(self) -> None:
        if self._child:
            self._child.end()
            self._child = None

    def _run(self, method: str, position: P, depth: int, extension: int) -> Any:
        while True:
            if self._patience > 0:
                began = time.monotonic()
                self._local.deadline = min(self.deadline, began + self._patience)
                try:
                    return _answer(self._local, method, position, depth, extension)
                except OutOfTime:
                    check_time(self.deadline)
                finally:
                    if (seconds := time.monotonic() - began) > SLOW:
                        self._patience -= seconds
            try:
                self._child = self._child or _Child(self.game)
                request = [method, self.game.pack_position(position), depth, extension]
                return self._child.ask(request, self.deadline)
            except (OSError, EOFError):
                self.close()
                self._patience = math.inf


class _Child:
    def __init__(self, game: AnyGame) -> None:
        # In a session of its own it misses Ctrl-C, whose meaning is for the parent to decide.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, game.name, rules_id(game)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        assert process.stdin
        assert process.stdout
        self.pid, self._requests, self._number = process.pid, process.stdin, 0
        self._answers = _lines_of(process.stdout, lambda: None)
        self.end = weakref.finalize(self, _end, process)

    def ask(self, request: list[Any], deadline: float) -> Any:
        """Raises EOFError or OSError if the process has ended."""
        self._send(request)
        try:
            while True:
                check_time(deadline)
                with suppress(Empty):
                    line = self._answers.get(timeout=_POLL_SECONDS)
                    if not line.endswith(b"\n"):
                        raise EOFError
                    # What a plug-in prints is no answer, and nor is the end of an abandoned search.
                    _, mark, answer = line.rpartition(b"\0%d " % self._number)
                    if mark:
                        return json.loads(answer)
        except BaseException:
            with suppress(OSError):
                self._send(None)
            raise

    def _send(self, request: list[Any] | None) -> None:
        self._number += 1
        self._requests.write(json.dumps([self._number, request]).encode() + b"\n")


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    if process.stdin:
        process.stdin.close()


def _lines_of(stream: IO[bytes], at_end: Callable[[], None]) -> SimpleQueue[bytes]:
    """Read by a thread, so that the caller can wait with a timeout. An empty line marks the end."""
    lines: SimpleQueue[bytes] = SimpleQueue()

    def read() -> None:
        with suppress(OSError), stream:
            for line in stream:
                lines.put(line)
        lines.put(b"")
        at_end()

    threading.Thread(target=read, name="search-pipe", daemon=True).start()
    return lines


def _answer(engine: Engine[P, M], method: str, position: P, depth: int, extension: int) -> Any:
    if method == "value":
        return engine.value(position, depth, extension)
    value, best = engine.best_moves(position, depth, extension)
    return value, list(map(engine.game.pack_move, best))


def _serve(name: str, rules: str) -> None:
    # The pipe closes however the parent ends.
    requests = _lines_of(os.fdopen(os.dup(0), "rb"), lambda: os._exit(0))
    game = same_game(name, rules)
    engine = one_core_engine(game, in_process=True)
    while line := requests.get():
        number, request = json.loads(line)
        if request:
            method, word, depth, extension = request
            with suppress(Cancelled), cancelled_when(lambda: not requests.empty()):
                answer = _answer(engine, method, game.unpack_position(word), depth, extension)
                os.write(1, b"\0%d %s\n" % (number, json.dumps(answer).encode()))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
