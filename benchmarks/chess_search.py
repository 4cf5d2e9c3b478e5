"""Chess search times on chess-bench.fen: pruning, the kernel against other searches, and the kernel's depths.

python -m benchmarks.chess_search [--only ratios|depths|evaluations]

Every search starts with an empty table, and all but the last table's use the same evaluation.
"""

import argparse
import gc
import os
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import chess
from chess.engine import Limit, SimpleEngine
from rich.console import Console
from rich.table import Column, Table

from plyproof.engines import Engine, engine_with
from plyproof.engines.chess.engine import ChessEngine, NeuralEngine
from plyproof.games import Outcome, final_score
from plyproof.games.chess import Chess
from plyproof.games.chess.game import NeuralChess
from plyproof.search.settings import Settings

GAME = Chess()
POSITIONS = Path(__file__).parent.parent / "tests" / "data" / "chess-bench.fen"
BOARDS = [GAME.parse_position(line) for line in POSITIONS.read_text().splitlines()]
DEPTHS = [(6, 0), (7, 0), (8, 0), (6, 4), (8, 4)]
REPEAT_SECONDS = 0.4

Order = Callable[[chess.Board], Sequence[chess.Move]]
Search = Callable[[chess.Board, int, int], tuple[int | None, int]]
"""From a board, a depth and an extension to the value (None unless it is exact) and the nodes visited."""


@dataclass(frozen=True)
class Entrant:
    name: str
    fresh: Callable[[], Search]
    """Makes a search with an empty table. This is not timed."""


class Run(NamedTuple):
    nodes: float
    cpu: float
    wall: float


class EasyChess:
    """Chess as easyAI wants it, with push and pop so that it never copies a board."""

    def __init__(self, board: chess.Board, order: Order) -> None:
        self.board, self.order = board.copy(), order
        self.nodes = 1

    def possible_moves(self) -> Sequence[chess.Move]:
        return self.order(self.board)

    def make_move(self, move: chess.Move) -> None:
        self.nodes += 1
        self.board.push(move)

    def unmake_move(self, _: chess.Move) -> None:
        self.board.pop()

    def switch_player(self) -> None:
        """The board keeps the turn."""

    def is_over(self) -> bool:
        return GAME.outcome(self.board) is not Outcome.ONGOING

    def scoring(self) -> int:
        outcome = GAME.outcome(self.board)
        return GAME.evaluate(self.board) if outcome is Outcome.ONGOING else final_score(outcome, 0)

    def ttentry(self) -> Hashable:
        return GAME.key(self.board, 0)


def easyai(name: str, order: Order) -> Entrant:
    """Negamax with its table. easyAI orders no moves but the table's, so its speed hangs on `order`."""
    library = import_module("easyAI")

    def search(board: chess.Board, depth: int, _: int) -> tuple[None, int]:
        # Its table answers from deeper searches too, so its value need not be the definition's.
        game = EasyChess(board, order)
        library.Negamax(depth, tt=library.TranspositionTable())(game)
        return None, game.nodes

    return Entrant(f"easyAI {version('easyAI')}, {name}", lambda: search)


def ours(name: str, make: Callable[[], Engine[chess.Board, chess.Move]]) -> Entrant:
    def fresh() -> Search:
        engine = make()

        def search(board: chess.Board, depth: int, extension: int) -> tuple[int, int]:
            found = engine.search(board, depth, extension)
            return found.score, found.nodes

        return search

    return Entrant(name, fresh)


def generic(name: str, settings: Settings) -> Entrant:
    return ours(name, lambda: engine_with(GAME, settings))


def kernel(threads: int) -> Entrant:
    return ours("kernel", lambda: ChessEngine(GAME, threads=threads))


def race(entrants: Sequence[Entrant], depth: int, extension: int) -> list[Run]:
    """Each entrant's means. They take turns at each position, so a busy spell slows them alike."""
    runs: list[list[Run]] = [[] for _ in entrants]
    for board in BOARDS:
        values = set()
        for entrant, series in zip(entrants, runs, strict=True):
            run, value = _best(entrant, board, depth, extension)
            series.append(run)
            values.add(value)
        if len(values - {None}) != 1:
            raise RuntimeError(f"The searches disagree at depth {depth} on {board.fen()}.")
    return [Run(*map(mean, zip(*series, strict=True))) for series in runs]


def _best(entrant: Entrant, board: chess.Board, depth: int, extension: int) -> tuple[Run, int | None]:
    """The least of each figure over as many searches as start within REPEAT_SECONDS, and the value."""
    gc.collect()
    runs: list[Run] = []
    enough = time.process_time() + REPEAT_SECONDS
    while not runs or time.process_time() < enough:
        search = entrant.fresh()
        cpu, wall = time.process_time(), time.perf_counter()
        value, nodes = search(board, depth, extension)
        runs.append(Run(nodes, time.process_time() - cpu, time.perf_counter() - wall))
    return Run(*map(min, zip(*runs, strict=True))), value


def ratios() -> Table:
    table = _table("One thread: mean CPU time", "search", "depth", "nodes", "ms", "cut", "ratio", "target")

    def add(entrant: Entrant, run: Run, baseline: Run, target: int | None) -> None:
        ratio = baseline.cpu / run.cpu
        verdict = "" if target is None else f"{target} {'met' if ratio >= target else 'MISSED'}"
        table.add_row(entrant.name, "", *_cells(run), f"{1 - 1 / ratio:.2%}", f"{ratio:,.0f}", verdict)

    # A depth, a baseline, and each rival with the ratio that it must reach. A cut of 90% is a ratio of 10.
    pruners = {
        generic("alphabeta, no order or table", Settings("alphabeta", ordering=False, table_mb=0)): None,
        generic("alphabeta, no table", Settings("alphabeta", table_mb=0)): None,
        generic("alphabeta", Settings("alphabeta")): 10,
    }
    races: list[tuple[int, Entrant, Mapping[Entrant, int | None]]] = [
        (3, generic("minimax", Settings("minimax")), pruners),
        (4, easyai("python-chess's order", GAME.moves), {kernel(1): 400}),
        (4, easyai("our move order", GAME.ordered_moves), {kernel(1): None}),
        (5, generic("generic search", Settings("negascout")), {kernel(1): 50}),
    ]
    for depth, baseline, targets in races:
        slow, *runs = race([baseline, *targets], depth, 0)
        table.add_row(baseline.name, str(depth), *_cells(slow))
        for (entrant, target), run in zip(targets.items(), runs, strict=True):
            add(entrant, run, slow, target)
        table.add_section()
    return table


def depths() -> Table:
    table = _table(
        "The kernel: mean time in ms",
        *("depth", "extension", "nodes", "CPU", "wall", "CPU, 2 threads", "wall, 2 threads", "gain"),
    )
    for depth, extension in DEPTHS:
        one, two = race([kernel(1), kernel(2)], depth, extension)
        times = map(_ms, (one.wall, two.cpu, two.wall))
        table.add_row(str(depth), str(extension), *_cells(one), *times, f"{one.wall / two.wall:.2f}")
    table.caption = f"Other work spoils the wall times: the load is {os.getloadavg()[0]:.1f}."
    return table


def evaluations() -> Table:
    table = _table(
        "One thread, depth 8 and extension 6", "engine", "nodes", "ms", "nodes a second", "of the tables'"
    )
    neural = ours("the network", lambda: NeuralEngine(NeuralChess(), threads=1))
    runs = {"the tables": race([kernel(1)], 8, 6)[0], neural.name: race([neural], 8, 6)[0]}
    with SimpleEngine.popen_uci("stockfish") as stockfish:
        infos = [stockfish.analyse(board, Limit(time=1)) for board in BOARDS]
        seconds = mean(info["time"] for info in infos)
        runs[f"{stockfish.id['name']}, for 1 s"] = Run(
            mean(info["nodes"] for info in infos), seconds, seconds
        )
    speeds = {name: run.nodes / run.cpu for name, run in runs.items()}
    for name, run in runs.items():
        table.add_row(
            name, *_cells(run), f"{speeds[name]:,.0f}", f"{speeds[name] / speeds['the tables']:.0%}"
        )
    return table


def _table(title: str, first: str, *numbers: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in numbers), title=title)


def _cells(run: Run) -> tuple[str, str]:
    return f"{run.nodes:,.0f}", _ms(run.cpu)


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.{2 if seconds < 0.01 else 0}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Chess search times on chess-bench.fen.")
    tables = {"ratios": ratios, "depths": depths, "evaluations": evaluations}
    parser.add_argument("--only", choices=tables)
    only = parser.parse_args().only
    for name in [only] if only else tables:
        Console().print(tables[name]())


if __name__ == "__main__":
    main()
