"""Recognising deployed code. The client trusts code that it knows, and never an address."""

import json
from dataclasses import dataclass
from functools import cache

import rlp
from eth_hash.auto import keccak

from plyproof.chain.artifacts import Artifact, load_artifact
from plyproof.chain.node import Node, data, quantity
from plyproof.chain.transport import RpcError
from plyproof.chain.units import checksummed
from plyproof.errors import Trouble
from plyproof.games import AnyGame, game_names, get_game
from plyproof.games.base import ARTIFACTS


class UnknownCode(Trouble):
    """A contract is not one that this client knows, so nothing that it says can be relied on."""


def fingerprint(code: bytes) -> str:
    """The hash of code without solc's trailing metadata, which is never run and differs between tools."""
    metadata = int.from_bytes(code[-2:]) + 2
    return keccak(code[:-metadata] if metadata < len(code) else code).hex()


@cache
def _released() -> dict[str, list[str]]:
    """The fingerprints of each contract's released versions, by contract name and part."""
    released: dict[str, list[str]] = json.loads((ARTIFACTS / "released.json").read_text("utf-8"))
    return released


def is_runtime_of(code: bytes, artifact: Artifact) -> bool:
    return fingerprint(code) in (
        fingerprint(artifact.runtime),
        *_released().get(f"{artifact.name}.runtime", ()),
    )


def is_constructor_of(code: bytes, artifact: Artifact) -> bool:
    known = (fingerprint(artifact.bytecode), *_released().get(f"{artifact.name}.bytecode", ()))
    return fingerprint(code) in known


def identify_game(code: bytes) -> AnyGame | None:
    for name in game_names():
        try:
            game = get_game(name)
            if is_runtime_of(code, load_artifact(game.artifact)):
                return game
        except Trouble:
            # One broken plug-in must not hide the other games.
            continue
    return None


def created_address(deployer: str, nonce: int) -> str:
    return checksummed("0x" + keccak(rlp.encode([data(deployer), nonce]))[12:].hex())


@dataclass(frozen=True)
class Creation:
    deployer: str
    nonce: int
    constructor: bytes


def find_creation(node: Node, address: str, block: int) -> Creation | None:
    """The transaction in `block` that deployed `address`, if the node has it.

    Another constructor could leave the same code behind with planted storage, such as credits.
    """

    def search(fields: dict[str, list[dict[str, str]]] | None) -> Creation | None:
        for tx in fields["transactions"] if fields else ():
            if not tx.get("to") and created_address(tx["from"], quantity(tx["nonce"])) == address:
                return Creation(tx["from"], quantity(tx["nonce"]), data(tx["input"]))
        return None

    try:
        return node.ask(search, "eth_getBlockByNumber", hex(block), True)
    except RpcError:
        return None
