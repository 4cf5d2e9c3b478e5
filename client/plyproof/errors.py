"""The two ways in which plyproof fails. Each message is one line that names the cause."""


class PlyproofError(Exception):
    """The base of every error that plyproof raises on purpose."""

    exit_status = 3


class InputError(PlyproofError, ValueError):
    """The call or its input is wrong. Nothing was changed."""

    exit_status = 2


class MalformedMove(InputError):
    """The text is not a move in this game's notation."""


class IllegalMove(InputError):
    """The move is well formed, but the rules forbid it in this position."""


class InvalidPosition(InputError):
    """The text or word is not a position of this game."""


class Trouble(PlyproofError):
    """The answer could not be established. This says nothing about any bot's honesty."""


def quote(text: str, limit: int = 60) -> str:
    """Someone's text, fit for a one-line message: cut short, with control characters escaped."""
    return repr(text if len(text) <= limit else text[:limit] + "...")
