"""Remembers finished searches: in memory, and in a file that every command and chain shares."""

import hashlib
import inspect
import json
import logging
import math
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from plyproof._util.database import Database, RebuildableDatabase
from plyproof._util.files import home
from plyproof.errors import PlyproofError
from plyproof.games import AnyGame
from plyproof.search.deepening import check_time, time_limit

FORMAT = 1
MOST_POSITIONS = 500_000
RETRY_SECONDS = 60.0
"""For which the file is left alone after it has failed."""
_MOST_IN_MEMORY = 100_000
_POLL_SECONDS = 0.02

# Rows are numbered in the order of writing, so the oldest are the lowest.
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS searches (number INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE,
       found BLOB NOT NULL, checksum INTEGER NOT NULL)""",
)


_rules_ids: dict[AnyGame, str] = {}


def rules_id(game: AnyGame) -> str:
    """Returns a hash of the game's compiled contract, and of the Python that searches in its stead.

    The second part is there so that mending a wrong twin also discards what it found.
    """
    if game not in _rules_ids:
        rules = type(game)
        try:
            source = inspect.getsource(inspect.getmodule(rules) or rules)
        except (OSError, TypeError):
            source = ""
        python = repr((rules.__qualname__, source, version("plyproof"))).encode()
        _rules_ids[game] = hashlib.sha256(game.artifact.read_bytes() + python).hexdigest()
    return _rules_ids[game]


class Searched(NamedTuple):
    """What is known of one position, at one depth and extension. Moves are packed."""

    value: int
    best: list[int]
    """Every optimal move, in the order of `game.moves`. So no table or thread decides which is named."""
    scores: dict[int, int]
    """Of the other moves that have been asked about."""

    def score(self, move: int) -> int | None:
        return self.value if move in self.best else self.scores.get(move)


class Key(NamedTuple):
    game: AnyGame
    position: int
    depth: int
    extension: int

    def digest(self) -> bytes:
        return hashlib.sha256(repr((rules_id(self.game), *self[1:])).encode()).digest()


class SearchStore:
    """Keeps searches in SQLite. Thread-safe. It only saves time, so it raises nothing."""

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


class Memory:
    """Holds what the judges of one process have found or are searching, in front of a store. Thread-safe."""

    def __init__(self, store: SearchStore | None) -> None:
        self.store = store
        self.searched: dict[Key, Searched] = {}
        self.timeouts: set[tuple[Key, int]] = set()
        """The positions and moves that had all of the time, in vain. They never reach the store."""
        self._searching: set[Key] = set()
        self._changed = threading.Condition()

    def read(self, key: Key, move: int) -> Searched | None:
        known = self.searched.get(key)
        if self.store and (known is None or known.score(move) is None) and (kept := self.store.read(key)):
            return self._remember(key, kept)
        return known

    def write(self, key: Key, move: int, searched: Searched) -> None:
        known = self.searched.get(key)
        if known is None or known.score(move) is None:
            searched = self._remember(key, searched)
            if self.store:
                self.store.write(key, searched)

    @contextmanager
    def turn(self, key: Key, seconds: float) -> Iterator[None]:
        """Waits for any other thread that is searching the position, whose result will save the work."""
        with time_limit(seconds):
            while not self._take(key):
                check_time()
        try:
            yield
        finally:
            with self._changed:
                self._searching.remove(key)
                self._changed.notify_all()

    def _take(self, key: Key) -> bool:
        with self._changed:
            free = self._changed.wait_for(lambda: key not in self._searching, _POLL_SECONDS)
            if free:
                self._searching.add(key)
            return free

    def _remember(self, key: Key, searched: Searched) -> Searched:
        with self._changed:
            if len(self.searched) + len(self.timeouts) >= _MOST_IN_MEMORY:
                self.searched.clear()
                self.timeouts.clear()
            if known := self.searched.get(key):
                searched = searched._replace(scores=known.scores | searched.scores)
            self.searched[key] = searched
        return searched


def _row(db: sqlite3.Connection, digest: bytes) -> Searched | None:
    query = "SELECT CAST(found AS BLOB), CAST(checksum AS BLOB) FROM searches WHERE key = ?"
    found, checksum = db.execute(query, (digest,)).fetchone() or (None, None)
    if not found or checksum != b"%d" % zlib.crc32(digest + found):
        return None
    value, best, scores = json.loads(found)
    return Searched(value, best, dict(scores))
