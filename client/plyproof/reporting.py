"""How the roles speak to whoever runs them."""

from collections.abc import Callable

from plyproof.errors import Declined as Declined  # Its home in 0.1.0.

Report = Callable[[str], None]
"""Takes one line for each thing that happens."""

Confirm = Callable[[str], bool]
"""Answers a question that is asked before money is spent."""


def silent(line: str) -> None:
    """The Report that drops its lines."""


def agree(question: str) -> bool:
    """The Confirm that always says yes."""
    return True


class Notices:
    """Says each thing once, for loops that find it again at every round."""

    _REMEMBERED = 10_000

    def __init__(self, report: Report) -> None:
        self._report = report
        self._last: dict[str, str] = {}

    def say(self, topic: str, line: str) -> None:
        if self._last.get(topic) != line:
            if len(self._last) >= self._REMEMBERED:
                self._last.clear()
            self._last[topic] = line
            self._report(line)

    def forget(self, topic: str) -> None:
        self._last.pop(topic, None)


def counted(count: int, noun: str) -> str:
    """For example "1 match" and "2 matches"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"
