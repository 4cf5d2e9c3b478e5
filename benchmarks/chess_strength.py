"""The default chess bot against Stockfish at a limited Elo.

Stockfish's 20 ms a move is wall time, so a busy machine weakens it: each row shows the load it was played at.
"""

import argparse
import math
import os
import statistics
import sys
from collections import Counter

from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from plyproof.analysis.duels import Bout, duel

TARGETS = {1700: 0.60}


def row(bot: str, elo: int, games: int, seed: int) -> list[str]:
    loads = []
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        task = progress.add_task(f"UCI_Elo {elo}", total=games)

        def note(_: Bout) -> None:
            loads.append(os.getloadavg()[0])
            progress.advance(task)

        stockfish = f"uci:UCI_LimitStrength=true,UCI_Elo={elo},time=0.02"
        result = duel("chess", bot, stockfish, matches=games, seed=seed, on_match=note)

    points = [{"a": 1.0, None: 0.5, "b": 0.0}[bout.winner] for bout in result.matches]
    margin = 1.96 * statistics.pstdev(points) / math.sqrt(games)
    endings = Counter(bout.ending for bout in result.matches)
    thinking = sum(bout.seconds["a"] for bout in result.matches)
    moves = sum((len(bout.moves) + (bout.first == "a")) // 2 for bout in result.matches)
    target = TARGETS.get(elo)
    return [
        str(elo),
        f"{result.wins}-{result.draws}-{result.losses}",
        f"{result.score:.1%} ± {margin:.0%}",
        "" if target is None else f"{target:.0%} {'met' if result.score >= target else 'MISSED'}",
        str(endings["repetition"]),
        f"{1000 * thinking / moves:.0f}",
        f"{statistics.mean(loads):.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elo", type=int, nargs="+", default=[1700, 2000])
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bot", default="depth=6,extension=4", help="a player, as `plyproof duel` takes it")
    options = parser.parse_args()

    table = Table(
        *("UCI_Elo", "W-D-L", "score (95%)", "target", "repeated", "ms a move", "load"),
        title=f"{options.bot} against Stockfish at 20 ms a move, on {os.cpu_count()} cores",
    )
    for elo in options.elo:
        table.add_row(*row(options.bot, elo, options.games, options.seed))
    Console().print(table)


if __name__ == "__main__":
    main()
