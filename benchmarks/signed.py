"""A signed move's time on loopback, with `plyproof serve` in its own process and 12 s between blocks.

python -m benchmarks.signed
"""

import contextlib
import os
import tempfile
import time
from random import Random
from statistics import median, quantiles

from plyproof.chain import connect
from plyproof.engines.judge import Judge
from plyproof.play import play_at
from tests.support.hosting import operator_of, serving, slow_blocks
from tests.support.nodes import free_port, run_anvil

MATCHES = 50


def move_times(node: str, url: str) -> list[float]:
    """From the player's move to the reply, with both sides' writes to the disk and the check of the claim."""
    chain, judge, rng, times = connect(rpc=node), Judge(), Random(0), []
    for _ in range(MATCHES):
        session = play_at(url, chain, judge=judge)
        while not session.over:
            move = session.game.format_move(rng.choice(session.game.moves(session.position)))
            # Within the site's limit on one client's requests.
            time.sleep(0.15)
            began = time.perf_counter()
            reply = session.play(move)
            if reply:
                times.append(time.perf_counter() - began)
                if reply.verdict != "optimal":
                    raise RuntimeError(f"The reply {reply.move} was {reply.verdict}.")
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), run_anvil() as node:
        os.environ["PLYPROOF_HOME"] = folder
        operator = operator_of(node, ["tictactoe"])
        slow_blocks(node)
        with serving(operator, free_port()) as url:
            times = [1000 * seconds for seconds in move_times(node, url)]
    print(
        f"{len(times)} moves: median {median(times):.1f} ms, 95th percentile "
        f"{quantiles(times, n=20)[-1]:.1f} ms"
    )


if __name__ == "__main__":
    main()
