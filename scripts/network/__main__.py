"""Make the data, train the network of `chess-nn`, and write its weights.

python -m scripts.network

It needs Stockfish 15.1 on PATH. Each finished batch of positions is kept in build/network, so a run that is
cut off goes on from there. Other weights are another game: see docs/chess-network.md.
"""

import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plyproof.games.chess.network import WEIGHTS_FILE
from scripts.network.positions import close_game, labelled, wild_game
from scripts.network.training import error, train

FOLDER = Path(__file__).parents[2] / "build" / "network"
BATCH = 125_000
STYLES = dict.fromkeys(range(10), wild_game) | dict.fromkeys(range(100, 118), close_game)
"""By the seed of each batch."""
HELD_OUT = (0, 100)
EPOCHS, SEED = 24, 0


def batch(seed: int) -> NDArray[np.void]:
    path = FOLDER / f"{seed:03}.npy"
    if not path.exists():
        stockfish = shutil.which("stockfish") or sys.exit("Put Stockfish on PATH.")
        np.save(
            partial := path.with_name(f"partial-{path.name}"), labelled(stockfish, STYLES[seed], seed, BATCH)
        )
        partial.replace(path)
        print(f"Labelled batch {seed}.", flush=True)
    samples: NDArray[np.void] = np.load(path)
    return samples


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        batches = dict(zip(STYLES, pool.map(batch, STYLES), strict=True))
    held_out = np.concatenate([batches.pop(seed) for seed in HELD_OUT])
    samples = np.concatenate(list(batches.values()))
    weights = train(
        samples, EPOCHS, SEED, lambda epoch, loss: print(f"Epoch {epoch}: {loss:.5f}", flush=True)
    )
    WEIGHTS_FILE.write_bytes(weights.astype(np.int8).tobytes())
    share = error(weights, held_out) / error(np.zeros_like(weights), held_out)
    print(
        f"Trained on {len(samples):,}. On {len(held_out):,} others the error is {share:.0%} of the tables'."
    )


if __name__ == "__main__":
    main()
