"""Checking the transaction that deployed a contract."""

from contextlib import suppress
from dataclasses import dataclass

from eth_typing import HexAddress, HexStr
from web3.types import Nonce
from web3.utils.address import get_create_address

from plyproof.contracts.factory import FACTORY, shared_address
from plyproof.contracts.releases import Release, arena_releases
from plyproof.errors import NodeError, UnknownCode
from plyproof.rpc.node import Node, data, quantity
from plyproof.rpc.transport import RpcError, attempts

_MOST_LAG = 16
"""Blocks by which one of a provider's nodes may trail another."""


def created_address(deployer: str, nonce: int) -> str:
    return get_create_address(HexAddress(HexStr(deployer)), Nonce(nonce))


@dataclass(frozen=True)
class Creation:
    deployer: str
    nonce: int
    """Zero for the factory, whose addresses depend on none."""
    constructor: bytes


def checked_creation(node: Node, address: str, block: int, release: Release) -> Creation | None:
    """How `address` was deployed with the release's constructor. None if the node cannot tell.

    Another constructor could leave the same code behind with planted storage, such as credits. `block` is
    from that storage too, so a block without the transaction is as bad as the wrong constructor.
    """
    if address == shared_address(release.artifact):
        return Creation(FACTORY, 0, release.artifact.bytecode)
    for last in attempts(3):
        creations = _creations_in(node, block)
        if creations and address in creations:
            # Any release's constructor leaves sound storage, and the embedded chain upgrades its arena.
            if any(known.has(creations[address].constructor, "bytecode") for known in arena_releases()):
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

    with suppress(RpcError):
        if (creations := node.ask(read, "eth_getBlockByNumber", hex(block), True)) is not None:
            return creations
    for other in node.others():
        with suppress(NodeError):
            if (creations := other.ask(read, "eth_getBlockByNumber", hex(block), True)) is not None:
                return creations
    return None
