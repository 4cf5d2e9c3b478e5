"""Reads files of chess positions and games, and scores a search on a test suite's problems."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from plyproof._util.files import read_lines
from plyproof.analysis.inputs import MAX_FILE_BYTES, position_lines
from plyproof.analysis.positions import Analysis, Analyst
from plyproof.errors import InputError, InvalidPosition
from plyproof.games.chess.epd import Problem, has_operations, parse_epd
from plyproof.games.chess.pgn_reader import BadEntry, PgnGame, read_games
from plyproof.games.chess.reading import is_pgn
from plyproof.games.chess.scores import before_move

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


@dataclass(frozen=True)
class Attempt:
    problem: Problem
    analysis: Analysis

    @property
    def solved(self) -> bool | None:
        """Whether all of the problem's bm, am and dm are met. None if it has none."""
        problem, found = self.problem, self.analysis
        tests = []
        if problem.best:
            tests.append(found.move in [move.uci() for move in problem.best])
        if problem.avoid:
            tests.append(found.move not in (None, *map(str, problem.avoid)))
        if problem.mate:
            mate = before_move(found.score, found.depth).mate() if found.move and found.exact else None
            tests.append(mate is not None and 0 < mate / problem.mate <= 1)
        return all(tests) if tests else None

    def to_json(self) -> dict[str, Any]:
        problem = self.problem
        given = {
            "id": problem.id,
            "bm": list(map(str, problem.best)) or None,
            "am": list(map(str, problem.avoid)) or None,
            "dm": problem.mate,
            "solved": self.solved,
        }
        return self.analysis.to_json() | {key: value for key, value in given.items() if value is not None}

    def asked(self) -> str:
        """What the problem asks for, in SAN: "bm Nf3 Nc3; dm 4"."""
        problem = self.problem
        moves = {"bm": problem.best, "am": problem.avoid}
        parts = [f"{name} {' '.join(map(problem.board.san, some))}" for name, some in moves.items() if some]
        return "; ".join([*parts, f"dm {problem.mate}"] if problem.mate else parts)


def attempt(analyst: Analyst, problem: Problem) -> Attempt:
    return Attempt(problem, analyst.analyze(problem.board))
