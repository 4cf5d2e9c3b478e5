"""The signed matches of one operator in one arena, and every answer that it has signed in them.

Nothing is sent to a player before it is here, and a change is refused if the match has moved on since it was
read. So no kill, retry or second process can make the bot sign two answers.
"""

import json
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from plyproof.chain import Connection
from plyproof.contracts.records import DAY, Ending
from plyproof.database import Database
from plyproof.signed.files import transcript_json
from plyproof.signed.transcript import Transcript

FORMAT = 1
KEPT = 7 * DAY
"""How long after its opening expires a match is still kept."""

State = Literal["playing", "due", "sent", "closed"]
"""A match is due to be recorded, then sent in a transaction, and at last closed, recorded or not."""

_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS matches (
       opening BLOB PRIMARY KEY, state TEXT NOT NULL, version INTEGER NOT NULL, promised_gas INTEGER NOT NULL,
       match INTEGER, tx TEXT, batch TEXT, tries INTEGER NOT NULL DEFAULT 0, note TEXT,
       changed_at REAL NOT NULL, bot INTEGER NOT NULL, expires INTEGER NOT NULL, client TEXT NOT NULL,
       history BLOB NOT NULL, size INTEGER NOT NULL, transcript TEXT NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS matches_by_state ON matches (state, promised_gas)",
    "CREATE INDEX IF NOT EXISTS matches_by_client ON matches (client, expires, state, size)",
    "CREATE INDEX IF NOT EXISTS matches_by_expiry ON matches (expires)",
    "CREATE INDEX IF NOT EXISTS matches_by_history ON matches (history)",
    """CREATE TABLE IF NOT EXISTS answers
       (history BLOB PRIMARY KEY, opening BLOB NOT NULL, move INTEGER, score INTEGER, hints TEXT)""",
    "CREATE INDEX IF NOT EXISTS answers_by_opening ON answers (opening)",
    "CREATE TABLE IF NOT EXISTS signers (bot INTEGER PRIMARY KEY)",
)
_REMEDY = "Restore it from a backup. Moving it away loses the matches that are not recorded yet."
_COLUMNS = "opening, state, version, promised_gas, match, tx, batch, tries, note, changed_at, transcript"


class Answer(NamedTuple):
    """The bot's claim after one history. With no move, it is a claim of repetition."""

    move: int | None
    score: int = 0
    hints: int = 0


@dataclass(frozen=True)
class Stored:
    opening_hash: bytes
    state: State
    version: int
    promised_gas: int
    """What was set aside to record it. Zero if the player was told that it would not be."""
    match_id: int | None
    tx: str | None
    batch: str | None
    """The idempotency key of the transaction that records it."""
    tries: int
    note: str | None
    """Why it takes no more moves, if it has no ending."""
    changed_at: float
    text: str

    @property
    def document(self) -> Any:
        return json.loads(self.text)


class Load(NamedTuple):
    playing: int
    unexpired: int
    stored_bytes: int


def version_of(transcript: Transcript) -> int:
    """It grows with every change to a transcript."""
    return 2 * transcript.ply + (transcript.declared is not Ending.NONE)


class SignedStore:
    def __init__(self, chain: Connection) -> None:
        self.path = chain.folder / f"signed-{chain.arena.address}-{chain.signer('operator').address}.sqlite"
        self._advancing = threading.Lock()
        """SQLite would make a second writer sleep for longer than the first one takes."""

    @cached_property
    def _database(self) -> Database:
        return Database(self.path, "store of signed matches", FORMAT, _SCHEMA, _REMEDY)

    def find(self, opening_hash: bytes) -> Stored | None:
        return next(iter(self._select("opening = ?", opening_hash)), None)

    def in_state(self, state: State, limit: int = -1) -> list[Stored]:
        """Those that changed longest ago come first."""
        return self._select("state = ? ORDER BY changed_at LIMIT ?", state, limit)

    def count(self, *states: State) -> int:
        return sum(self._number("SELECT count(*) FROM matches WHERE state = ?", state) for state in states)

    def promised_gas(self) -> int:
        """For the matches whose records have yet to be sent."""
        return self._number("SELECT total(promised_gas) FROM matches WHERE state IN ('playing', 'due')")

    def load(self, now: int, client: str | None = None) -> Load:
        """That of one client, or of all."""
        if client is None:
            unexpired = self._number("SELECT count(*) FROM matches WHERE expires >= ?", now)
            used = "(page_count - freelist_count) * page_size"
            size = self._number(
                f"SELECT {used} FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            )
            return Load(self.count("playing"), unexpired, size)
        sums = "total(state = 'playing'), total(expires >= ?), total(size)"
        with self._database.reading() as db:
            return Load(
                *map(
                    int, db.execute(f"SELECT {sums} FROM matches WHERE client = ?", (now, client)).fetchone()
                )
            )

    def has_signed(self, bot_id: int) -> bool:
        return self.path.exists() and bool(self._number("SELECT count(*) FROM signers WHERE bot = ?", bot_id))

    def answer_to(self, history: bytes) -> Answer | None:
        if not self.path.exists():
            return None
        with self._database.reading() as db:
            row = db.execute(
                "SELECT move, score, hints FROM answers WHERE history = ?", (history,)
            ).fetchone()
        return Answer(row[0], row[1], int(row[2])) if row else None

    def add(self, transcript: Transcript, client: str, promised_gas: int) -> None:
        """A new opening. One that is here already is left as it is."""
        row = {
            "opening": transcript.opening_hash,
            "state": "playing",
            "promised_gas": promised_gas,
            "bot": transcript.bot.id,
            "expires": transcript.opening.expires,
            "client": client,
        } | _line_columns(transcript)
        with self._database.writing() as db:
            db.execute(f"INSERT OR IGNORE INTO matches ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
            db.execute("INSERT OR IGNORE INTO signers VALUES (?)", (transcript.bot.id,))

    def advance(self, before: Transcript, after: Transcript, answer: Answer | None = None) -> bool:
        """Replace a transcript with its successor. False if the match has moved on or is closed."""
        changes = _line_columns(after) | {"state": "due" if after.ending else "playing"}
        with self._advancing, self._database.writing() as db:
            changed = db.execute(
                f"UPDATE matches SET {_assignments(changes)} WHERE opening = ? AND version = ? AND "
                "state = 'playing'",
                (*changes.values(), before.opening_hash, version_of(before)),
            ).rowcount
            if changed and answer:
                row = (before.history, before.opening_hash, answer.move, answer.score, str(answer.hints))
                db.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?)", row)
        return bool(changed)

    def update(self, opening_hashes: Iterable[bytes], **changes: object) -> None:
        with self._database.writing() as db:
            rows = [(*changes.values(), opening_hash) for opening_hash in opening_hashes]
            db.executemany(f"UPDATE matches SET {_assignments(changes)} WHERE opening = ?", rows)

    def finished_at(self, history: bytes) -> Stored | None:
        """The match whose line has this hash, unless it is still being played."""
        return next(iter(self._select("history = ? AND +state != 'playing'", history)), None)

    def abandon(self, bot_id: int, idle_seconds: float, now: int) -> None:
        """Make due the bot's matches that have waited so long, or whose opening has expired at `now`."""
        condition = "state = 'playing' AND bot = ? AND (changed_at < ? OR expires < ?)"
        values = (bot_id, time.time() - idle_seconds, now)
        if self._number(f"SELECT count(*) FROM matches WHERE {condition}", *values):
            with self._database.writing() as db:
                note = "It was left unfinished for too long, so it is adjourned."
                db.execute(f"UPDATE matches SET state = 'due', note = ? WHERE {condition}", (note, *values))

    def prune(self, now: int) -> None:
        old = "SELECT opening FROM matches WHERE expires < ? AND +state = 'closed'"
        if self._number(f"SELECT count(*) FROM ({old})", now - KEPT):
            with self._database.writing() as db:
                for table in ("answers", "matches"):
                    db.execute(f"DELETE FROM {table} WHERE opening IN ({old})", (now - KEPT,))

    def _select(self, condition: str, *values: object) -> list[Stored]:
        with self._database.reading() as db:
            return [
                Stored(*row)
                for row in db.execute(f"SELECT {_COLUMNS} FROM matches WHERE {condition}", values)
            ]

    def _number(self, query: str, *values: object) -> int:
        with self._database.reading() as db:
            return int(db.execute(query, values).fetchone()[0])


def _line_columns(transcript: Transcript) -> dict[str, object]:
    text = json.dumps(transcript_json(transcript), separators=(",", ":"))
    return {
        "version": version_of(transcript),
        "history": transcript.history,
        "size": len(text),
        "transcript": text,
        "changed_at": time.time(),
    }


def _assignments(columns: Iterable[str]) -> str:
    return ", ".join(f"{column} = ?" for column in columns)
