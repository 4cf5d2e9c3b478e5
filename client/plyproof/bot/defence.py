"""Defending every bond of an account, in its present arena and in those that it has left."""

from collections.abc import Iterator
from threading import Event

from plyproof.arena.tracker import Snapshot, Tracker
from plyproof.audit.words import DISPUTE_ENDS
from plyproof.chain import Connection
from plyproof.contracts.records import DisputeVerdict
from plyproof.dispute.turns import OpenDispute, Turns
from plyproof.judge import Judge
from plyproof.reporting import Failures, Notices, Report
from plyproof.scheduler import Alarm
from plyproof.tx.outbox import Outbox


class Defence:
    def __init__(self, chain: Connection, outbox: Outbox, judge: Judge, alarm: Alarm, report: Report) -> None:
        self._chain, self._operator, self._notices = chain, outbox.sender.address, Notices(report)
        self.turns = Turns("operator", outbox, judge, alarm)
        self._others: dict[str, tuple[Connection, Tracker] | None] = {}
        """By address, the account's other arenas. None if it has no bond there."""
        self._addresses = [address for address in chain.deployment().arenas if address != chain.arena.address]
        self.open: list[OpenDispute] = []

    def attend(self, snapshot: Snapshot, failures: Failures, patient: Event | None) -> None:
        """`snapshot` is of the present arena. Whichever bots the daemon serves, every bond is defended."""
        disputes = list(self._disputes(self._chain, snapshot))
        for address in self._addresses:
            with failures.of(f"The arena at {address}"):
                if other := self._other(address):
                    chain, tracker = other
                    disputes += self._disputes(chain, tracker.refresh())
        self.open = disputes
        self.turns.take(disputes, snapshot.head.timestamp, failures, patient)

    def _other(self, address: str) -> tuple[Connection, Tracker] | None:
        if address not in self._others:
            chain = self._chain.at(address)
            bonded = any(bot.operator == self._operator and bot.holds_bond for bot in chain.arena.bots())
            self._others[address] = (chain, Tracker(chain.arena, lambda *_: False)) if bonded else None
        return self._others[address]

    def _disputes(self, chain: Connection, snapshot: Snapshot) -> Iterator[OpenDispute]:
        for dispute in snapshot.disputes:
            bot = snapshot.bot_in(dispute)
            if bot.operator != self._operator:
                continue
            if dispute.verdict is DisputeVerdict.OPEN:
                news = f"{dispute.challenger} challenges ply {dispute.ply} of match {dispute.match_id}"
                yield OpenDispute(chain, bot, dispute)
            else:
                news = DISPUTE_ENDS[dispute.verdict]
            self._notices.say(f"{chain.arena.address} {dispute.id}", f"Dispute {dispute.id}: {news}.")
