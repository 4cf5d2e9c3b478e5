"""How the roles speak to whoever runs them."""

from collections.abc import Callable

from plyproof.errors import InputError

Report = Callable[[str], None]
"""Takes one line for each thing that happens."""

Confirm = Callable[[str], bool]
"""Answers a question that is asked before money is spent."""


def silent(line: str) -> None:
    """The Report that drops its lines."""


def agree(question: str) -> bool:
    """The Confirm that always says yes."""
    return True


class Declined(InputError):
    def __init__(self) -> None:
        super().__init__("Not confirmed, so nothing was sent. Without a terminal, confirm with --yes.")


def counted(count: int, noun: str) -> str:
    """For example "1 match" and "2 matches"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"
