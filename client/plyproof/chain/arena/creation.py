"""Finding and checking the transaction that deployed a contract."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import rlp
from eth_hash.auto import keccak

from plyproof._util.units import checksummed
from plyproof.chain.arena.binding import Arena
from plyproof.chain.arena.logs import SCAN_REQUESTS
from plyproof.chain.contracts.artifacts import FACTORY, shared_address
from plyproof.chain.contracts.releases import Release, arena_releases
from plyproof.chain.rpc.node import Node, data, quantity
from plyproof.chain.rpc.transport import RpcError, attempts, is_rate_limit
from plyproof.errors import NodeError, UnknownCode

T = TypeVar("T")

_MOST_LAG = 16
"""Blocks by which one of a provider's nodes may trail another."""
_MOST_NONCES = 50_000
"""How many of an account's first transactions are tried as a contract's deployment."""


@dataclass(frozen=True)
class Creation:
    deployer: str
    nonce: int
    """Zero for the factory, whose addresses depend on none."""
    constructor: bytes
    block: int = 0
    """Zero where no block was needed."""


def created_address(deployer: str, nonce: int) -> str:
    return checksummed(_created(deployer, nonce).hex())


def derives_from(node: Node, address: str, deployer: str) -> bool:
    """Whether an address is that of a contract that `deployer` created under one of its nonces."""
    wanted, nonces = data(address), range(min(node.nonce(deployer), _MOST_NONCES))
    return any(_created(deployer, nonce) == wanted for nonce in nonces)


def checked_creation(node: Node, address: str, block: int, release: Release) -> Creation | None:
    """How an arena was deployed, by the block that it names. None if the node cannot tell.

    Another constructor could leave the same code behind with planted storage, such as credits. `block` is
    from that storage too, so a block without the transaction is as bad as the wrong constructor.
    """
    if address == shared_address(release.artifact):
        return Creation(FACTORY, 0, release.artifact.bytecode)
    for last in attempts(3):
        creations = _creations_in(node, block)
        if creations and address in creations:
            return require_known_constructor(address, creations[address])
        if not _has_own_numbers(node):
            return None
        if last and creations is None and block <= node.head().number + _MOST_LAG:
            return None
    raise _forged(address)


def require_known_constructor(address: str, creation: Creation) -> Creation:
    """Any release's constructor will do: each leaves sound storage, and the embedded chain upgrades."""
    if not any(release.has(creation.constructor, "bytecode") for release in arena_releases()):
        raise _forged(address)
    return creation


def search_for_creation(node: Node, address: str) -> Creation | None:
    """The transaction that deployed a contract, by bisecting the chain's old states for its first code.

    None if another contract created it, or if no node keeps those states.
    """

    def first_block(source: Node) -> int:
        blocks = range(source.head().number)
        return bisect_left(blocks, True, key=lambda block: bool(source.code(address, block)))

    block = _from_any(node, first_block)
    return None if block is None else (_creations_in(node, block) or {}).get(address)


def has_sent_a_registration(arena: Arena, operator: str) -> bool:
    """Whether an operator is seen to sign a transaction, in the block of its latest bot. No contract can."""
    block = _from_any(arena.node, partial(_latest_registration, arena, operator))
    sent = None if block is None else _from_any(arena.node, partial(_senders_in, block))
    return operator.lower() in (sent or ())


def _created(deployer: str, nonce: int) -> bytes:
    return keccak(rlp.encode([data(deployer), nonce]))[12:]


def _forged(address: str) -> UnknownCode:
    return UnknownCode(f"The arena at {address} was set up by unknown code, so its storage may be forged.")


def _has_own_numbers(node: Node) -> bool:
    try:
        return node.has_own_numbers
    except RpcError:
        return False


def _from_any(node: Node, ask: Callable[[Node], T | None]) -> T | None:
    """The answer of the first of the chain's nodes that still has one. An outage is raised."""
    try:
        if (answer := ask(node)) is not None:
            return answer
    except RpcError as error:
        if is_rate_limit(error):
            raise
    for other in node.others():
        with suppress(NodeError):
            if (answer := ask(other)) is not None:
                return answer
    return None


def _creations_in(node: Node, block: int) -> dict[str, Creation] | None:
    """The contracts that a block's transactions deployed, by address. None if no node has the block."""

    def read(fields: Any) -> dict[str, Creation] | None:
        if fields is None:
            return None
        sent = [tx for tx in fields["transactions"] if not tx.get("to") and "nonce" in tx]
        made = [Creation(tx["from"], quantity(tx["nonce"]), data(tx["input"]), block) for tx in sent]
        return {created_address(creation.deployer, creation.nonce): creation for creation in made}

    return _from_any(node, lambda source: source.ask(read, "eth_getBlockByNumber", hex(block), True))


def _senders_in(block: int, node: Node) -> set[str] | None:
    def read(fields: Any) -> set[str] | None:
        return None if fields is None else {tx["from"].lower() for tx in fields["transactions"]}

    return node.ask(read, "eth_getBlockByNumber", hex(block), True)


def _latest_registration(arena: Arena, operator: str, node: Node) -> int | None:
    """The block of an operator's latest bot, searching back in ranges as wide as the node allows."""

    def read(logs: Any) -> int | None:
        return max((quantity(log["blockNumber"]) for log in logs or ()), default=None)

    topics = [arena.events["BotRegistered"].topic, None, f"{int(operator, 16):#066x}"]
    last = node.head().number
    span = last + 1
    for _ in range(SCAN_REQUESTS):
        first = max(last - span + 1, 0)
        query = {"address": arena.address, "topics": topics, "fromBlock": hex(first), "toBlock": hex(last)}
        try:
            block = node.ask(read, "eth_getLogs", query)
        except RpcError:
            if first == last:
                raise
            span = (last - first + 1) // 2
            continue
        if block is not None or first == 0:
            return block
        last = first - 1
    return None
