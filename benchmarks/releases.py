"""This checkout beside an earlier release: the first board, searches, audits and a signed move.

    python -m benchmarks.releases PATH [--rounds N]

PATH is the other checkout, after `make setup`. The two take turns at each job, each in a new process, so a
change in the machine's load falls on both. A first round, which fills the caches on disk, is not counted.
"""

import argparse
import contextlib
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from unittest import mock

from rich.console import Console
from rich.table import Column, Table

from benchmarks.audit import play_matches
from benchmarks.latency import prompts
from plyproof.chain import connect
from tests.support.hosting import answers, slow_blocks
from tests.support.nodes import ROOT, free_port, rpc, run_anvil
from tests.support.processes import eventually

SEARCHES = {"chess": 7, "chess-nn": 7, "tictactoe": 9}
"""The depth for each game."""
AUDITS = {"tictactoe": (9, 200, 9), "chess": (5, 6, 12)}
"""The bot's depth, the number of matches, and the most plies in each."""


class Checkout:
    def __init__(self, path: Path, folder: Path) -> None:
        self.python, self._folder = str(path / ".venv" / "bin" / "python"), folder
        self.home = self.new_home()

    def new_home(self) -> str:
        return tempfile.mkdtemp(dir=self._folder)

    def command(self, *arguments: object) -> list[str]:
        return [self.python, "-m", "plyproof", *map(str, arguments)]

    def run(self, command: list[str], home: str) -> str:
        done = subprocess.run(
            command, env=os.environ | {"PLYPROOF_HOME": home}, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def job(self, *arguments: object) -> list[float]:
        """Returns the seconds of one of release_jobs.py's, in a home that remembers nothing."""
        command = [self.python, "-P", str(Path(__file__).with_name("release_jobs.py")), *map(str, arguments)]
        return list(json.loads(self.run(command, self.new_home())))

    def play(self, home: str, *moves: str) -> list[float]:
        with mock.patch.dict(os.environ, PLYPROOF_HOME=home):
            return list(prompts(self.command("play"), list(moves)))

    def register(self, node: str, *terms: object) -> None:
        self.run(self.command("bot", "register", *terms, "--rpc", node), self.home)

    @contextlib.contextmanager
    def site(self) -> Iterator[tuple[str, str]]:
        """Gives the URLs of a node and of a site that serves a tic-tac-toe bot on it."""
        with run_anvil() as node:
            self.register(node, "tictactoe")
            slow_blocks(node)
            port = free_port()
            url, command = f"http://127.0.0.1:{port}", self.command("serve", "--rpc", node, "--port", port)
            env = os.environ | {"PLYPROOF_HOME": self.home}
            with subprocess.Popen(
                command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as host:
                try:
                    eventually(lambda: answers(url) or host.poll() is not None)
                    yield node, url
                finally:
                    host.kill()


@contextlib.contextmanager
def ledger(earlier: Checkout) -> Iterator[tuple[str, str]]:
    """Gives a node and an arena with matches. The earlier release deploys it, so both can audit it."""
    with run_anvil("--gas-limit", "100000000") as node:
        for game, (depth, _, _) in AUDITS.items():
            earlier.register(node, game, "--depth", depth)
        rpc(node, "evm_setAutomine", False)
        with mock.patch.dict(os.environ, PLYPROOF_HOME=earlier.home):
            chain = connect(rpc=node)
            for bot, (_, matches, plies) in zip(chain.arena.bots(), AUDITS.values(), strict=True):
                play_matches(chain, bot, matches, Random(0), plies)
        yield node, chain.arena.address


def one_round(
    checkout: Checkout, number: int, arena: tuple[str, str], site: tuple[str, str]
) -> Iterator[tuple[str, list[float]]]:
    # A new opening each time, so that the contract has not proved the reply before.
    board, reply = checkout.play(checkout.home, str(number % 9 + 1))
    yield "the first board", [board]
    yield "the first board and the first reply", [board + reply]
    yield "the first board, on a new chain", checkout.play(checkout.new_home())
    searches = checkout.job("search", *(f"{game}:{depth}" for game, depth in SEARCHES.items()))
    for (game, depth), seconds in zip(SEARCHES.items(), searches, strict=True):
        yield f"searches: {game}, depth {depth}", [seconds]
    for bot, (game, (depth, matches, _)) in enumerate(AUDITS.items(), 1):
        yield f"an audit: {matches} of {game}, depth {depth}", checkout.job("audit", *arena, bot)
    yield "a signed move", checkout.job("signed", *site)


def measure(checkouts: list[Checkout], rounds: int) -> dict[str, dict[Checkout, list[float]]]:
    times: dict[str, dict[Checkout, list[float]]] = defaultdict(lambda: defaultdict(list))
    with contextlib.ExitStack() as stack:
        arena = stack.enter_context(ledger(checkouts[0]))
        sites = {checkout: stack.enter_context(checkout.site()) for checkout in checkouts}
        for number in range(rounds + 1):
            order = checkouts[::-1] if number % 2 else checkouts
            for results in zip(*(one_round(each, number, arena, sites[each]) for each in order), strict=True):
                for checkout, (label, seconds) in zip(order, results, strict=True):
                    times[label][checkout] += seconds if number else []
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=lambda text: Path(text).resolve())
    parser.add_argument("--rounds", type=int, choices=range(1, 9), default=4)
    options = parser.parse_args()
    if not (options.path / ".venv").is_dir():
        parser.error(f"{options.path} has no .venv. Run `make setup` there.")
    for name in [name for name in os.environ if name.startswith("PLYPROOF_")]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        earlier, present = (Checkout(path, Path(folder)) for path in (options.path, ROOT))
        times = measure([earlier, present], options.rounds)
    table = Table(
        "median ms (least to most)", *(Column(name, justify="right") for name in ("earlier", "now", "ratio"))
    )
    for label, each in times.items():
        cells = (
            f"{1000 * median(runs):,.1f} ({1000 * min(runs):,.0f} to {1000 * max(runs):,.0f})"
            for runs in (each[earlier], each[present])
        )
        table.add_row(label, *cells, f"{median(each[present]) / median(each[earlier]):.2f}")
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
