"""Runs one search for a UCI client, with the options that `plyproof uci` offers."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import chess

from plyproof.engines.base import Engine
from plyproof.engines.uci_limits import Go, read_number
from plyproof.errors import InputError, quote
from plyproof.games import AnyGame, Level, Outcome, get_game
from plyproof.games.chess.game import NeuralChess
from plyproof.games.chess.packing import CLOCK_LIMIT
from plyproof.games.chess.scores import before_move
from plyproof.search.base import Result
from plyproof.search.deepening import Cancelled, cancelled_when
from plyproof.search.settings import MAX_TABLE_MB

_BY_THE_CLOCK = Level("", NeuralChess.name, NeuralChess.limits.max_depth, NeuralChess.default_extension)
_LEVELS = (_BY_THE_CLOCK, *NeuralChess.levels)
_SPINS = {"Level": (0, len(_LEVELS) - 1), "Threads": (1, 64), "Hash": (1, MAX_TABLE_MB)}


@dataclass(frozen=True)
class Options:
    """What a search depends on. Each spin sets the field of its name."""

    level: int = 0
    threads: int = 1
    hash: int = 128
    """In megabytes."""

    @property
    def game(self) -> AnyGame:
        return get_game(_LEVELS[self.level].game)

    @property
    def depth(self) -> int:
        return _LEVELS[self.level].depth

    @property
    def extension(self) -> int:
        return _LEVELS[self.level].extension

    def declarations(self) -> list[str]:
        return [
            f"option name {name} type spin default {getattr(self, name.lower())} min {least} max {most}"
            for name, (least, most) in _SPINS.items()
        ]

    def changed(self, name: str, text: str) -> "Options":
        if name.title() not in _SPINS:
            raise InputError(f"There is no option {quote(name)}. The options are {', '.join(_SPINS)}.")
        name = name.title()
        (least, most), number = _SPINS[name], read_number(name, text)
        if not least <= number <= most:
            raise InputError(f"{name} is from {least} to {most}, not {number}.")
        return replace(self, **{name.lower(): number})


AnyChessEngine = Engine[chess.Board, chess.Move]
NO_MOVE = "bestmove (none)"


class Search:
    """One thread runs it, and another may stop it. Its clock runs from when it is made."""

    def __init__(self, board: chess.Board, go: Go, options: Options, send: Callable[[str], None]) -> None:
        self.options, self._go, self._send, self._game = options, go, send, options.game
        self._began = time.monotonic()
        self._clock_began = math.inf if go.ponder or go.infinite else self._began
        self._last_start, self._abandon = go.seconds(board.turn)
        self._stopped = False
        self._may_answer = threading.Event()
        if not (go.ponder or go.infinite):
            self._may_answer.set()
        self._history, self._board = board, board.copy(stack=False)
        if board.halfmove_clock >= CLOCK_LIMIT:
            # By FIDE's rules the game goes on until someone claims the draw.
            self._board.halfmove_clock = 0

    @property
    def open_ended(self) -> bool:
        """Whether it waits for `stop` or `ponderhit`."""
        return not self._may_answer.is_set()

    def stop(self) -> None:
        self._stopped = True
        self._may_answer.set()

    def ponderhit(self) -> None:
        if self.open_ended and not self._go.infinite:
            self._clock_began = time.monotonic()
            self._may_answer.set()

    def run(self, engine: AnyChessEngine) -> None:
        if self._game.outcome(self._board) is Outcome.ONGOING:
            line = self._deepen(engine).line
        else:
            self._send(f"info depth 0 score {'mate' if self._board.is_checkmate() else 'cp'} 0")
            line = tuple(self._go.moves or self._board.legal_moves)[:1]
        self._may_answer.wait()
        self._send(f"bestmove {' ponder '.join(move.uci() for move in line[:2])}" if line else NO_MOVE)

    def _deepen(self, engine: AnyChessEngine) -> Result[chess.Move]:
        """Depth 1 is never abandoned, so there is always a move."""
        most_nodes = self._go.numbers.get("nodes", math.inf)
        best = self._at_depth(engine, 1)
        nodes = best.nodes
        self._report(best, nodes)
        try:
            with cancelled_when(lambda: self._stopped or self._spent() >= self._abandon):
                for depth in range(2, self._go.depth(self.options.depth) + 1):
                    if self._stopped or self._settled(best) or 2 * nodes > most_nodes:
                        break
                    found = self._at_depth(engine, depth)
                    if (nodes := nodes + found.nodes) > most_nodes:
                        break
                    best = found
                    self._report(best, nodes)
        except Cancelled:
            pass
        return best

    def _spent(self) -> float:
        return time.monotonic() - self._clock_began

    def _settled(self, best: Result[chess.Move]) -> bool:
        """Whether another depth is not worth its time."""
        mate = before_move(best.score, best.depth).mate()
        # A mate that lies in the extension may hide a faster one that starts quietly.
        proved = mate is not None and 2 * abs(mate) - (mate > 0) <= best.depth
        if proved and "depth" not in self._go.numbers:
            return True
        on_clock = self._last_start < self._abandon and not self.open_ended
        return self._spent() >= self._last_start or (on_clock and self._board.legal_moves.count() == 1)

    def _at_depth(self, engine: AnyChessEngine, depth: int) -> Result[chess.Move]:
        if self._go.moves:
            results = [self._after(engine, move, depth) for move in self._go.moves]
            return replace(max(results, key=lambda r: r.score), nodes=sum(r.nodes for r in results))
        found = engine.search(self._board, depth, self.options.extension)
        if found.score > 0 and (seen := self._seen())[self._key_after(found.move)]:
            # As a bot does, a side that is ahead takes the optimal move that repeats least.
            move, _ = engine.choose(self._board, depth, self.options.extension, Random(0), seen)
            if move != found.move:
                return replace(found, move=move, line=(move,))
        return found

    def _after(self, engine: AnyChessEngine, move: chess.Move, depth: int) -> Result[chess.Move]:
        child, extension = self._game.play(self._board, move), self.options.extension
        if depth == 1 or self._game.outcome(child) is not Outcome.ONGOING:
            return Result(move, engine.score(self._board, move, depth, extension), depth, (move,), 1, 0)
        reply = engine.search(child, depth - 1, extension)
        return replace(reply, move=move, score=-reply.score, depth=depth, line=(move, *reply.line))

    def _seen(self) -> Counter[int]:
        """The positions since the last capture or pawn move."""
        board = self._history.copy(stack=min(self._history.halfmove_clock, CLOCK_LIMIT))
        seen: Counter[int] = Counter()
        while board.move_stack:
            board.pop()
            seen[self._game.repetition_key(board)] += 1
        return seen

    def _key_after(self, move: chess.Move) -> int:
        return self._game.repetition_key(self._game.play(self._board, move))

    def _report(self, found: Result[chess.Move], nodes: int) -> None:
        score, seconds = before_move(found.score, found.depth), time.monotonic() - self._began
        self._send(
            f"info depth {found.depth} "
            f"score {f'mate {score.mate()}' if score.is_mate() else f'cp {score.score()}'} "
            f"nodes {nodes} nps {int(nodes / max(seconds, 0.001))} time {int(seconds * 1000)} "
            f"pv {' '.join(move.uci() for move in found.line)}"
        )
