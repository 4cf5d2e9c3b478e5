"""Our search as an engine for other chess programs, over the Universal Chess Interface."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.metadata import version
from typing import TextIO

import chess

from plyproof.engines.chess import create_engine
from plyproof.engines.movers import engine_with
from plyproof.engines.uci_limits import read_go, read_uci_move
from plyproof.engines.uci_search import NO_MOVE, AnyChessEngine, Options, Search
from plyproof.errors import InputError, quote
from plyproof.games.chess.fen import parse_fen
from plyproof.search.settings import Settings
from plyproof.search.table import MEGABYTE

MAX_LINE = 100_000


def serve_uci(commands: TextIO, answers: TextIO) -> None:
    """Obey commands until `quit`. At the end of the input, a search that has a limit is finished first."""
    _Server(answers).serve(commands)


class _Server:
    """This thread only listens, so that `stop` and `isready` are always heard. Another owns the engine."""

    def __init__(self, answers: TextIO) -> None:
        self._answers, self._sending = answers, threading.Lock()
        self._options = Options()
        self._board: chess.Board | None = chess.Board()
        self._worker = ThreadPoolExecutor(1, "uci-search")
        self._searches: list[tuple[Search, Future[None]]] = []
        self._engine: tuple[object, AnyChessEngine] | None = None
        self._commands: dict[str, Callable[[list[str]], object]] = {
            "uci": self._identify,
            "isready": self._get_ready,
            "setoption": self._set_option,
            "position": self._set_position,
            "go": self._go,
            "stop": lambda _: self._each(Search.stop),
            "ponderhit": lambda _: self._each(Search.ponderhit),
            # The table holds only exact values, so an earlier game's entries do no harm.
            "ucinewgame": lambda _: None,
            "debug": lambda _: None,
            "register": lambda _: None,
        }

    def serve(self, commands: TextIO) -> None:
        try:
            while line := commands.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE:
                    raise InputError(f"A UCI command is at most {MAX_LINE:,} characters.")
                if not self._obey(line.replace("\ufeff", "").split()):
                    return
            self._end_open_searches()
            for _, answered in self._searches:
                answered.result()
        finally:
            for search, _ in self._searches:
                search.stop()
            self._worker.shutdown()

    def _obey(self, words: list[str]) -> bool:
        """False for `quit`. As the protocol asks, unknown words before a command are skipped."""
        for index, word in enumerate(words):
            if word == "quit":
                return False
            if word in self._commands:
                try:
                    self._commands[word](words[index + 1 :])
                except InputError as error:
                    self._tell(str(error))
                return True
        if words:
            self._tell(f"There is no command {quote(words[0])}.")
        return True

    def _send(self, line: str) -> None:
        with self._sending:
            print(line, file=self._answers, flush=True)

    def _tell(self, text: str) -> None:
        self._send(f"info string {text}")

    def _identify(self, _: list[str]) -> None:
        names = [f"id name plyproof {version('plyproof')}", "id author the plyproof authors"]
        self._send("\n".join([*names, *Options().declarations(), "uciok"]))

    def _get_ready(self, _: list[str]) -> None:
        if not self._running():
            self._worker.submit(self._engine_for, self._options).result()
        self._send("readyok")

    def _set_option(self, words: list[str]) -> None:
        if words[:1] != ["name"]:
            raise InputError("An option is set as in: setoption name Hash value 64")
        name, _, value = " ".join(words[1:]).partition(" value ")
        self._options = self._options.changed(name, value)

    def _set_position(self, words: list[str]) -> None:
        # After a bad position, a move for the one before it would be worse than none.
        self._board = None
        setup, _, moves = " ".join(words).partition("moves")
        board = parse_fen(setup.removeprefix("fen"))
        for text in moves.split():
            passes = text == "0000" and not board.is_check()
            board.push(chess.Move.null() if passes else read_uci_move(board, text))
        self._board = board

    def _go(self, words: list[str]) -> None:
        self._end_open_searches()
        if self._board is None:
            self._tell("There is no position to search.")
            self._worker.submit(self._send, NO_MOVE)
            return
        go = read_go(words, self._board)
        for fault in go.faults:
            self._tell(fault)
        search = Search(self._board, go, self._options, self._send)
        self._searches.append((search, self._worker.submit(self._run, search)))

    def _run(self, search: Search) -> None:
        try:
            search.run(self._engine_for(search.options))
        except Exception:
            # The other program must not wait for ever. The error itself comes out of `_running`.
            self._send(NO_MOVE)
            raise

    def _running(self) -> list[Search]:
        for pair in [pair for pair in self._searches if pair[1].done()]:
            self._searches.remove(pair)
            pair[1].result()
        return [search for search, _ in self._searches]

    def _each(self, action: Callable[[Search], None]) -> None:
        for search in self._running():
            action(search)

    def _end_open_searches(self) -> None:
        self._each(lambda search: search.stop() if search.open_ended else None)

    def _engine_for(self, options: Options) -> AnyChessEngine:
        key = (options.game, options.threads, options.hash)
        if self._engine is None or self._engine[0] != key:
            self._engine = None
            self._engine = key, self._new_engine(options, options.hash)
        return self._engine[1]

    def _new_engine(self, options: Options, megabytes: int) -> AnyChessEngine:
        try:
            kernel = create_engine(options.game, megabytes * MEGABYTE, threads=options.threads)
        except MemoryError:
            if megabytes == 1:
                raise
            self._tell(f"There is no memory for a Hash of {megabytes}, so it is halved.")
            return self._new_engine(options, megabytes // 2)
        return kernel or engine_with(options.game, Settings("negascout", table_mb=megabytes))
