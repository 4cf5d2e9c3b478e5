"""Reading files as people save them, and writing files so that a crash never leaves half of one."""

import codecs
import errno
import io
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from plyproof.errors import InputError, StorageError

CHECK_DISK = "Check that the disk has room and can be written to."
MAX_LINE = 1 << 20
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)

# UTF-32's marks start with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
    """Text with its byte order mark gone and its line ends made "\\n".

    Without a mark it is UTF-8, or failing that Windows-1252: all that matters in our formats is ASCII.
    """
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int, what: str) -> str:
    return decode(read_bytes(path, limit, what))


def read_bytes(path: Path, limit: int, what: str) -> bytes:
    """The content of a file of at most `limit` bytes. `what` names the file in errors."""
    try:
        with path.open("rb") as stream:
            is_over = os.fstat(stream.fileno()).st_size > limit
            # A pipe has no size, so the read is bounded too.
            data = b"" if is_over else stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    if is_over or len(data) > limit:
        raise too_large(path, limit, what)
    return data


def too_large(path: Path, limit: int, what: str) -> InputError:
    return InputError(f"The {what} {path} is larger than the limit of {limit:,} bytes.")


def read_lines(path: Path, limit: int, what: str) -> Iterator[str]:
    """`read_text` a line at a time, for a file that need not fit in memory."""
    refusal = too_large(path, limit, what)
    try:
        with path.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size > limit:
                raise refusal
            wide = next((name for mark, name in _MARKS if stream.peek(4).startswith(mark)), None)
            # Latin-1 keeps every byte for `decode`, which judges each line alone: collections mix encodings.
            text = io.TextIOWrapper(stream, wide or "latin-1", errors="replace")
            while line := text.readline(MAX_LINE + 1):
                if (limit := limit - len(line)) < 0:
                    raise refusal
                if len(line) > MAX_LINE:
                    raise InputError(f"The {what} {path} has a line of over {MAX_LINE:,} characters.")
                yield line if wide or line.isascii() else decode(line.encode("latin-1"))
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
