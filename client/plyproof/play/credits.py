"""Why the arena owes an account what it does."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from plyproof.chain import Connection
from plyproof.chain.arena.binding import Arena
from plyproof.chain.arena.costs import INSTALMENTS_SINCE, instalment, instalments, reward
from plyproof.chain.contracts.records import Bot, Dispute, DisputeVerdict, Status
from plyproof.chain.rpc.transport import RpcError

WON = (DisputeVerdict.REFUTED, DisputeVerdict.FORFEITED)
"""The verdicts that are the challenger's."""

_SPAN, _REQUESTS = 2000, 10


@dataclass(frozen=True)
class Credit:
    amount: int
    reason: str
    match: int | None = None
    dispute: int | None = None


def itemize(arena: Arena, account: str, total: int) -> list[Credit]:
    """The parts of an account's credit, oldest first. They add up to `total`, even where logs are missing."""
    parts: list[Credit] = []
    # A withdrawal takes everything, so the credit is the sum of the latest entries.
    with suppress(RpcError):
        for tx, amount in _entries(arena, account) if total else ():
            if amount > total:
                break
            parts[:0] = _reasons(arena, account, tx, amount)
            if not (total := total - amount):
                break
    return [Credit(total, "earlier credit"), *parts] if total else parts


def took_the_bond(chain: Connection, dispute: Dispute, bot: Bot) -> bool | None:
    """Whether this dispute slashed the bot: only the first that it loses does. None if that is not known."""
    if dispute.verdict not in WON or bot.status is not Status.SLASHED:
        return False
    arena = chain.arena
    chain.index.update()
    if chain.index.lost_disputes(bot.id) == 1:
        return True
    with suppress(RpcError):
        head = arena.node.head().number
        return bool(_logs(arena, "BondSlashed", [bot.id, dispute.id], dispute.last_block, head))
    return None


def _logs(arena: Arena, event: str, indexed: list[int], first: int, last: int) -> list[dict[str, Any]]:
    topics = [arena.events[event].topic, *(f"{value:#066x}" for value in indexed)]
    query = {"address": arena.address, "fromBlock": hex(first), "toBlock": hex(last), "topics": topics}
    return arena.node.ask(lambda logs: list(logs or ()), "eth_getLogs", query)


def _entries(arena: Arena, account: str) -> Iterator[tuple[str, int]]:
    """Each transaction that credited the account, with its sum, newest first."""
    head, floor = arena.node.head().number, arena.deployment_block
    for last in range(head, floor - 1, -_SPAN)[:_REQUESTS]:
        sums: dict[str, int] = defaultdict(int)
        for log in _logs(arena, "Credited", [int(account, 16)], max(last - _SPAN + 1, floor), last):
            sums[log["transactionHash"]] += int(log["data"], 16)
        yield from reversed(sums.items())


def _reasons(arena: Arena, account: str, tx: str, amount: int) -> list[Credit]:
    """One transaction's credit, told apart by the events beside it."""
    receipt, names = arena.node.receipt(tx), {event.topic: name for name, event in arena.events.items()}
    ids = {
        names.get(log["topics"][0]): int(log["topics"][1], 16)
        for log in (receipt.logs if receipt else ())
        if log["address"] == arena.address.lower() and len(log["topics"]) > 1
    }
    parts = []
    if "DisputeEnded" in ids or "DisputeMoved" in ids:
        parts = list(_of_dispute(arena, account, ids))
    rest = amount - sum(part.amount for part in parts)
    if rest <= 0:
        return parts if rest == 0 else [Credit(amount, "several disputes")]
    if number := ids.get("MatchEnded") or ids.get("Moved") or ids.get("MatchRecorded"):
        fate = "returned, as the bot did not earn it" if arena.match(number).player == account else "earned"
        return [*parts, Credit(rest, f"the entry fee of match {number}, {fate}", number)]
    if number := ids.get("BotStatusChanged"):
        return [*parts, Credit(rest, f"the bond of bot {number}, released")]
    return [*parts, Credit(rest, f"the transaction {tx[:10]}")]


def _of_dispute(arena: Arena, account: str, ids: dict[str | None, int]) -> Iterator[Credit]:
    """`ids` has the first id in each of the transaction's events, by the event's name."""
    number = ids.get("DisputeEnded") or ids["DisputeMoved"]
    dispute = arena.dispute(number)
    match = arena.match(dispute.match_id)
    bot, won, slashed = arena.bot(match.bot_id), dispute.verdict in WON, "BondSlashed" in ids
    terms, ended, version = bot.terms, "DisputeEnded" in ids, arena.version
    # A move that ends a dispute earns no instalment.
    paid = instalments(terms, version, dispute.attack, dispute.step - ("DisputeMoved" in ids))
    rest, part = terms.stake - paid, "the rest of " * bool(paid)
    share, quarter = reward(terms), f"a quarter of the bond of bot {bot.id}"
    inherits = version >= INSTALMENTS_SINCE and match.keyless
    for payee, due, amount, reason in (
        (
            bot.operator,
            not ended,
            instalment(terms, version),
            f"an instalment of the stake in dispute {number}",
        ),
        (bot.operator, ended and not won, rest, f"{part}the challenger's stake in dispute {number}"),
        (dispute.challenger, ended and won, rest, f"{part}your stake in dispute {number}, returned"),
        (dispute.challenger, slashed, share, f"{quarter}, for winning dispute {number}"),
        (dispute.challenger, slashed and inherits, share, f"{quarter}, as the player has no account"),
        (match.player, slashed, share, f"{quarter}, as the player of match {match.id}"),
    ):
        if due and payee == account:
            yield Credit(amount, reason, match.id, number)
