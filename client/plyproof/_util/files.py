"""Reads files as people save them, and writes files so that a crash never leaves half of one."""

import codecs
import errno
import io
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from plyproof.errors import InputError, StorageError

CHECK_DISK = "Check that the disk has room and can be written to."
MAX_LINE = 1 << 20
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
_BLOCK = 1 << 16


def home() -> Path:
    """The folder of the embedded chain, keys, records and caches."""
    import platformdirs

    folder = Path(os.environ.get("PLYPROOF_HOME") or platformdirs.user_data_dir("plyproof")).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise InputError(f"Cannot use {folder} for PLYPROOF_HOME: {error.strerror}.") from None
    return folder


def decode(data: bytes) -> str:
    """Returns the text, with its byte order mark gone and its line ends made "\\n"."""
    return "".join(filter(None, _decoded([data])))


def _decoded(blocks: Iterable[bytes]) -> Iterator[str]:
    """ASCII needs no detection, so the first block that has any other byte decides the encoding."""
    newlines, blocks = io.IncrementalNewlineDecoder(None, translate=True), iter(blocks)
    for block in blocks:
        if block.isascii():
            yield newlines.decode(block.decode())
        else:
            import chardet

            found = chardet.detect(block, max_bytes=len(block), include_encodings=_ENCODINGS)
            # Binary data has no encoding, and is left for its parser to refuse.
            texts = codecs.iterdecode(chain([block], blocks), found["encoding"] or "utf-8", "replace")
            yield from map(newlines.decode, texts)
    yield newlines.decode("", final=True)


def read_text(path: Path, limit: int, what: str) -> str:
    return decode(read_bytes(path, limit, what))


def read_bytes(path: Path, limit: int, what: str) -> bytes:
    """The content of a file of at most `limit` bytes. `what` names the file in errors."""
    return b"".join(_blocks(path, limit, what))


def too_large(path: Path, limit: int, what: str) -> InputError:
    return InputError(f"The {what} {path} is larger than the limit of {limit:,} bytes.")


def read_lines(path: Path, limit: int, what: str) -> Iterator[str]:
    """`read_text` a line at a time, for a file that need not fit in memory."""
    rest = ""
    for text in _decoded(_blocks(path, limit, what)):
        *lines, rest = (rest + text).split("\n")
        if max(map(len, (*lines, rest))) > MAX_LINE:
            raise InputError(f"The {what} {path} has a line of over {MAX_LINE:,} characters.")
        yield from (f"{line}\n" for line in lines)
    if rest:
        yield rest


def _blocks(path: Path, limit: int, what: str) -> Iterator[bytes]:
    try:
        with path.open("rb") as stream:
            size, read = os.fstat(stream.fileno()).st_size, 0
            # To the end of a line, so that no character is cut where the encoding is detected.
            while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
                # A pipe has no size.
                if max(size, read := read + len(block)) > limit:
                    raise too_large(path, limit, what)
                yield block
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}.") from None


def read_json(path: Path, limit: int, what: str) -> Any:
    return parse_json(read_text(path, limit, what), path, what)


def parse_json(text: str, path: Path, what: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"The {what} {path} is not JSON: {error.msg} on line {error.lineno}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"The {what} {path} is nested too deeply or holds too long a number.") from None


def write_text(path: Path, text: str | Iterable[str], *, private: bool = False) -> None:
    """Replace a file in one step. Only its owner can read a `private` file."""
    try:
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as stream:
                stream.writelines([text] if isinstance(text, str) else text)
                stream.flush()
                os.fsync(descriptor)
            draft.chmod(0o600 if private else 0o644)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        if error.errno in _DISK_FAULTS:
            raise StorageError(f"Cannot write {path}: {error.strerror}. {CHECK_DISK}") from None
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
