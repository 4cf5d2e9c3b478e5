"""Write what the contract of `chess-nn` takes from games/chess/network.py and its weights.

python scripts/solidity_constants.py    the first step of `make contracts`
"""

from pathlib import Path

from eth_hash.auto import keccak

from plyproof.chain.contracts.artifacts import data_creation
from plyproof.games.chess import network

TARGET = Path(__file__).resolve().parent.parent / "contracts" / "games" / "chess" / "NetworkConstants.sol"
NAMES = ("CLIP", "SHIFT", "BARE", "GRAIN", "DECIDED")


def source() -> str:
    weights = network.WEIGHTS_FILE.read_bytes()
    shape = (network.UNITS, network.ROWS, network.BUCKETS, len(weights))
    if shape != (32, 704, 8, 23_040) or not 0 < network.CLIP < 256:
        raise SystemExit("Network.sol is written for 32 units, 704 inputs, 8 buckets and a CLIP of one byte.")
    return "\n".join(
        [
            "// SPDX-License-Identifier: MIT",
            "pragma solidity ^0.8.39;",
            "",
            "// Written by `make contracts` from plyproof/games/chess/network.py, which explains them.",
            *(f"int256 constant {name} = {getattr(network, name)};" for name in NAMES),
            "",
            "// The hash of the code that Weights.install makes of plyproof/games/chess/network.bin.",
            f"bytes32 constant CREATION_HASH = 0x{keccak(data_creation(weights)).hex()};",
            "",
        ]
    )


if __name__ == "__main__":
    TARGET.write_text(source(), "utf-8", newline="\n")
