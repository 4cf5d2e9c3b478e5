"""Keeps a player's files for signed matches: the transcripts, and a key for a player who has none."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

from plyproof._util.files import home, read_json, read_text, write_text
from plyproof._util.reporting import Report
from plyproof.chain import Connection
from plyproof.chain.tx.account import Account
from plyproof.chain.tx.keys import KEYSTORE_LIMIT, new_account, parse_key
from plyproof.errors import InputError
from plyproof.signed import Transcript, write_transcript
from plyproof.signed.files import TRANSCRIPT_LIMIT, transcript_in


def key_path() -> Path:
    return home() / "player.key"


def key_for_new_match(chain: Connection, report: Report) -> Account:
    """The user's own key, or else the one that is kept for this, which is made now if there is none."""
    if chain.traits.holds_all_keys:
        return chain.signer("player")
    if chain.own_account:
        return chain.own_account
    with FileLock(f"{key_path()}.lock"):
        if not key_path().exists():
            write_text(key_path(), f"0x{bytes(new_account().key).hex()}\n", private=True)
            report(
                f"Made a key to sign your moves, and kept it unencrypted in {key_path()}. It needs no ether."
            )
    return _kept_key()


def key_of(chain: Connection, address: str) -> Account:
    """The key that signed an earlier transcript."""
    if key_path().exists() and (kept := _kept_key()).address == address:
        return kept
    if (chain.local or chain.own_account) and (key := chain.signer("player")).address == address:
        return key
    raise InputError(f"This match is signed by {address}, whose key is not here. Name it with --keystore.")


def _kept_key() -> Account:
    return parse_key(read_text(key_path(), KEYSTORE_LIMIT, "player's key"), str(key_path()))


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
