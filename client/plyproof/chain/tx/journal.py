"""An account's recent transactions, written down before they are sent."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from plyproof._util.database import DamagedDatabase, Database
from plyproof.chain.rpc.node import Call, Urgency
from plyproof.chain.tx.fees import Fees
from plyproof.errors import StorageError

FORMAT = 1
KEPT = 1024
"""Mined transactions are kept this many nonces back, since a reorg can make them pending again."""

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS sent (nonce INTEGER PRIMARY KEY, intent TEXT NOT NULL, entry TEXT NOT NULL)",
    "CREATE INDEX IF NOT EXISTS sent_by_intent ON sent (intent)",
)
_REMEDY = "Wait until the account has no pending transaction, then delete the file."


def idempotency_key(call: Call) -> str:
    """A call with no key of its own is a repeat only while an equal one is pending."""
    return call.idempotency_key or f"{call.to} {call.value} {call.data.hex()}"


@dataclass
class Entry:
    nonce: int
    call: Call
    gas: int
    fees: Fees
    hashes: list[str]
    """Every version that was signed, oldest first. Any one of them may be the one that is mined."""
    sent_at: float
    offered_at: int = 0
    """For an urgent call, the chain's time when its fees were last set."""
    data_fee: int = 0
    """The most that a rollup may charge on top of the gas, if it is budgeted."""
    budgeted: bool = False
    """Whether a budget limits its cost. Only a sender that has the budget may raise its fees."""

    @property
    def most_cost(self) -> int:
        return self.gas * self.fees.most + self.data_fee + self.call.value


class Journal:
    """While its file cannot be used it goes on in memory, for the calls that would only revert if repeated.

    So a full disk or a damaged file stops no move and no defence. It does stop whatever could pay twice.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: Database | None = None
        self._unsaved: dict[int, Entry | None] = {}
        """By nonce, the changes that the file lacks. None is a removal."""
        self._failure: StorageError | None = None
        self._guard, self._sending = threading.RLock(), threading.RLock()
        self._file_lock = FileLock(f"{path}.sending")

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Held while choosing a nonce, against other threads and, if the disk allows, other processes."""
        with self._sending, ExitStack() as stack:
            with suppress(OSError):
                stack.enter_context(self._file_lock)
            yield

    def save(self, entry: Entry) -> None:
        """Raises StorageError if the file cannot be used, and the call is not safe to repeat."""
        with self._guard:
            if entry.call.is_safe_to_repeat or self.refresh(entry):
                self._change(entry.nonce, deepcopy(entry))
            else:
                self._read("nonce >= ?", entry.nonce - KEPT)
                self._write(self._unsaved | {entry.nonce: entry})

    def remove(self, entry: Entry) -> None:
        with self._guard:
            key = idempotency_key(entry.call)
            for stored in self._select("nonce = ?", entry.nonce, lambda e: e.nonce == entry.nonce):
                if idempotency_key(stored.call) == key:
                    self._change(entry.nonce, None)

    def since(self, nonce: int) -> list[Entry]:
        return self._select("nonce >= ?", nonce, lambda entry: entry.nonce >= nonce)

    def latest(self, key: str) -> Entry | None:
        entries = self._with_key(key)
        return entries[-1] if entries else None

    def refresh(self, entry: Entry) -> Entry | None:
        """The entry as it stands now, perhaps under another nonce, unless it has been given up."""
        alike = self._with_key(idempotency_key(entry.call))
        return next((other for other in alike if other.hashes[0] == entry.hashes[0]), None)

    def _with_key(self, key: str) -> list[Entry]:
        return self._select("intent = ?", key, lambda entry: idempotency_key(entry.call) == key)

    def _select(self, condition: str, value: int | str, fits: Callable[[Entry], bool]) -> list[Entry]:
        """`fits` says of an entry in memory what `condition` says of a row."""
        with self._guard:
            try:
                entries = [
                    entry for entry in self._read(condition, value) if entry.nonce not in self._unsaved
                ]
            except StorageError as error:
                self._warn(error)
                entries = []
            entries += [deepcopy(entry) for entry in self._unsaved.values() if entry and fits(entry)]
        return sorted(entries, key=lambda entry: entry.nonce)

    def _change(self, nonce: int, entry: Entry | None) -> None:
        self._unsaved = {n: change for n, change in self._unsaved.items() if n >= nonce - KEPT} | {
            nonce: entry
        }
        try:
            self._write(self._unsaved)
        except StorageError as error:
            self._warn(error)

    def _warn(self, error: StorageError) -> None:
        if self._failure is None:
            logging.getLogger(__name__).warning(
                "Warning: %s Until then, only transactions that carry no ether are sent.", error
            )
        self._failure = error

    def _open(self) -> Database:
        if self._database is None:
            self._database = Database(self._path, "transaction journal", FORMAT, _SCHEMA, _REMEDY)
        return self._database

    def _read(self, condition: str, value: int | str) -> list[Entry]:
        with self._open().reading() as db:
            rows = db.execute(f"SELECT entry FROM sent WHERE {condition}", (value,)).fetchall()
        try:
            return [_parse(text) for (text,) in rows]
        except (ValueError, TypeError, LookupError):
            raise self._open().damaged("an entry cannot be read") from None

    def _write(self, changes: dict[int, Entry | None]) -> None:
        with self._open().writing() as db:
            for nonce, entry in changes.items():
                db.execute("DELETE FROM sent WHERE nonce = ?", (nonce,))
                if entry:
                    db.execute(
                        "INSERT INTO sent VALUES (?, ?, ?)",
                        (nonce, idempotency_key(entry.call), _format(entry)),
                    )
                    db.execute("DELETE FROM sent WHERE nonce < ?", (nonce - KEPT,))
        if not isinstance(self._failure, DamagedDatabase):
            self._unsaved, self._failure = {}, None


def _format(entry: Entry) -> str:
    call = vars(entry.call) | {"data": entry.call.data.hex()}
    fields = vars(entry) | {"call": call, "fees": vars(entry.fees)}
    if entry.call.urgency is None:
        del call["urgency"], fields["offered_at"]
    if not entry.budgeted:
        del fields["data_fee"], fields["budgeted"]
    return json.dumps(fields)


def _parse(text: str) -> Entry:
    fields = json.loads(text)
    call = fields["call"] | {"data": bytes.fromhex(fields["call"]["data"])}
    if "urgency" in call:
        call["urgency"] = Urgency(*call["urgency"])
    return Entry(**fields | {"call": Call(**call), "fees": Fees(**fields["fees"])})
