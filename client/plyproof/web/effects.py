"""What an action will do to the ledger, and whether it has. A transaction's hash is never relied on: a wallet
may replace the transaction, or give a hash that no node knows."""

from contextlib import suppress
from typing import Literal, NamedTuple

from plyproof.chain import Connection
from plyproof.chain.contracts.records import Dispute, DisputeVerdict, Ending, Match
from plyproof.chain.rpc.node import BlockTag, quantity
from plyproof.chain.rpc.transport import RpcError
from plyproof.errors import InputError
from plyproof.web.fields import Body, Count, Word

State = Literal["done", "overtaken", "failed", "replaced", "pending", "unseen"]
"""The first four are final. An "overtaken" action answers a history that has moved on, so it cannot land."""


class Effect(Body):
    """A page stores this before its wallet is asked."""

    kind: Literal["open", "move", "end", "challenge", "turn", "withdraw"]
    subject: Count = 0
    """The bot, the match or the dispute."""
    after: Count = 0
    """The newest match or dispute before the action, which is to create a later one."""
    ply: Count = 0
    seen: Word = ""
    """The history hash that the action answers, or the credit that it collects."""

    @classmethod
    def on(cls, kind: Literal["move", "end", "turn"], subject: Match | Dispute) -> "Effect":
        return cls(kind=kind, subject=subject.id, seen=subject.history.hex())


class Progress(NamedTuple):
    state: State
    created: int | None = None
    nonce: int | None = None
    """The transaction's, once the node has seen it. Only this tells that another has taken its place."""


def progress(chain: Connection, effect: Effect, account: str, tx: str | None, nonce: int | None) -> Progress:
    node = chain.node
    receipt, queued = node.receipt(tx) if tx else None, has_queued(chain, account)
    # The nonce and the ledger are read at one block, so that a speed-up is never taken for a cancellation.
    block = node.head().number
    used = node.nonce(account, block)
    if tx and nonce is None:
        with suppress(RpcError):
            nonce = node.ask(lambda it: it and quantity(it["nonce"]), "eth_getTransactionByHash", tx)
    # InputError: a node that lags may not have the subject yet.
    with suppress(InputError):
        if settled := on_ledger(chain, effect, account, block):
            return settled
    if receipt and not receipt.succeeded:
        return Progress("failed")
    if receipt:
        return Progress("done" if effect.kind == "withdraw" else "unseen", nonce=nonce)
    if nonce is not None and used > nonce:
        return Progress("replaced")
    return Progress("pending" if queued else "unseen", nonce=nonce)


def has_queued(chain: Connection, account: str) -> bool:
    """Whether any transaction of the account waits in the node's pool."""
    node = chain.node
    return not chain.traits.mines_on_demand and node.nonce(account, "pending") > node.nonce(account)


def on_ledger(chain: Connection, effect: Effect, account: str, block: BlockTag = "latest") -> Progress | None:
    """None while the action can still land."""
    arena = chain.arena
    if effect.kind == "open":
        opened = arena.matches(effect.subject, account, first=effect.after + 1, block=block)
        return next((Progress("done", match.id) for match in opened if not match.recorded), None)
    if effect.kind == "withdraw":
        collected = effect.seen.isdecimal() and arena.credit(account) < int(effect.seen)
        return Progress("done") if collected else None
    if effect.kind == "turn":
        dispute = arena.dispute(effect.subject, block)
        moved = dispute.history.hex() != effect.seen or dispute.verdict is not DisputeVerdict.OPEN
        return Progress("done") if moved else None
    match = arena.match(effect.subject, block)
    moved, ended = match.history.hex() != effect.seen, match.ending is not Ending.NONE
    if effect.kind == "challenge":
        for dispute in arena.disputes(effect.after + 1, block):
            if (dispute.challenger, dispute.match_id, dispute.ply) == (account, match.id, effect.ply):
                return Progress("done", dispute.id)
        return Progress("overtaken") if moved else None
    if effect.kind == "move":
        return Progress("done") if moved else Progress("overtaken") if ended else None
    return Progress("done") if ended else Progress("overtaken") if moved else None
