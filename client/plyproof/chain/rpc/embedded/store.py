"""The embedded chain's file: py-evm's key-value state, with receipts and logs indexed beside it."""

import json
import sqlite3
import zlib
from pathlib import Path
from typing import Any

from eth.db.backends.base import BaseDB
from eth_hash.auto import keccak

from plyproof._util.database import Database

FORMAT = 1
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS state (key BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID",
    # Each block holds at most one transaction. Both columns are JSON, as JSON-RPC returns them.
    """CREATE TABLE IF NOT EXISTS transactions
       (block INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, body TEXT NOT NULL, receipt TEXT NOT NULL)""",
)
_REMEDY = "Restore it from a backup, or move it away to start a new chain."


def open_store(path: Path) -> Database:
    return Database(path, "embedded chain", FORMAT, _SCHEMA, _REMEDY)


class State(BaseDB):
    """The state within one SQLite transaction. Changes stay in memory until `save`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._changes: dict[bytes, bytes | None] = {}

    def __getitem__(self, key: bytes) -> bytes:
        if key in self._changes:
            value = self._changes[key]
        else:
            row = self._db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
            value = row[0] if row else None
            # The trie's nodes, the code and the headers are each stored under their own hash.
            if value is not None and len(key) == 32 and keccak(value) != key:
                raise sqlite3.DatabaseError("a value does not match its hash")
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: bytes, value: bytes) -> None:
        self._changes[key] = value

    def __delitem__(self, key: bytes) -> None:
        self._changes[key] = None

    def is_empty(self) -> bool:
        return self._db.execute("SELECT 1 FROM state LIMIT 1").fetchone() is None

    def save(self) -> None:
        for key, value in self._changes.items():
            if value is None:
                self._db.execute("DELETE FROM state WHERE key = ?", (key,))
            else:
                self._db.execute("REPLACE INTO state VALUES (?, ?)", (key, value))


def add_transaction(db: sqlite3.Connection, body: dict[str, Any], receipt: dict[str, Any]) -> None:
    row = (int(receipt["blockNumber"], 16), body["hash"], _with_checksum(body), _with_checksum(receipt))
    db.execute("INSERT INTO transactions VALUES (?, ?, ?, ?)", row)


def find_transaction(db: sqlite3.Connection, tx_hash: str) -> tuple[Any, Any]:
    """The transaction and its receipt, or two Nones."""
    row = db.execute("SELECT body, receipt FROM transactions WHERE hash = ?", (tx_hash.lower(),)).fetchone()
    return (_checked(row[0]), _checked(row[1])) if row else (None, None)


def created_contracts(db: sqlite3.Connection) -> list[str]:
    """Their addresses, oldest first."""
    receipts = (
        _checked(receipt) for (receipt,) in db.execute("SELECT receipt FROM transactions ORDER BY block")
    )
    return [receipt["contractAddress"] for receipt in receipts if receipt["contractAddress"]]


def transactions_in(db: sqlite3.Connection, block: int) -> list[Any]:
    return [
        _checked(body) for (body,) in db.execute("SELECT body FROM transactions WHERE block = ?", (block,))
    ]


def logs_between(db: sqlite3.Connection, first: int, last: int) -> list[Any]:
    rows = db.execute("SELECT receipt FROM transactions WHERE block BETWEEN ? AND ?", (first, last))
    return [log for (receipt,) in rows for log in _checked(receipt)["logs"]]


def _with_checksum(fields: dict[str, Any]) -> str:
    return json.dumps(fields | {"checksum": zlib.crc32(json.dumps(fields).encode())})


def _checked(text: str) -> Any:
    """The rows that 0.1.0 wrote have no checksum."""
    fields = json.loads(text)
    if fields.pop("checksum", None) is not None and _with_checksum(fields) != text:
        raise sqlite3.DatabaseError("a transaction does not match its checksum")
    return fields
