"""Loads the compiled contracts, and builds the calls that deploy them.

Through the standard CREATE2 factory a contract has the same address on every chain. A game may take data in
a second transaction: contracts/IInstall.sol describes it.

The address is a hash of the factory, a salt and the deployment code. So it proves the constructor, whoever
sent the transaction and whatever became of its block.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from eth_hash.auto import keccak

from plyproof._util.units import checksummed
from plyproof.chain.contracts.abi import members
from plyproof.errors import InconclusiveError
from plyproof.games.base import ARTIFACTS, AnyGame


@dataclass(frozen=True)
class Artifact:
    name: str
    source: str
    compiler: str
    abi: list[dict[str, Any]]
    bytecode: bytes
    runtime: bytes
    input: dict[str, Any]
    """The compiler's standard JSON input, which reproduces the bytecode."""


@cache
def load_artifact(path: Path) -> Artifact:
    try:
        fields = json.loads(path.read_text("utf-8"))
        code = {key: bytes.fromhex(fields[key].removeprefix("0x")) for key in ("bytecode", "runtime")}
        return Artifact(**fields | code)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InconclusiveError(f"Cannot load the compiled contract {path}: {error}") from error


def arena_artifact() -> Artifact:
    return load_artifact(ARTIFACTS / "Arena.json")


def plain_game() -> Artifact:
    """The finger game adds nothing to IGame, so its ABI, sources and settings stand for any game's."""
    return load_artifact(ARTIFACTS / "Fingers.json")


def game_abi() -> list[dict[str, Any]]:
    return plain_game().abi


FACTORY = "0x4e59b44847b379578588920cA78FbF26c0B4956C"
FACTORY_CODE = bytes.fromhex(
    "7f" + "ff" * 31 + "e03601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
)
_SALT = bytes(32)


def shared_address(artifact: Artifact) -> str:
    """Returns the address at which the factory creates a contract, by EIP-1014."""
    digest = keccak(b"\xff" + bytes.fromhex(FACTORY[2:]) + _SALT + keccak(artifact.bytecode))
    return checksummed("0x" + digest[12:].hex())


def factory_input(artifact: Artifact) -> bytes:
    """What to send to the factory."""
    return _SALT + artifact.bytecode


INSTALLED = keccak(b"installed()")[:4]
"""The call that asks whether the data is there."""


def data_of(game: AnyGame) -> bytes | None:
    path = game.data_file
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise InconclusiveError(f"Cannot read the data of {game.name}: {error}") from error


def install_input(game: AnyGame) -> bytes | None:
    """What to send to the game's contract once it is deployed, or None if it needs nothing."""
    data = data_of(game)
    if data is None:
        return None
    return members(load_artifact(game.artifact).abi, "function")["install"].encode(data)


def data_creation(data: bytes) -> bytes:
    """The code that creates a contract whose own code is a STOP and then the data."""
    # PUSH2 size, DUP1, PUSH1 10, PUSH0, CODECOPY, PUSH0, RETURN, and the STOP.
    return b"\x61" + (len(data) + 1).to_bytes(2) + bytes.fromhex("80600a5f395ff300") + data
