"""The memory and time that `analyze chess` takes to annotate a small and a large PGN file.

python -m benchmarks.pgn

The games are 20 random plies with a clock on each. The search has depth 1, so the figures are the file's.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import chess.pgn

PLIES, DIFFERENT = 20, 100


def random_game(rng: Random) -> str:
    game, board = chess.pgn.Game(), chess.Board()
    node: chess.pgn.GameNode = game
    while board.ply() < PLIES and not board.is_game_over():
        board.push(rng.choice(list(board.legal_moves)))
        node = node.add_variation(board.peek())
        node.set_clock(180 - board.ply())
    return f"{game}\n\n"


def measure(folder: Path, games: str, copies: int) -> str:
    source = folder / "games.pgn"
    source.write_text(games * copies)
    options = ["--positions", str(source), "--export", str(folder / "out.pgn"), "--depth", "1", "--json"]
    command = [sys.executable, "-m", "plyproof", "analyze", "chess", *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return (
        f"{DIFFERENT * copies:>6,} games, {source.stat().st_size / 1e6:.1f} MB: "
        f"{megabytes:.0f} MB of memory at most, {usage.ru_utime + usage.ru_stime:.0f} s of CPU"
    )


def main() -> None:
    rng = Random(0)
    games = "".join(random_game(rng) for _ in range(DIFFERENT))
    with tempfile.TemporaryDirectory() as folder:
        for copies in 1, 100:
            print(measure(Path(folder), games, copies), flush=True)


if __name__ == "__main__":
    main()
