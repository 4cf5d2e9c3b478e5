"""Where words go: answers to standard output, progress and errors to standard error."""

import codecs
import json
import sys
import time
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

IN_ASCII = "plyproof.in_ascii"
"""An error handler for a stream whose encoding, such as cp1252, lacks the characters of boards and trees."""

_SYMBOLS = {"≤": "<=", "≥": ">=", "∞": "inf", "·": ".", "\N{GREEK SMALL LETTER ALPHA}": "alpha", "β": "beta"}


def _in_ascii(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("BOX DRAWINGS"):
        return "+" if " AND " in name else "|" if name.endswith(("VERTICAL", "UP", "DOWN")) else "-"
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _SYMBOLS.get(character) or unaccented or "?"


def _replace_in_ascii(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


codecs.register_error(IN_ASCII, _replace_in_ascii)


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, highlight=False, soft_wrap=True, emoji=False)


def say(text: str = "", style: str | None = None) -> None:
    """Print plain text: brackets in it are never markup."""
    console().print(text, style=style, markup=False)


def note(text: str, style: str | None = "dim") -> None:
    console(stderr=True).print(text, style=style, markup=False)


def complain(text: str) -> None:
    note(f"Error: {text}", "red")


def log(line: str) -> None:
    """One line of a long-running command's log."""
    sys.stderr.write(f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {line}\n")
    sys.stderr.flush()


def print_json(document: object) -> None:
    sys.stdout.write(json.dumps(document) + "\n")
    sys.stdout.flush()
