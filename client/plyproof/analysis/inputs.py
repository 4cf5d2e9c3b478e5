"""What is to be searched, read from names, text and files."""

import math
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from plyproof.errors import InputError
from plyproof.files import read_text
from plyproof.games import AnyGame, Outcome, get_game, search_terms
from plyproof.games.base import clean
from plyproof.games.numbers import NumberTree

NUMBERS = "tree"
"""In place of a game's name, this says that the position is a tree of numbers."""

MAX_FILE_BYTES = 8 << 20
MAX_POSITIONS = 100_000
MAX_SECONDS = 86_400


@dataclass(frozen=True)
class Subject:
    """An unfinished position and how far to search it."""

    rules: AnyGame | NumberTree
    position: Any
    depth: int
    extension: int


def as_game(game: str | AnyGame) -> AnyGame:
    return get_game(game) if isinstance(game, str) else game


def is_numbers(game: str | AnyGame) -> bool:
    return isinstance(game, str) and clean(game).lower() == NUMBERS


def read_subject(
    game: str | AnyGame, text: str | None, depth: int | None, extension: int | None, shallow: int
) -> Subject:
    """A subject for the slow algorithms: a game with no end in sight has `shallow` as its default depth."""
    if is_numbers(game):
        if text is None:
            raise InputError("Give a tree of numbers, as in '[[4,3],[2,1]]'.")
        if depth is not None or extension:
            raise InputError("A tree of numbers is searched to its leaves: it takes no depth or extension.")
        numbers = NumberTree(text)
        return Subject(numbers, numbers.start, numbers.height, 0)
    game = as_game(game)
    position = game.start if text is None else game.parse_position(text)
    if game.outcome(position) is not Outcome.ONGOING:
        raise InputError(f"The game is over at {game.format_position(position)}: there is nothing to search.")
    left = game.plies_left(position)
    if depth is None and (left is None or left > game.default_depth):
        depth = min(shallow, game.default_depth)
    return Subject(game, position, *search_terms(game, depth, extension))


def read_positions(game: str | AnyGame, path: Path) -> list[str]:
    """The positions in a file, one a line, all checked. Blank lines and # comment lines are skipped."""
    game = as_game(game)
    text = read_text(path, MAX_FILE_BYTES, "positions file")
    # A spreadsheet quotes a cell as it pleases, and may end a row with empty ones.
    rows = (row for row in enumerate(text.split("\n"), 1) if row[1])
    lines = ((number, clean(row).rstrip(",; ").strip('"')) for number, row in rows)
    positions = list(islice(((n, line) for n, line in lines if line and line[0] != "#"), MAX_POSITIONS + 1))
    if not positions:
        raise InputError(f"The file {path} holds no positions.")
    if len(positions) > MAX_POSITIONS:
        raise InputError(f"The file {path} holds more than the limit of {MAX_POSITIONS:,} positions.")
    for number, line in positions:
        try:
            game.parse_position(line)
        except InputError as error:
            raise type(error)(f"Line {number} of {path}: {error}") from None
    return [line for _, line in positions]


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not (math.isfinite(seconds) and 0 < seconds <= MAX_SECONDS):
        raise InputError(f"A time is more than 0 and at most {MAX_SECONDS:,} seconds, not {seconds:g}.")
