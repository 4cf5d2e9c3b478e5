"""The latest transcript of each match that a player signs here, which keeps the player from signing a fork.

A transcript's file can be copied, restored, or opened by two runs at once. So no signature leaves the process
until this store has taken it, and the store takes only a transcript that includes the one that it holds.
"""

import json
from collections.abc import Callable
from dataclasses import replace

from plyproof._util.database import Database
from plyproof._util.files import home
from plyproof.chain.contracts.records import Ending
from plyproof.errors import InputError
from plyproof.signed.files import parse_transcript, transcript_json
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
