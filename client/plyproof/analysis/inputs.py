"""Reads what is to be searched: a position, or the lines of a file of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from plyproof.errors import InputError, InvalidPosition
from plyproof.games import AnyGame, Outcome, search_terms
from plyproof.games.base import clean
from plyproof.games.numbers import NumberTree
from plyproof.games.registry import as_game

if TYPE_CHECKING:
    import chess

T = TypeVar("T")
GivenPosition: TypeAlias = "str | chess.Board | None"

NUMBERS = "tree"
"""In place of a game's name, this says that the position is a tree of numbers."""

MAX_FILE_BYTES = 8 << 20
MAX_POSITIONS = 100_000


@dataclass(frozen=True)
class Subject:
    """An unfinished position and how far to search it."""

    rules: AnyGame | NumberTree
    position: Any
    depth: int
    extension: int


def is_numbers(game: str | AnyGame) -> bool:
    return isinstance(game, str) and clean(game).lower() == NUMBERS


def read_subject(
    game: str | AnyGame, text: GivenPosition, depth: int | None, extension: int | None, shallow: int
) -> Subject:
    """A subject for the slow algorithms: a game with no end in sight has `shallow` as its default depth."""
    if is_numbers(game):
        if not isinstance(text, str):
            raise InputError("Give a tree of numbers, as in '[[4,3],[2,1]]'.")
        if depth is not None or extension:
            raise InputError("A tree of numbers is searched to its leaves: it takes no depth or extension.")
        numbers = NumberTree(text)
        return Subject(numbers, numbers.start, numbers.height, 0)
    game = as_game(game)
    position = read_position(game, text)
    if game.outcome(position) is not Outcome.ONGOING:
        raise InputError(f"The game is over at {game.format_position(position)}: there is nothing to search.")
    left = game.plies_left(position)
    if depth is None and (left is None or left > game.default_depth):
        depth = min(shallow, game.default_depth)
    return Subject(game, position, *search_terms(game, depth, extension))


def read_position(game: AnyGame, given: object) -> Any:
    """None is the start. A game with PGN also takes EPD, a game, a list of moves or a `chess.Board`."""
    if given is None:
        return game.start
    if "pgn" in game.standards:
        from plyproof.games.chess.reading import read_board

        return read_board(given)
    if not isinstance(given, str):
        raise InvalidPosition(f"A position of {game.name} is given as text, not as {type(given).__name__}.")
    return game.parse_position(given)


def position_lines(rows: Iterable[str], path: Path) -> list[tuple[int, str]]:
    """The lines with their numbers, but for blank lines and # comments."""
    lines = ((number, _unquoted(row)) for number, row in enumerate(rows, 1) if row.strip())
    return within_limit(((number, line) for number, line in lines if line and line[0] != "#"), path)


def _unquoted(row: str) -> str:
    """A spreadsheet quotes a cell as it pleases, and may end a row with empty ones."""
    line = clean(row).rstrip(",; ")
    return line[1:].removesuffix('"').replace('""', '"') if line.startswith('"') else line


def within_limit(positions: Iterable[T], path: Path) -> list[T]:
    """Returns a file's positions, unless it has none or too many."""
    some = list(islice(positions, MAX_POSITIONS + 1))
    if not some:
        raise InputError(f"The file {path} holds no positions.")
    if len(some) > MAX_POSITIONS:
        raise InputError(f"The file {path} holds more than the limit of {MAX_POSITIONS:,} positions.")
    return some
