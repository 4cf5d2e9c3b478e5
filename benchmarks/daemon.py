"""How soon the daemon and the watcher act while their workers are busy, in real processes on anvil.

python -m benchmarks.daemon
"""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable
from random import Random
from statistics import median

from plyproof.chain import Bot, Connection, DisputeVerdict, connect
from plyproof.chain.rpc.node import Call
from plyproof.dispute import Challenger
from plyproof.games import Outcome, get_game
from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc, run_anvil
from tests.support.processes import Role

DISPUTES, CHEATS = 10, 5
SPAM_BOTS, SPAM_CLAIMS = 50, 1000
CHESS = get_game("chess")


def seconds_until(condition: Callable[[], object]) -> float:
    began = time.perf_counter()
    while not condition():
        time.sleep(0.02)
    return time.perf_counter() - began


def defences(url: str) -> list[float]:
    """From each challenger's move to the operator's, while five depth-12 searches are owed."""
    chain, times = connect(rpc=url), []
    deep, bot = new_bot(chain, "chess", depth=12, extension=8), new_bot(chain, mode="bonded")
    match, challenger = staged(chain, bot, "1", "5").match, Challenger(chain)
    for move in ("e4", "d4", "c4", "Nf3", "g3"):
        staged(chain, deep, move)
    with Role("operator", url, chain.arena.address, key=False).running("bot", "run"):
        time.sleep(10)
        for _ in range(DISPUTES):
            number = challenger.open(challenger.examine(match.id, 2))
            while (dispute := chain.arena.dispute(number)).verdict is DisputeVerdict.OPEN:
                if dispute.challenger_to_move:
                    chain.sender("player").send(challenger.player.turn(bot, dispute, 0).call)
                else:
                    times.append(seconds_until(lambda: chain.arena.dispute(number) != dispute))  # noqa: B023
        if all(match.ply > 1 for match in chain.arena.matches(deep.id)):
            raise RuntimeError("The deep searches ended before the disputes did.")
    return times


def spam(url: str, chain: Connection, bot: Bot, claims: int, rng: Random) -> None:
    """A match of random moves, none of them searched."""

    def send(call: Call, account: str) -> None:
        tx = rpc(url, "eth_sendTransaction", call.fields(account) | {"gas": hex(500_000)})
        seconds_until(lambda: chain.node.receipt(tx))

    match = staged(chain, bot).match
    while match.ply < 2 * claims:
        position = CHESS.unpack_position(match.position)
        quiet = [
            m for m in CHESS.moves(position) if CHESS.outcome(CHESS.play(position, m)) is Outcome.ONGOING
        ]
        move = CHESS.pack_move(rng.choice(quiet))
        if match.bot_to_move:
            send(chain.arena.claim(match, move, 0), bot.operator)
        else:
            send(chain.arena.play(match, move), match.player)
        match = chain.arena.match(match.id)


def challenges(url: str) -> list[float]:
    """From each false claim to the watcher's challenge. The first is made before the watcher starts."""
    chain, rng, times = connect(rpc=url), Random(0), []
    for _ in range(SPAM_BOTS):
        bot = new_bot(chain, "chess", depth=12, extension=8, bond=8, stake=1)
        spam(url, chain, bot, SPAM_CLAIMS // SPAM_BOTS, rng)

    def cheat() -> Callable[[], bool]:
        match = staged(chain, new_bot(chain, mode="bonded"), "1", "2").match
        return lambda: any(dispute.match_id == match.id for dispute in chain.arena.disputes())

    challenged = cheat()
    with Role("watcher", url, chain.arena.address).running("watch", "--budget", 1):
        times.append(seconds_until(challenged))
        for _ in range(CHEATS):
            time.sleep(5)
            times.append(seconds_until(cheat()))
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["PLYPROOF_HOME"] = folder
        with run_anvil() as url:
            times = defences(url)
        print(
            f"{len(times)} dispute moves beside depth-12 searches: median {median(times):.2f} s, "
            f"worst {max(times):.2f} s"
        )
        with run_anvil() as url:
            cold, *warm = challenges(url)
        print(
            f"a challenge among {SPAM_CLAIMS:,} spam claims: median {median(warm):.2f} s, worst "
            f"{max(warm):.2f} s"
        )
        print(f"the same from the watcher's start: {cold:.2f} s")


if __name__ == "__main__":
    main()
