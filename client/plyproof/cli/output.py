"""Where words go: answers to standard output, progress and errors to standard error."""

import json
import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console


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
