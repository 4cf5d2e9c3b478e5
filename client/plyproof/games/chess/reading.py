"""Chess as people hand it over: a FEN, EPD, PGN, a list of moves, or python-chess's board."""

import re
from collections.abc import Iterable

import chess

from plyproof.errors import InvalidPosition, quote
from plyproof.games.base import clean
from plyproof.games.chess.epd import parse_epd
from plyproof.games.chess.fen import parse_fen
from plyproof.games.chess.pgn_reader import MAX_GAME, TAG, BadEntry, read_games

_BOARD = re.compile(r'[\s"\ufeff]*(\w+/){3}')
_FIRST_MOVE = re.compile(r"\s*(1 ?\.? ?)?([a-h][34]|[N\u2658][acfh]3|[a-h][12]-?[a-h][34])\b")


def is_pgn(lines: Iterable[str]) -> bool | None:
    """By the first line that is either PGN or a position. None if there is no such line."""
    for line in lines:
        if _BOARD.match(line):
            return False
        if TAG.match(line) or _FIRST_MOVE.match(line):
            return True
    return None


def read_board(given: object) -> chess.Board:
    """The position that is given, or the one that a game or a list of moves ends in."""
    if isinstance(given, chess.Board):
        if given.uci_variant != chess.Board.uci_variant:
            raise InvalidPosition(f"The variant {given.uci_variant} is not supported.")
        return parse_fen(given.fen())
    if not isinstance(given, str):
        raise InvalidPosition(f"A position is text or a chess.Board, not {type(given).__name__}.")
    if len(given) > MAX_GAME:
        raise InvalidPosition(f"A position or game is at most {MAX_GAME:,} characters.")
    text = clean(given).strip('"')
    if re.search(r"\.(pgn|epd|fen|txt)$", text, re.IGNORECASE):
        raise InvalidPosition(f"{quote(text)} is the name of a file. Give it with --positions.")
    # As in UCI, moves may follow a position.
    setup, _, moves = text.removeprefix("position ").removeprefix("fen ").partition(" moves ")
    if not setup or setup.lower() in ("start", "startpos") or re.match(r"(?!1/2)[^\s\[{]*/", setup):
        if '"' in setup or ";" in setup or not moves:
            return parse_epd(f"{setup} moves {moves}" if moves else setup).board
        return _end([f'[FEN "{parse_fen(setup).fen()}"]', moves])
    return _end(given.splitlines())


def _end(lines: list[str]) -> chess.Board:
    games = read_games(lines)
    first = next(games, BadEntry(1, "It holds no move."))
    if isinstance(first, BadEntry):
        raise InvalidPosition(f"This is neither a FEN nor a legal game. {first.cause}")
    if next(games, None):
        raise InvalidPosition("This is more than one game. Give a file of them with --positions.")
    return parse_fen(first.game.end().board().fen())
