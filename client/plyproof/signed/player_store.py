"""Keeps a player's signed matches on this machine: the key, the transcripts, and the last line signed.

A transcript's file can be copied, restored, or opened by two runs at once. So no signature leaves the process
until `PlayerStore` has taken it, which takes only a transcript that includes the one that it holds.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from filelock import FileLock

from plyproof._util.database import Database
from plyproof._util.files import home, read_json, write_text
from plyproof._util.reporting import Report
from plyproof.chain import Connection
from plyproof.chain.contracts.records import Ending
from plyproof.chain.tx.account import Account
from plyproof.chain.tx.keys import new_account, player_key_path, read_player_key
from plyproof.errors import InputError
from plyproof.signed.files import (
    TRANSCRIPT_LIMIT,
    parse_transcript,
    transcript_in,
    transcript_json,
    write_transcript,
)
from plyproof.signed.transcript import Transcript

_VERSION = 1
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS transcripts (
        opening BLOB PRIMARY KEY,
        history BLOB NOT NULL,
        declared INTEGER NOT NULL,
        continuing INTEGER NOT NULL,
        document TEXT NOT NULL
    )""",
)
_REMEDY = "Move it away, and then play on only from the newest copy of each transcript."


class Superseded(InputError):
    """The player has signed something that this transcript lacks, so to sign from it would be a fork."""

    def __init__(self) -> None:
        super().__init__("Another run has gone on with this match, so nothing was signed.")


class PlayerStore:
    def __init__(self) -> None:
        path = home() / "player.sqlite"
        self._database = Database(path, "store of your signed moves", _VERSION, _SCHEMA, _REMEDY)

    def latest(self, transcript: Transcript) -> Transcript:
        """The transcript, with whatever has been signed since it was saved."""
        with self._database.reading() as db:
            row = db.execute(
                "SELECT document FROM transcripts WHERE opening = ?", (transcript.opening_hash,)
            ).fetchone()
        if row is None:
            return transcript
        try:
            held = replace(parse_transcript(json.loads(row[0])), bot=transcript.bot)
        except ValueError:
            raise self._database.damaged("a transcript in it cannot be read") from None
        for longer, shorter in ((transcript, held), (held, transcript)):
            if longer.includes(shorter.history, shorter.declared):
                return replace(longer, continuing=longer.continuing or shorter.continuing)
        raise InputError(
            "This match has gone on along another line than the transcript's, so to sign from it would be a "
            "fork. It can still be audited, recorded and challenged."
        )

    def keep(
        self, transcript: Transcript, save: Callable[[Transcript], None], *, durable: bool = True
    ) -> None:
        """Make this the latest transcript of its match, or raise Superseded.

        `save` writes its file. It runs under the store's lock, so an earlier one never replaces a later.
        It must be `durable` if it holds anything new that the player has signed.
        """
        opening = transcript.opening_hash
        with self._database.writing(durable=durable) as db:
            for history, declared, continuing in db.execute(
                "SELECT history, declared, continuing FROM transcripts WHERE opening = ?", (opening,)
            ).fetchall():
                if continuing > transcript.continuing or not transcript.includes(history, Ending(declared)):
                    raise Superseded
            save(transcript)
            document = json.dumps(transcript_json(transcript))
            db.execute(
                "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?)",
                (opening, transcript.history, transcript.declared, transcript.continuing, document),
            )


def key_for_new_match(chain: Connection, report: Report) -> Account:
    """The user's own key, or else the one that is kept for this, which is made now if there is none."""
    if chain.traits.holds_all_keys:
        return chain.signer("player")
    if chain.own_account:
        return chain.own_account
    path = player_key_path()
    with FileLock(f"{path}.lock"):
        key = read_player_key()
        if key is None:
            write_text(path, f"0x{bytes((key := new_account()).key).hex()}\n", private=True)
            report(f"Made a key to sign your moves, and kept it unencrypted in {path}. It needs no ether.")
    return key


def key_of(chain: Connection, address: str) -> Account:
    """The key that signed an earlier transcript."""
    if (kept := read_player_key()) and kept.address == address:
        return kept
    if (chain.local or chain.own_account) and (key := chain.signer("player")).address == address:
        return key
    raise InputError(f"This match is signed by {address}, whose key is not here. Name it with --keystore.")


@dataclass
class TranscriptFile:
    path: Path
    site: str | None
    """Where the bot is reached, unless it runs in this process."""
    exists: bool = True

    @classmethod
    def of(cls, transcript: Transcript, path: Path | None, site: str | None) -> Self:
        """With no `path`, it is under PLYPROOF_HOME. A match has no file until its first ply."""
        path = path or _folder(finished=False) / f"{transcript.opening_hash.hex()[:16]}.json"
        return cls(path, site, exists=transcript.ply > 0)

    @classmethod
    def read(cls, path: Path) -> tuple[Self, Transcript]:
        document = read_json(path, TRANSCRIPT_LIMIT, "transcript")
        transcript = transcript_in(document, path)
        return cls(path, document.get("site")), transcript

    def save(self, transcript: Transcript) -> None:
        if not self.exists and self.path.exists():
            raise InputError(f"Another run has begun a match in {self.path}. Name another file.")
        write_transcript(transcript, self.path, self.site)
        self.exists = True

    def put_away(self) -> None:
        """Move it from among those that are resumed by default."""
        if self.exists and self.path.resolve().parent == _folder(finished=False).resolve():
            finished = _folder(finished=True) / self.path.name
            # Another run may have moved it.
            with suppress(FileNotFoundError):
                self.path.replace(finished)
            self.path = finished


def unfinished(site: str | None) -> Iterator[tuple[TranscriptFile, Transcript]]:
    """The kept transcripts of matches at a site that the player has not seen to their end, newest first."""
    saved_at = {}
    for path in _folder(finished=False).glob("*.json"):
        with suppress(FileNotFoundError):
            saved_at[path] = path.stat().st_mtime
    for path in sorted(saved_at, key=saved_at.__getitem__, reverse=True):
        # A damaged file is left where it is, and stops no other match.
        with suppress(InputError):
            file, transcript = TranscriptFile.read(path)
            if file.site == site:
                yield file, transcript


def _folder(*, finished: bool) -> Path:
    folder = home() / "transcripts" / ("" if finished else "unfinished")
    folder.mkdir(parents=True, exist_ok=True)
    return folder
