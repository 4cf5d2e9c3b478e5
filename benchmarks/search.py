"""The search against easyAI and OpenSpiel, and pvsplit on one core and on two.

python -m benchmarks.search [--only peers|pvsplit]
"""

import argparse
import gc
import os
import resource
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from plyproof.engines import engine_for
from plyproof.games import Outcome, get_game
from plyproof.search import reference
from plyproof.search.settings import Settings

PEER_TARGET = 3.0
PVSPLIT_TARGET = 1.4

TICTACTOE = get_game("tictactoe")
CHESS_POSITIONS = Path(__file__).parent.parent / "tests" / "data" / "chess-bench.fen"

FirstMoves = tuple[int, ...]
"""The cells played to reach a position."""
Solver = Callable[[], list[int]]
"""Finds a cell for each position. Building the positions is not timed."""


def openings() -> dict[int, FirstMoves]:
    """Every unfinished tic-tac-toe position, those with fewest stones first."""
    found: dict[int, FirstMoves] = {TICTACTOE.start: ()}
    queue = [TICTACTOE.start]
    for position in queue:
        for move in TICTACTOE.moves(position):
            child = TICTACTOE.play(position, move)
            if child not in found and TICTACTOE.outcome(child) is Outcome.ONGOING:
                found[child] = (*found[position], move)
                queue.append(child)
    return found


def ours(tasks: dict[int, FirstMoves]) -> Solver:
    def solve() -> list[int]:
        engine = engine_for(TICTACTOE)
        return [engine.search(position, 9).move for position in tasks]

    return solve


def easyai(tasks: dict[int, FirstMoves]) -> Solver:
    library, board = import_module("easyAI"), import_module("easyAI.games.TicTacToe").TicTacToe
    keyed = type("Keyed", (board,), {"ttentry": lambda game: tuple(game.board)})
    games = []
    for opening in tasks.values():
        game = keyed([None, None])
        for cell in opening:
            game.play_move(cell + 1)
        games.append((game, 9 - len(opening)))

    def solve() -> list[int]:
        # A depth of exactly the empty cells lets its table serve one search from another's entries.
        table = library.TranspositionTable()
        searches = [library.Negamax(depth, tt=table) for depth in range(10)]
        return [searches[depth](game) - 1 for game, depth in games]

    return solve


def openspiel(tasks: dict[int, FirstMoves]) -> Solver:
    game = import_module("pyspiel").load_game("tic_tac_toe")
    search = import_module("open_spiel.python.algorithms.minimax").alpha_beta_search
    states = []
    for opening in tasks.values():
        states.append(game.new_initial_state())
        for cell in opening:
            states[-1].apply_action(cell)
    return lambda: [search(game, state)[1] for state in states]


def peers(rounds: int) -> Table:
    tasks = openings()
    orders = {
        "fewest stones first": tasks,
        "most stones first": dict(reversed(tasks.items())),
        "shuffled": dict(Random(0).sample(list(tasks.items()), len(tasks))),
    }
    entrants = {
        "plyproof": ours,
        f"easyAI {version('easyAI')}": easyai,
        f"OpenSpiel {version('open_spiel')}": openspiel,
    }
    table = _table(
        f"Best move in all {len(tasks):,} tic-tac-toe positions: CPU ms, best of {rounds}",
        *("order", *entrants, "ratio", f"target {PEER_TARGET:g}"),
    )
    sound = _sound_moves(list(tasks))
    for order, ordered in orders.items():
        solvers = {name: prepare(ordered) for name, prepare in entrants.items()}
        times: dict[str, list[float]] = {name: [] for name in solvers}
        for _ in range(rounds):
            for name, solve in solvers.items():
                gc.collect()
                began = time.process_time()
                moves = solve()
                times[name].append(time.process_time() - began)
                if not all(move in sound[position] for position, move in zip(ordered, moves, strict=True)):
                    raise RuntimeError(f"{name} chose a move that throws away a win or a draw.")
        own, *others = best = [min(spent) for spent in times.values()]
        table.add_row(order, *(f"{1000 * s:.1f}" for s in best), *_verdict(min(others) / own, PEER_TARGET))
    return table


def _sound_moves(positions: Sequence[int]) -> dict[int, set[int]]:
    """The moves that keep a win or a draw. That is all that OpenSpiel promises: it is in no hurry to win."""
    sound = {}
    for position in positions:
        results = {}
        for move in TICTACTOE.moves(position):
            value = reference.value(TICTACTOE, TICTACTOE.play(position, move), 8)
            results[move] = (value < 0) - (value > 0)
        sound[position] = {move for move, result in results.items() if result == max(results.values())}
    return sound


@dataclass(frozen=True)
class Run:
    values: tuple[int, ...]
    nodes: int
    seconds: float
    cpu_seconds: float


@contextmanager
def _pinned(cores: int) -> Iterator[None]:
    """Confine this process, and the workers that it starts, to some of its cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _run(settings: Settings, cores: int, positions: Sequence[Any], depth: int) -> Run:
    """Each position gets new tables and new workers, and their start is timed too."""
    results = []
    with _pinned(cores):
        began, cpu = time.perf_counter(), _cpu_seconds()
        for position in positions:
            with closing(settings.searcher(get_game("chess"))) as searcher:
                results.append(searcher.search(position, depth))
        seconds, cpu = time.perf_counter() - began, _cpu_seconds() - cpu
    return Run(tuple(found.score for found in results), sum(found.nodes for found in results), seconds, cpu)


def pvsplit(rounds: int, depth: int) -> Table | str:
    if not hasattr(os, "sched_setaffinity") or len(os.sched_getaffinity(0)) < 2:
        return "pvsplit was not measured: that takes two cores, and a system that can pin a process to one."
    positions = list(map(get_game("chess").parse_position, CHESS_POSITIONS.read_text().splitlines()))
    entrants = {
        "negascout": (Settings("negascout"), 1),
        "pvsplit, one core": (Settings("pvsplit", workers=1), 1),
        "pvsplit, two cores": (Settings("pvsplit", workers=2), 2),
    }
    runs: dict[str, list[Run]] = {name: [] for name in entrants}
    for _ in range(rounds):
        for name, (settings, cores) in entrants.items():
            runs[name].append(_run(settings, cores, positions, depth))
    if len({run.values for series in runs.values() for run in series}) != 1:
        raise RuntimeError("The searches disagree on a value.")

    table = _table(
        f"{len(positions)} chess positions at depth {depth}, on the Python rules: best of {rounds}",
        *("search", "nodes", "seconds", "CPU seconds", "ratio", f"target {PVSPLIT_TARGET:g}"),
    )
    best = {name: min(series, key=lambda run: run.seconds) for name, series in runs.items()}
    for name, run in best.items():
        ratio, met = _verdict(best["pvsplit, one core"].seconds / run.seconds, PVSPLIT_TARGET)
        cells = f"{run.nodes:,}", f"{run.seconds:.2f}", f"{run.cpu_seconds:.2f}"
        table.add_row(name, *cells, ratio, met if entrants[name][1] == 2 else "")
    table.caption = f"All values agree. Other work spoils these times: the load is {os.getloadavg()[0]:.1f}."
    return table


def _table(title: str, first: str, *numbers: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in numbers), title=title)


def _verdict(ratio: float, target: float) -> tuple[str, str]:
    return f"{ratio:.2f}", "met" if ratio >= target else "MISSED"


def main() -> None:
    parser = argparse.ArgumentParser(description="The search against its peers, and pvsplit on two cores.")
    parser.add_argument("--only", choices=["peers", "pvsplit"])
    parser.add_argument("--rounds", type=int, help="by default, 7 for the peers and 1 for pvsplit")
    parser.add_argument("--depth", type=int, default=5, help="for pvsplit")
    options = parser.parse_args()
    console = Console()
    if options.only != "pvsplit":
        console.print(peers(options.rounds or 7))
    if options.only != "peers":
        console.print(pvsplit(options.rounds or 1, options.depth))


if __name__ == "__main__":
    main()
