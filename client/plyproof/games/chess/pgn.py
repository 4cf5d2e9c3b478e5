"""Writing a match as PGN."""

import re

import chess
import chess.pgn

from plyproof._util.redaction import printable
from plyproof.errors import IllegalMove, InputError, quote
from plyproof.games.base import Outcome
from plyproof.games.chess.game import Chess
from plyproof.games.chess.notation import parse_move

_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")


def to_pgn(headers: dict[str, str], moves: list[tuple[str, str]]) -> str:
    """One game from the start position, ending in a newline. `moves` pairs UCI moves with comments, or "".

    No text can end its tag or comment early. Without a Result header, the result is the last position's.
    """
    board = chess.Board()
    game = chess.pgn.Game()
    node: chess.pgn.GameNode = game
    for ply, (text, comment) in enumerate(moves, 1):
        try:
            move = parse_move(board, text)
        except InputError as error:
            raise IllegalMove(f"At ply {ply}, {error}") from error
        board.push(move)
        node = node.add_variation(move, comment=_comment(comment))

    game.headers["Result"] = _result(board)
    for name, text in headers.items():
        if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9_]*", name) or name in ("FEN", "SetUp", "Variant"):
            raise InputError(f"{quote(name)} cannot be a PGN tag of a game from the start position.")
        game.headers[name] = _one_line(text)
    if game.headers["Result"] not in _RESULTS:
        raise InputError(f"A PGN result is one of {', '.join(_RESULTS)}, not {quote(headers['Result'])}.")
    return pgn_text(game)


def pgn_text(game: chess.pgn.Game) -> str:
    """A game as it is exported: with no control character but the newline, and ending in one."""
    return printable(game.accept(chess.pgn.StringExporter(columns=80))).replace("\t", " ") + "\n"


def _result(board: chess.Board) -> str:
    """By our rules. python-chess's own result waits 150 plies for a draw, and ends a game on repetitions."""
    outcome = Chess().outcome(board)
    if outcome is Outcome.LOST:
        return "0-1" if board.turn == chess.WHITE else "1-0"
    return "1/2-1/2" if outcome is Outcome.DRAWN else "*"


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _comment(text: str) -> str:
    """PGN has no escape inside a comment, so its braces become parentheses."""
    return _one_line(text).replace("{", "(").replace("}", ")")
