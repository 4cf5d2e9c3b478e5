"""Reads files of chess positions and games."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from plyproof._util.files import read_lines
from plyproof.analysis.inputs import MAX_FILE_BYTES, position_lines
from plyproof.errors import InputError, InvalidPosition
from plyproof.games.chess.epd import Problem, has_operations, parse_epd
from plyproof.games.chess.pgn_reader import BadEntry, PgnGame, read_games
from plyproof.games.chess.reading import is_pgn

MAX_PGN_BYTES = 256 << 20
_HEAD_LINES = 200


@dataclass(frozen=True)
class EpdLine:
    line: int
    problem: Problem


@dataclass(frozen=True)
class ChessFile:
    """One of the two is given, and is read as it is consumed."""

    games: Iterator[PgnGame | BadEntry] | None = None
    problems: Iterator[EpdLine | BadEntry] | None = None


def open_chess_file(path: Path) -> ChessFile:
    """PGN, EPD or FEN lines, told apart by what the file holds.

    A bad game or EPD line is one more entry. Bare FENs are all checked first, as any game's positions are.
    """
    lines = read_lines(path, MAX_PGN_BYTES, "positions file")
    head = list(islice(lines, _HEAD_LINES))
    pgn = is_pgn(line.replace("\ufeff", "") for line in head)
    if pgn or (pgn is None and path.suffix.lower() == ".pgn"):
        return ChessFile(games=read_games(chain(head, lines)))
    rows = position_lines(_bounded(chain(head, lines), path), path)
    if path.suffix.lower() != ".epd" and not any(has_operations(text) and "/" in text for _, text in rows):
        for entry in _problems(rows):
            if isinstance(entry, BadEntry):
                raise refusal(entry, path)
    return ChessFile(problems=_problems(rows))


def refusal(entry: BadEntry, path: Path) -> InputError:
    return InvalidPosition(f"Line {entry.line} of {path}: {entry.cause}")


def every_fen(path: Path) -> Iterator[str]:
    """Each position of a file, which must have no bad entry. A game gives those of its main line."""
    file = open_chess_file(path)
    for entry in file.games or file.problems or ():
        if isinstance(entry, BadEntry):
            raise refusal(entry, path)
        if isinstance(entry, EpdLine):
            yield entry.problem.board.fen()
            continue
        board = entry.game.board()
        yield board.fen()
        for move in entry.game.mainline_moves():
            board.push(move)
            yield board.fen()


def _bounded(lines: Iterable[str], path: Path) -> Iterator[str]:
    size = path.stat().st_size
    # A pipe has no size.
    read = 0
    for line in lines:
        read += len(line)
        if max(size, read) > MAX_FILE_BYTES:
            raise InputError(
                f"The positions file {path} is larger than the limit of {MAX_FILE_BYTES:,} bytes."
            )
        yield line


def _problems(rows: Iterable[tuple[int, str]]) -> Iterator[EpdLine | BadEntry]:
    for number, text in rows:
        try:
            yield EpdLine(number, parse_epd(text))
        except InputError as error:
            yield BadEntry(number, str(error))
