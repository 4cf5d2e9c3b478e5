"""Recognising deployed code. The client trusts code that it knows, and never an address."""

import json
from dataclasses import dataclass
from functools import cache

import rlp
from eth_hash.auto import keccak

from plyproof.chain.artifacts import Artifact, load_artifact
from plyproof.chain.node import Node, data, quantity
from plyproof.chain.transport import RpcError, attempts
from plyproof.chain.units import checksummed
from plyproof.errors import Trouble
from plyproof.games import AnyGame, game_names, get_game
from plyproof.games.base import ARTIFACTS

_MOST_LAG = 16
"""Blocks by which one of a provider's nodes may trail another."""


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


def checked_creation(node: Node, address: str, block: int, artifact: Artifact) -> Creation | None:
    """The transaction that deployed `address` with the artifact's constructor. None if the node cannot tell.

    Another constructor could leave the same code behind with planted storage, such as credits. `block` is
    from that storage too, so a block without the transaction is as bad as the wrong constructor.
    """
    for last in attempts(3):
        creations = _creations_in(node, block)
        if creations and address in creations:
            if is_constructor_of(creations[address].constructor, artifact):
                return creations[address]
            break
        if not _has_own_numbers(node):
            return None
        if last and creations is None and block <= node.head().number + _MOST_LAG:
            return None
    raise UnknownCode(f"The arena at {address} was set up by unknown code, so its storage may be forged.")


def _has_own_numbers(node: Node) -> bool:
    try:
        return node.has_own_numbers
    except RpcError:
        return False


def _creations_in(node: Node, block: int) -> dict[str, Creation] | None:
    """The contracts that a block's transactions deployed, by address. None if the node lacks the block."""

    def read(fields: dict[str, list[dict[str, str]]] | None) -> dict[str, Creation] | None:
        if fields is None:
            return None
        sent = [tx for tx in fields["transactions"] if not tx.get("to") and "nonce" in tx]
        made = [Creation(tx["from"], quantity(tx["nonce"]), data(tx["input"])) for tx in sent]
        return {created_address(creation.deployer, creation.nonce): creation for creation in made}

    try:
        return node.ask(read, "eth_getBlockByNumber", hex(block), True)
    except RpcError:
        return None
