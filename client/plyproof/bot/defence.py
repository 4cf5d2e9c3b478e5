"""Defending every bond of an account, in its present arena and in those that it has left."""

from collections.abc import Iterator, Sequence
from threading import Event

from plyproof._util.reporting import Failures, Notices, Report
from plyproof._util.units import format_ether
from plyproof.audit.words import DISPUTE_ENDS
from plyproof.bot.books import Books
from plyproof.chain import Connection
from plyproof.chain.arena.costs import STEP_GAS, WITHDRAWAL_GAS, defence_gas
from plyproof.chain.arena.tracker import Snapshot, Tracker
from plyproof.chain.contracts.records import DisputeVerdict
from plyproof.chain.tx.fees import forecast_price
from plyproof.chain.tx.journal import idempotency_key
from plyproof.chain.tx.outbox import Outbox, PreparedTransaction
from plyproof.dispute.player import OpenDispute, Turns, lapsed
from plyproof.engines.judge import Judge
from plyproof.engines.scheduler import Alarm


class Defence:
    def __init__(
        self, chain: Connection, books: Books, outbox: Outbox, judge: Judge, alarm: Alarm, report: Report
    ) -> None:
        self._chain, self._operator, self._notices = chain, outbox.sender.address, Notices(report)
        self._books, self._outbox = books, outbox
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
        self.open, now = disputes, snapshot.head.timestamp
        with failures.of("Disputes"):
            disputes = self._affordable(disputes, now) if len(disputes) > 1 else disputes
        self.turns.take(disputes, now, failures, patient)

    def collect(self) -> bool:
        """Withdraw the credit from each arena where it is worth twice the gas. Returns whether any is."""
        collecting = False
        for chain in (self._chain, *(other[0] for other in self._others.values() if other)):
            call = chain.arena.withdraw(self._operator)
            if (credit := chain.arena.credit(self._operator)) > 2 * WITHDRAWAL_GAS * self._books.funds.price:
                prepared = PreparedTransaction(call, f"collected {format_ether(credit)}")
                self._outbox.post(idempotency_key(call), "Credit", lambda: prepared)  # noqa: B023
                collecting = True
        return collecting

    def _affordable(self, disputes: Sequence[OpenDispute], now: int) -> list[OpenDispute]:
        node = self._chain.node
        wei = node.balance(self._operator) - self._books.upkeep_pending
        chosen = within_means(disputes, wei // max(forecast_price(node), 1), now)
        if len(chosen) < len(disputes):
            line = f"The balance cannot pay for every open dispute, so some wait. Fund {self._operator}."
            self._notices.say("balance", line)
        return chosen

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


def within_means(disputes: Sequence[OpenDispute], gas: int, now: int) -> list[OpenDispute]:
    """The disputes to go on with, when there is ether for so much gas.

    Gas that is spread over all of them wins none. So those nearest their end are finished first, and their
    stakes pay for the rest. One that is about to be forfeited is answered if all such can be.
    """
    chosen, left = [], gas - WITHDRAWAL_GAS
    for each in sorted(disputes, key=lambda each: (_gas_left(each, now), each.dispute.deadline)):
        dispute = each.dispute
        if dispute.challenger_to_move and dispute.step < 2 and now <= dispute.deadline:
            # The operator has put nothing into it yet, so a challenger that stalls must hold nothing.
            chosen.append(each)
            continue
        is_first = left == gas - WITHDRAWAL_GAS
        left -= _gas_left(each, now)
        if left >= 0 or is_first:
            chosen.append(each)
    waiting = [each for each in disputes if each not in chosen and not each.dispute.challenger_to_move]
    late = [each for each in waiting if each.dispute.deadline - now < each.bot.terms.dispute_clock // 4]
    return chosen + late if len(late) * STEP_GAS <= gas - WITHDRAWAL_GAS else chosen


def _gas_left(each: OpenDispute, now: int) -> int:
    _, bot, dispute = each
    return STEP_GAS if lapsed(dispute, now) else defence_gas(bot.terms, dispute.step)
