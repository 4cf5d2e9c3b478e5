"""Many transactions in flight at once, for the roles that must not wait a block for each."""

from collections.abc import Callable
from typing import NamedTuple

from plyproof._util.reporting import Notices, Report
from plyproof.chain.rpc.node import Call
from plyproof.chain.tx.journal import Entry, idempotency_key
from plyproof.chain.tx.sender import Sender
from plyproof.errors import Reverted


class PreparedTransaction(NamedTuple):
    call: Call
    words: str
    """What it does, as a log line would say it: "the bot plays e4"."""


class _Flight(NamedTuple):
    entry: Entry
    words: str


class Outbox:
    def __init__(self, sender: Sender, report: Report) -> None:
        self.sender, self._report, self._notices = sender, report, Notices(report)
        self._flights: dict[str, _Flight] = {}

    @property
    def busy(self) -> bool:
        return bool(self._flights)

    def has(self, key: str) -> bool:
        """Whether an action is under way or done, perhaps from an earlier run."""
        return key in self._flights or self.sender.under_way(key) is not None

    def post(self, key: str, subject: str, prepare: Callable[[], PreparedTransaction]) -> None:
        """Prepare and send an action, unless it has been. A refusal is reported, and is no error."""
        if self.has(key):
            return
        prepared = prepare()
        try:
            self.submit(prepared, subject)
        except Reverted as revert:
            self._notices.say(key, f"{subject}: the contract refused {prepared.call.what}: {revert.reason}.")

    def submit(self, prepared: PreparedTransaction, subject: str) -> None:
        entry = self.sender.submit(prepared.call)
        self._flights[idempotency_key(prepared.call)] = _Flight(entry, f"{subject}: {prepared.words}")

    def poll(self) -> None:
        """Report what has been mined, and keep the rest moving."""
        self.sender.poll()
        pending = {entry.hashes[0] for entry in self.sender.pending()} if self._flights else set()
        for key, (entry, words) in list(self._flights.items()):
            if entry.hashes[0] in pending:
                continue
            if receipt := self.sender.receipt(entry):
                fate = "" if receipt.succeeded else ", but the transaction failed"
                self._report(f"{words}{fate} ({receipt.gas:,} gas, {receipt.tx}).")
            elif self.sender.under_way(key):
                # The node lags, and has no receipt yet.
                continue
            else:
                self._report(
                    f"{words}, but the node has no receipt for it. The ledger will show if it landed."
                )
            del self._flights[key]
