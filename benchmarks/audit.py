"""Audits on anvil: of many tic-tac-toe matches, beside web3's own `get_logs` for the same events, and of
20 deep chess matches, on one core and on two.

    python -m benchmarks.audit [MATCHES] [--only many|deep] [--depth N] [--plies N]

Each row is a process of its own. "CPU" is its time after the imports, and "with imports" is all of it.
"""

import argparse
import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

import requests
from rich.console import Console
from rich.table import Column, Table

from plyproof._util.fetch import Response, fetch
from plyproof.bot import TermsOptions, register
from plyproof.chain import Connection, connect
from plyproof.chain.contracts.artifacts import arena_artifact
from plyproof.chain.contracts.records import Bot, Ending
from plyproof.chain.rpc.node import Call
from plyproof.engines import engine_for
from plyproof.engines.judge import Judge
from plyproof.games import get_game
from plyproof.games.base import MAX_PLIES
from tests.support.nodes import rpc, run_anvil

AT_ONCE = 100
"""Matches that are played side by side, a ply of each in a block."""
DEEP_MATCHES = 20


def play_matches(chain: Connection, bot: Bot, count: int, rng: Random, plies: int = MAX_PLIES) -> None:
    """Random players against the honest bot, each move in a transaction of its own, for at most `plies`."""
    url, arena, game = chain.node.name, chain.arena, chain.game_of(bot)
    engine, players = engine_for(game), rpc(url, "eth_accounts")[1:]

    def mine(calls: list[tuple[Call, str]]) -> None:
        sends = [call.fields(sender) | {"gas": hex(500_000)} for call, sender in calls]
        batch = [{"jsonrpc": "2.0", "id": 1, "method": "eth_sendTransaction", "params": [tx]} for tx in sends]
        requests.post(url, json=batch).raise_for_status()
        rpc(url, "evm_mine")

    for done in range(0, count, AT_ONCE):
        first = arena.counts().matches + 1
        mine([(arena.open(bot, n % 2 == 1), rng.choice(players)) for n in range(min(AT_ONCE, count - done))])
        while live := [m for m in arena.matches(first=first) if m.ending is Ending.NONE and m.ply < plies]:
            calls = []
            for match in live:
                position = game.unpack_position(match.position)
                if match.bot_to_move:
                    move, score = engine.choose(position, bot.terms.depth, bot.terms.extension, rng, {})
                    calls.append((arena.claim(match, game.pack_move(move), score), bot.operator))
                else:
                    move = rng.choice(game.moves(position))
                    calls.append((arena.play(match, game.pack_move(move)), match.player))
            mine(calls)


def audit_job(url: str, arena: str) -> Callable[[], object]:
    """The command itself, with its usual output."""
    import plyproof.audit
    import plyproof.chain.rpc.http  # noqa: F401
    from plyproof.cli.entry import run

    def job() -> None:
        if run(["audit", "--rpc", url, "--arena", arena]) != 0:
            raise RuntimeError("The audit did not find every claim true.")

    return job


def chess_audit_job(url: str, arena: str) -> Callable[[], object]:
    """Loading the kernel counts as an import."""
    engine_for(get_game("chess"))
    return audit_job(url, arena)


def get_logs_job(url: str, arena: str) -> Callable[[], object]:
    from web3 import HTTPProvider, Web3

    web3 = Web3(HTTPProvider(url, {"timeout": 600}))
    contract = web3.eth.contract(Web3.to_checksum_address(arena), abi=arena_artifact().abi)
    return lambda: contract.events.Moved.get_logs(from_block=0)


def measure_here(job: Callable[[], object]) -> dict[str, float]:
    sizes, send = [], requests.Session.send

    def counting(session: requests.Session, *arguments: Any, **options: Any) -> requests.Response:
        response = send(session, *arguments, **options)
        sizes.append(len(response.content))
        return response

    def fetching(*arguments: Any, **options: Any) -> Response:
        response = fetch(*arguments, **options)
        sizes.append(len(response.body))
        return response

    searches: list[None] = []
    search = Judge._search

    def searching(*arguments: Any) -> Any:
        searches.append(None)
        return search(*arguments)

    with (
        mock.patch.object(requests.Session, "send", counting),
        mock.patch("plyproof.chain.rpc.endpoint.fetch", fetching),
        mock.patch.object(Judge, "_search", searching),
        contextlib.redirect_stdout(sys.stderr),
    ):
        cpu, wall = time.process_time(), time.perf_counter()
        job()
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "CPU s": cpu,
        "with imports": time.process_time(),
        "wall s": wall,
        "searches": len(searches),
        "requests": len(sizes),
        "MB fetched": sum(sizes) / 1e6,
        "peak MB": peak / 1e6,
    }


def measure(job: str, chain: Connection, home: Path, cores: int | None = None) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.audit", "--job", job, chain.node.name, chain.arena.address]
    command += ["--cores", str(cores)] if cores else []
    env = os.environ | {"PLYPROOF_HOME": str(home)}
    figures: dict[str, float] = json.loads(
        subprocess.run(command, env=env, capture_output=True, check=True).stdout
    )
    return figures


def show(rows: dict[str, dict[str, float]]) -> None:
    table = Table("", *(Column(name, justify="right") for name in next(iter(rows.values()))))
    for label, figures in rows.items():
        table.add_row(label, *(f"{figure:,.2f}".removesuffix(".00") for figure in figures.values()))
    Console(width=120).print(table)


def deep(depth: int, plies: int) -> None:
    if not hasattr(os, "sched_setaffinity") or len(os.sched_getaffinity(0)) < 2:
        print("The deep audit is left out: it needs two cores, and a system that can bind a process to one.")
        return
    with tempfile.TemporaryDirectory() as name, run_anvil("--gas-limit", "100000000") as url:
        folder = Path(name)
        os.environ["PLYPROOF_HOME"] = str(folder / "operator")
        chain = connect(rpc=url)
        bot = register(chain, "chess", TermsOptions(depth, get_game("chess").default_extension))
        rpc(url, "evm_setAutomine", False)
        play_matches(chain, bot, DEEP_MATCHES, Random(0), plies)
        played = sum(match.ply for match in chain.arena.matches())
        one = measure("chess_audit", chain, folder / "one", cores=1)
        two = measure("chess_audit", chain, folder / "two", cores=2)
        again = measure("chess_audit", chain, folder / "two", cores=2)

    print(f"{DEEP_MATCHES} chess matches, {played} plies, depth {depth}, extension {bot.terms.extension}:")
    show({"one core": one, "two cores": two, "again": again})
    print(f"Two cores are {one['wall s'] / two['wall s']:.2f} times as fast as one.")
    print(f"The second audit makes {again['searches']:.0f} searches.")


def many(count: int) -> None:
    rows, rng = {}, Random(0)
    with (
        tempfile.TemporaryDirectory() as name,
        run_anvil("--gas-limit", "100000000", "--prune-history", "64") as url,
    ):
        folder = Path(name)
        os.environ["PLYPROOF_HOME"] = str(folder / "operator")
        chain = connect(rpc=url)
        bot = register(chain, "tictactoe")
        rpc(url, "evm_setAutomine", False)

        play_matches(chain, bot, count, rng)
        events = sum(match.ply for match in chain.arena.matches())
        stock = rows[f"web3 get_logs, {events:,} events"] = measure("get_logs", chain, folder)
        cold = rows[f"cold audit, {count:,} matches"] = measure("audit", chain, folder / "auditor")
        rows["again, nothing new"] = measure("audit", chain, folder / "auditor")
        play_matches(chain, bot, count // 20, rng)
        rows[f"again, {count // 20:,} new"] = measure("audit", chain, folder / "auditor")
        play_matches(chain, bot, 9 * count - count // 20, rng)
        large = rows[f"cold audit, {10 * count:,} matches"] = measure("audit", chain, folder / "newcomer")

    show(rows)
    print(f"The cold audit takes {cold['CPU s'] / stock['CPU s']:.2f} of the CPU time of get_logs.")
    ratios = (large[column] / cold[column] for column in ("CPU s", "wall s"))
    print(
        "Ten times the matches take {:.1f} times the CPU time and {:.1f} times the wall time.".format(*ratios)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matches", nargs="?", type=int, default=2000, help="of tic-tac-toe")
    parser.add_argument("--only", choices=["many", "deep"])
    parser.add_argument("--depth", type=int, default=7, help="of the chess bot")
    parser.add_argument("--plies", type=int, default=20, help="of each chess match")
    parser.add_argument("--job", nargs=3, help=argparse.SUPPRESS)
    parser.add_argument("--cores", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        if options.cores:
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
        name, url, arena = options.job
        job = {"audit": audit_job, "chess_audit": chess_audit_job, "get_logs": get_logs_job}[name]
        print(json.dumps(measure_here(job(url, arena))))
        return
    if options.only != "deep":
        many(options.matches)
    if options.only != "many":
        deep(options.depth, options.plies)


if __name__ == "__main__":
    main()
