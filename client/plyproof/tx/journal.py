"""An account's recent transactions, written down before they are sent."""

import json
from dataclasses import dataclass
from pathlib import Path

from plyproof.database import Database
from plyproof.rpc.node import Call
from plyproof.tx.fees import Fees

FORMAT = 1
KEPT = 1024
"""Mined transactions are kept this many nonces back, since a reorg can make them pending again."""

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS sent (nonce INTEGER PRIMARY KEY, intent TEXT NOT NULL, entry TEXT NOT NULL)",
    "CREATE INDEX IF NOT EXISTS sent_by_intent ON sent (intent)",
)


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

    @property
    def most_cost(self) -> int:
        return self.gas * self.fees.most + self.call.value


class Journal:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, "transaction journal", FORMAT, _SCHEMA)

    def save(self, entry: Entry) -> None:
        call = vars(entry.call) | {"data": entry.call.data.hex()}
        text = json.dumps(vars(entry) | {"call": call, "fees": vars(entry.fees)})
        with self._database.writing() as db:
            db.execute("REPLACE INTO sent VALUES (?, ?, ?)", (entry.nonce, idempotency_key(entry.call), text))
            db.execute("DELETE FROM sent WHERE nonce < ?", (entry.nonce - KEPT,))

    def remove(self, entry: Entry) -> None:
        with self._database.writing() as db:
            db.execute(
                "DELETE FROM sent WHERE nonce = ? AND intent = ?", (entry.nonce, idempotency_key(entry.call))
            )

    def since(self, nonce: int) -> list[Entry]:
        return self._select("nonce >= ?", nonce)

    def latest(self, key: str) -> Entry | None:
        entries = self._select("intent = ?", key)
        return entries[-1] if entries else None

    def refresh(self, entry: Entry) -> Entry | None:
        """The entry as it stands now, unless it has been given up."""
        return next(
            (e for e in self._select("nonce = ?", entry.nonce) if e.hashes[0] == entry.hashes[0]), None
        )

    def _select(self, condition: str, value: int | str) -> list[Entry]:
        with self._database.reading() as db:
            rows = db.execute(f"SELECT entry FROM sent WHERE {condition} ORDER BY nonce", (value,)).fetchall()
        entries = []
        for (text,) in rows:
            fields = json.loads(text)
            call = Call(**fields["call"] | {"data": bytes.fromhex(fields["call"]["data"])})
            entries.append(Entry(**fields | {"call": call, "fees": Fees(**fields["fees"])}))
        return entries
