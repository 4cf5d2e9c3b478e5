"""Following the live part of an arena from block to block, for the roles that run for days."""

from collections.abc import Callable
from dataclasses import dataclass

from plyproof.arena.binding import Arena
from plyproof.contracts.records import Bot, Counts, Dispute, DisputeVerdict, Match
from plyproof.rpc.node import Block


@dataclass(frozen=True)
class Snapshot:
    """The arena at one block."""

    head: Block
    counts: Counts
    bots: dict[int, Bot]
    matches: list[Match]
    """Those that the tracker's caller wants."""
    disputes: list[Dispute]
    """Those that are open, or have ended since the snapshot before."""


class Tracker:
    """It reads views and no logs. After a reorg it reads everything again."""

    def __init__(self, arena: Arena, wanted: Callable[[Match, Bot, Block], bool]) -> None:
        """A match that is once unwanted is not read again."""
        self._arena, self._wanted = arena, wanted
        self._last: Snapshot | None = None

    def refresh(self) -> Snapshot:
        arena, last = self._arena, self._last
        head = arena.node.head()
        if last and last.head.hash == head.hash:
            return last
        if last and not arena.node.is_canonical(last.head):
            last = None

        counts = arena.counts(head.number)
        bots = {bot.id: bot for bot in arena.bots(head.number)}
        matches = arena.matches_by_id([match.id for match in last.matches], head.number) if last else []
        first = last.counts.matches + 1 if last else 1
        matches += arena.matches(first=first, last=counts.matches, block=head.number)
        matches = [match for match in matches if self._wanted(match, bots[match.bot_id], head)]

        self._last = Snapshot(head, counts, bots, matches, self._disputes(last, counts, head))
        return self._last

    def _disputes(self, last: Snapshot | None, counts: Counts, head: Block) -> list[Dispute]:
        were_open = {d.id for d in last.disputes if d.verdict is DisputeVerdict.OPEN} if last else set()
        first_new = last.counts.disputes + 1 if last else 1
        first = min(were_open, default=first_new)
        disputes = self._arena.disputes(first, head.number) if first <= counts.disputes else []
        return [
            dispute
            for dispute in disputes
            if dispute.verdict is DisputeVerdict.OPEN
            or dispute.id in were_open
            or (last and dispute.id >= first_new)
        ]
