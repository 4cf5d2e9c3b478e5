"""The searches that this user has finished, in a file that every command and chain shares."""

import hashlib
import json
import logging
import math
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from plyproof._util.database import Database, RebuildableDatabase
from plyproof._util.files import home
from plyproof.engines.searches.identity import rules_id
from plyproof.engines.searches.result import Searched
from plyproof.errors import PlyproofError
from plyproof.games import AnyGame

FORMAT = 1
MOST_POSITIONS = 500_000
RETRY_SECONDS = 60.0
"""For which the file is left alone after it has failed."""

# Rows are numbered in the order of writing, so the oldest are the lowest.
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS searches (number INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE,
       found BLOB NOT NULL, checksum INTEGER NOT NULL)""",
)


class Key(NamedTuple):
    game: AnyGame
    position: int
    depth: int
    extension: int

    def digest(self) -> bytes:
        return hashlib.sha256(repr((rules_id(self.game), *self[1:])).encode()).digest()


class SearchStore:
    """Any thread may call it. It only saves time, so it raises nothing: what it cannot read is not known."""

    def __init__(self, path: Path | None = None) -> None:
        """By default, the file is `searches.sqlite` under PLYPROOF_HOME."""
        self._path = path
        self._failed_at = -math.inf

    def read(self, key: Key) -> Searched | None:
        def find(database: Database) -> Searched | None:
            with database.reading() as db:
                return _row(db, key.digest())

        if self._is_usable():
            with self._forgiving():
                return self._database.use(find)
        return None

    def write(self, key: Key, searched: Searched) -> None:
        def change(db: sqlite3.Connection) -> None:
            digest = key.digest()
            # Another process may have scored other moves meanwhile.
            scores = (earlier.scores if (earlier := _row(db, digest)) else {}) | searched.scores
            found = json.dumps([searched.value, searched.best, list(scores.items())]).encode()
            row = (digest, found, zlib.crc32(digest + found))
            number = db.execute("REPLACE INTO searches VALUES (NULL, ?, ?, ?)", row).lastrowid or 0
            db.execute("DELETE FROM searches WHERE number <= ?", (number - MOST_POSITIONS,))

        if self._is_usable():
            with self._forgiving():
                self._database.write(change)

    def _is_usable(self) -> bool:
        return time.monotonic() - self._failed_at >= RETRY_SECONDS

    @cached_property
    def _database(self) -> RebuildableDatabase:
        path = self._path or home() / "searches.sqlite"
        return RebuildableDatabase(
            path, lambda: Database(path, "store of searches", FORMAT, _SCHEMA, disposable=True)
        )

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (PlyproofError, OSError, sqlite3.Error) as error:
            if self._failed_at == -math.inf:
                logging.getLogger(__name__).warning("Warning: searches are not being kept. %s", error)
            self._failed_at = time.monotonic()


def _row(db: sqlite3.Connection, digest: bytes) -> Searched | None:
    query = "SELECT CAST(found AS BLOB), CAST(checksum AS BLOB) FROM searches WHERE key = ?"
    found, checksum = db.execute(query, (digest,)).fetchone() or (None, None)
    if not found or checksum != b"%d" % zlib.crc32(digest + found):
        return None
    value, best, scores = json.loads(found)
    return Searched(value, best, dict(scores))
