"""Reading FEN. python-chess forgives or misnames many faults, so each field is checked here first."""

import re

import chess

from plyproof.errors import InvalidPosition, quote
from plyproof.games.base import clean
from plyproof.games.chess.packing import position_fault

_FIELDS = ("board", "side to move", "castling rights", "en passant square", "ply counter", "move number")
_CASTLING = {"K": ("e1", "h1"), "Q": ("e1", "a1"), "k": ("e8", "h8"), "q": ("e8", "a8")}


def parse_fen(text: str) -> chess.Board:
    """A position that the contract accepts. The two counters may be left out."""
    text = clean(text)
    if text.lower() in ("start", "startpos"):
        return chess.Board()
    fields = text.split()
    if fault := _text_fault(fields):
        raise InvalidPosition(f"{quote(text, 100)} is not a FEN: {fault}.")
    board = chess.Board(text)
    if fault := position_fault(board) or _castling_fault(board, fields[2]) or _en_passant_fault(board):
        raise InvalidPosition(f"The position {quote(text, 100)} is impossible: {fault}.")
    return board


def _text_fault(fields: list[str]) -> str | None:
    if not fields:
        return "it is empty"
    if fault := _board_fault(fields[0]):
        return fault
    if len(fields) < 4:
        return f"it stops before the {_FIELDS[len(fields)]}; the fields after the board look like 'w KQkq -'"
    if len(fields) > len(_FIELDS):
        return f"it has {len(fields)} fields, and a FEN has at most {len(_FIELDS)}"
    turn, castling, en_passant, *counters = fields[1:]
    if turn not in ("w", "b"):
        return f"the side to move must be w or b, not {quote(turn)}"
    if castling != "-" and (set(castling) - set(_CASTLING) or len(set(castling)) < len(castling)):
        return f"the castling rights must be - or some of KQkq, not {quote(castling)}"
    if not re.fullmatch("-|[KQ]*[kq]*", castling):
        return f"the castling rights must name White's before Black's, unlike {quote(castling)}"
    if en_passant != "-" and en_passant not in chess.SQUARE_NAMES:
        return f"the en passant square must be - or a square, not {quote(en_passant)}"
    for name, counter in zip(_FIELDS[4:], counters, strict=False):
        if not re.fullmatch("[0-9]{1,4}", counter):
            return f"the {name} must be a number from 0 to 9999, not {quote(counter)}"
    return None


def _board_fault(placement: str) -> str | None:
    ranks = placement.split("/")
    if len(ranks) != 8:
        return f"the board needs 8 ranks separated by '/', and has {len(ranks)}"
    for number, rank in zip(range(8, 0, -1), ranks, strict=True):
        if stray := re.search("[^1-8pnbrqkPNBRQK]", rank):
            return f"rank {number} holds {quote(stray[0])}, which is neither a piece nor a count from 1 to 8"
        if re.search("[1-8]{2}", rank):
            return f"rank {number} has two digits in a row"
        if (squares := sum(int(mark) if mark.isdigit() else 1 for mark in rank)) != 8:
            return f"rank {number} needs 8 squares, and has {squares}"
    return None


def _castling_fault(board: chess.Board, rights: str) -> str | None:
    for right in rights.strip("-"):
        color = right.isupper()
        king, rook = _CASTLING[right]
        found = [board.piece_at(chess.parse_square(name)) for name in (king, rook)]
        if found != [chess.Piece(chess.KING, color), chess.Piece(chess.ROOK, color)]:
            side = chess.COLOR_NAMES[color]
            return f"the castling right {right} needs a {side} king on {king} and a {side} rook on {rook}"
    return None


def _en_passant_fault(board: chess.Board) -> str | None:
    if board.ep_square is not None and board.status() & chess.STATUS_INVALID_EP_SQUARE:
        side, square = chess.COLOR_NAMES[not board.turn], chess.square_name(board.ep_square)
        return f"no {side} pawn can just have passed the en passant square {square}"
    return None
