"""Where a player's transcripts are kept."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from plyproof.errors import InputError
from plyproof.files import home, read_json
from plyproof.signed import Transcript, write_transcript
from plyproof.signed.files import TRANSCRIPT_LIMIT, transcript_in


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
