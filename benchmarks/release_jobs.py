"""The jobs that benchmarks/releases.py times. It runs this file with each checkout's interpreter.

So it uses only names that every release from 0.2.0 has. It prints seconds as JSON, without those of imports.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.engines import engine_for
from plyproof.games import get_game
from plyproof.play import play_at

POSITIONS = Path(__file__).parent.parent / "tests" / "data" / "chess-bench.fen"
SIGNED_MATCHES = 5


def search(*terms: str) -> Iterator[float]:
    """For each game:depth, its searches of the benchmark's positions, or else of all after two plies."""
    for name, depth in (each.split(":") for each in terms):
        game = get_game(name)
        if name.startswith("chess"):
            positions = [game.parse_position(text) for text in POSITIONS.read_text("utf-8").splitlines()]
        else:
            openings = [game.play(game.start, move) for move in game.moves(game.start)]
            positions = [game.play(opening, move) for opening in openings for move in game.moves(opening)]
        engine, began = engine_for(game), time.perf_counter()
        for position in positions:
            engine.value(position, int(depth), game.default_extension)
        yield time.perf_counter() - began


def audit_bot(node: str, arena: str, bot: str) -> Iterator[float]:
    chain = connect(rpc=node, arena=arena)
    began = time.perf_counter()
    found = audit(chain, bot=int(bot))
    yield time.perf_counter() - began
    if found.exit_status or not found.matches:
        raise RuntimeError("The audit did not find every claim true.")


def signed_moves(node: str, site: str) -> Iterator[float]:
    """From each move to its reply, with both sides' writes to the disk and the check of the claim."""
    chain, rng = connect(rpc=node), Random(0)
    for _ in range(SIGNED_MATCHES):
        session = play_at(site, chain)
        while not session.over:
            move = session.game.format_move(rng.choice(session.game.moves(session.position)))
            # Within the site's limit on one client's requests.
            time.sleep(0.15)
            began = time.perf_counter()
            if reply := session.play(move):
                yield time.perf_counter() - began
                if reply.verdict != "optimal":
                    raise RuntimeError(f"The reply {reply.move} was {reply.verdict}.")


JOBS: dict[str, Callable[..., Iterator[float]]] = {
    "search": search,
    "audit": audit_bot,
    "signed": signed_moves,
}

if __name__ == "__main__":
    print(json.dumps(list(JOBS[sys.argv[1]](*sys.argv[2:]))))
