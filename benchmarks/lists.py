"""How long the site's lists take in a crowded arena, and in one a tenth of its size.

python -m benchmarks.lists
"""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator
from statistics import median

import requests

from plyproof.chain import Connection, connect
from tests.support.crowd import STRANGER, add_strangers, send_as_stranger
from tests.support.hosting import operator_of
from tests.support.nodes import free_port, run_anvil
from tests.support.processes import Role, eventually

MATCHES, BOTS = 50_000, 3_000
REPEATS = 21


def grow(node: str, chain: Connection, bots: int, matches: int) -> None:
    """The first two bots are the operator's, which `serve` shows. All get matches in turn."""
    missing = bots - chain.arena.counts().bots
    for like in map(chain.arena.bot, (1, 2)):
        add_strangers(node, chain, like, missing // 2)
    calls = [chain.arena.open(bot, bot_first=False) for bot in chain.arena.bots()]
    send_as_stranger(node, [calls[n % len(calls)] for n in range(chain.arena.counts().matches, matches)])


def pages(matches: int) -> dict[str, str]:
    return {
        "the lobby": "bots?limit=50",
        "the first page": "matches",
        "the middle page": f"matches?page={matches // 40}",
        "the last page": f"matches?page={matches // 20}",
        "by game": f"matches?game=fingers&page={matches // 100}",
        "by bot": "matches?bot=7",
        "by result": "matches?result=ongoing",
        "by player": f"matches?player={STRANGER}",
    }


@contextlib.contextmanager
def site(operator: Role, command: str) -> Iterator[str]:
    port = free_port()
    url = f"http://127.0.0.1:{port}/api/"

    def answers() -> bool:
        with contextlib.suppress(requests.ConnectionError):
            return requests.get(url + "bots?limit=1", timeout=600).ok
        return False

    with operator.running(command, "--port", port):
        eventually(answers, operator)
        yield url


def milliseconds(url: str) -> float:
    times = []
    with requests.Session() as session:
        for _ in range(REPEATS):
            began = time.perf_counter()
            session.get(url, timeout=60).raise_for_status()
            times.append(1000 * (time.perf_counter() - began))
    return median(times)


def main() -> None:
    rows: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["PLYPROOF_HOME"] = folder
        with run_anvil("--prune-history", "16") as node:
            operator = operator_of(node, ["tictactoe", "--fee", 0], ["fingers", "--fee", 0])
            chain = connect(rpc=node)
            for share in (10, 1):
                grow(node, chain, BOTS // share, MATCHES // share)
                for command in ("web", "serve"):
                    with site(operator, command) as url:
                        for name, path in pages(MATCHES // share).items():
                            rows.setdefault(f"{command}: {name}", []).append(milliseconds(url + path))
            counts = chain.arena.counts()
    print(f"Median ms at a tenth, and with {counts.matches:,} matches and {counts.bots:,} bots")
    for name, (small, large) in rows.items():
        print(f"{name:24} {small:6.1f} {large:6.1f} {large / small:5.1f}x")


if __name__ == "__main__":
    main()
