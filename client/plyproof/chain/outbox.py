"""Many transactions in flight at once, for the roles that must not wait a block for each."""

from collections.abc import Callable
from typing import NamedTuple

from plyproof.chain.journal import Entry, intent_of
from plyproof.chain.node import Call
from plyproof.chain.reverts import Reverted
from plyproof.chain.sender import Sender
from plyproof.reporting import Notices, Report


class Errand(NamedTuple):
    call: Call
    words: str
    """What it does, as a log line would say it: "the bot plays e4"."""


class _Flight(NamedTuple):
    entry: Entry
    words: str
    budgeted: bool


class Outbox:
    def __init__(self, sender: Sender, report: Report) -> None:
        self.sender, self._report, self._notices = sender, report, Notices(report)
        self._flights: dict[str, _Flight] = {}
        self._paid = 0

    @property
    def busy(self) -> bool:
        return bool(self._flights)

    @property
    def spent(self) -> int:
        """For budgeted transactions: what the mined ones cost, and the most that the others may."""
        return self._paid + sum(
            flight.entry.most_cost for flight in self._flights.values() if flight.budgeted
        )

    @property
    def committed(self) -> int:
        """The most that the transactions in flight may still take from the balance."""
        return sum(flight.entry.most_cost for flight in self._flights.values())

    def has(self, deed: str) -> bool:
        """Whether a deed is under way or done, perhaps from an earlier run."""
        return deed in self._flights or self.sender.under_way(deed) is not None

    def post(self, deed: str, subject: str, prepare: Callable[[], Errand], *, budgeted: bool = False) -> None:
        """Prepare and send a deed, unless it has been. A refusal is reported, and is no error."""
        if self.has(deed):
            return
        errand = prepare()
        try:
            self.submit(errand, subject, budgeted=budgeted)
        except Reverted as revert:
            self._notices.say(deed, f"{subject}: the contract refused {errand.call.what}: {revert.reason}.")

    def submit(self, errand: Errand, subject: str, *, budgeted: bool = False) -> None:
        entry = self.sender.submit(errand.call)
        self._flights[intent_of(errand.call)] = _Flight(entry, f"{subject}: {errand.words}", budgeted)

    def tend(self) -> None:
        """Report what has been mined, and keep the rest moving."""
        self.sender.tend()
        pending = {entry.hashes[0] for entry in self.sender.pending()} if self._flights else set()
        for deed, (entry, words, budgeted) in list(self._flights.items()):
            if entry.hashes[0] in pending:
                continue
            if receipt := self.sender.receipt(entry):
                self._paid += receipt.cost if budgeted else 0
                fate = "" if receipt.succeeded else ", but the transaction failed"
                self._report(f"{words}{fate} ({receipt.gas:,} gas, {receipt.tx}).")
            elif self.sender.under_way(deed):
                # The node lags, and has no receipt yet.
                continue
            else:
                self._report(f"{words}, but the transaction was dropped.")
            del self._flights[deed]
