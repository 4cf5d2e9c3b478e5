"""Reading a move as people type it: SAN or UCI, with or without marks, in any case that leaves no doubt."""

import re
from dataclasses import dataclass

import chess

from plyproof.errors import IllegalMove, MalformedMove, quote
from plyproof.games.base import clean

_LONGEST = 40
_MARKS = re.compile(r"(\(?e\.?p\.?\)?|[+#!?\u2020\u2021])*$", re.IGNORECASE)
# Figurines of both colours, dashes and the multiplication sign, as books and web pages print them.
_PRINTED = str.maketrans("♔♕♖♗♘♚♛♜♝♞\u2010\u2011\u2012\u2013\u2014\u2212\u00d7", "KQRBNKQRBN------x", " ♙♟")
_CASTLING = re.compile("[o0]-?[o0](?P<long>-?[o0])?")
_SQUARES = re.compile(
    r"(?P<file>[a-h])?(?P<rank>[1-8])?[-x:]?(?P<to>[a-h][1-8])([=/(]?(?P<promotion>[nbrq])\)?)?"
)
_KING_TAKES_ROOK = re.compile("e(?P<rank>[18])[-x]?(?P<file>[ah])(?P=rank)")


@dataclass(frozen=True)
class _Reading:
    """One thing that a text may mean."""

    piece: chess.PieceType | None
    """None in UCI, which names a square and no piece."""
    origins: chess.Bitboard
    to: chess.Square
    promotion: chess.PieceType | None

    def candidates(self, board: chess.Board) -> list[chess.Move]:
        """The moves between these squares, whatever they promote to and even if they leave a check."""
        origins = self.origins & (board.pieces_mask(self.piece, board.turn) if self.piece else chess.BB_ALL)
        moves = board.generate_pseudo_legal_moves(origins)
        return [move for move in moves if move.to_square == self.to and self._fits(board, move)]

    def _fits(self, board: chess.Board, move: chess.Move) -> bool:
        return self.piece is None or not board.is_castling(move)


def parse_move(board: chess.Board, text: str) -> chess.Move:
    text = clean(text)
    bare = _MARKS.sub("", text.translate(_PRINTED), count=1) if len(text) <= _LONGEST else ""
    if castling := _CASTLING.fullmatch(bare.lower()):
        return _castle(board, text, long=bool(castling["long"]))
    if (onto_rook := _KING_TAKES_ROOK.fullmatch(bare.lower())) and _king_is_home(board, onto_rook["rank"]):
        return _castle(board, text, long=onto_rook["file"] == "a")
    readings = _readings(board, bare)
    if not readings:
        raise MalformedMove(
            f"{quote(text)} is not a chess move. Use SAN (Nf3, O-O, e8=Q) or UCI (g1f3, e7e8q)."
        )

    candidates = [(reading, move) for reading in readings for move in reading.candidates(board)]
    legal = [(reading, move) for reading, move in candidates if board.is_legal(move)]
    moves = [move for reading, move in legal if move.promotion == reading.promotion]
    if len(moves) == 1:
        return moves[0]
    if moves:
        options = " or ".join(sorted(board.copy(stack=False).san(move) for move in moves))
        raise MalformedMove(f"{quote(text)} is ambiguous: it could be {options}.")
    if any(move.promotion for _, move in legal):
        cause = "the pawn promotes, so add q, r, b or n"
    elif legal:
        cause = "it is not a promotion"
    elif candidates:
        cause = f"it would {'leave' if board.is_check() else 'put'} the king in check"
    else:
        cause = _why_no_move(board, readings[0])
    raise IllegalMove(f"{quote(text)} is illegal: {cause}.")


def _readings(board: chess.Board, text: str) -> list[_Reading]:
    """Case matters only for a leading b, which may be a file or a bishop."""
    letter, rest = text[:1].lower(), text[1:].lower()
    plain = _read(None, letter + rest)
    lettered = _read(chess.PIECE_SYMBOLS.index(letter), rest) if letter in chess.PIECE_SYMBOLS else None
    if plain is None or lettered is None:
        return [reading for reading in (plain, lettered) if reading]
    if plain.piece is None:
        # UCI, unless it is a bishop's SAN to the letter, as in B1c3.
        return [lettered if text == "B" + rest and lettered.candidates(board) else plain]
    if text.isupper():
        return [lettered, plain]
    return [plain if text[0] == "b" and plain.candidates(board) else lettered]


def _read(piece: chess.PieceType | None, text: str) -> _Reading | None:
    found = _SQUARES.fullmatch(text)
    if found is None:
        return None
    if piece is None and not (found["file"] and found["rank"]):
        piece = chess.PAWN
    origins = chess.BB_ALL
    # A pawn stays on its file unless the text names another.
    if file := found["file"] or (found["to"][0] if piece == chess.PAWN else None):
        origins &= chess.BB_FILES[chess.FILE_NAMES.index(file)]
    if found["rank"]:
        origins &= chess.BB_RANKS[chess.RANK_NAMES.index(found["rank"])]
    promotion = chess.PIECE_SYMBOLS.index(found["promotion"]) if found["promotion"] else None
    return _Reading(piece, origins, chess.parse_square(found["to"]), promotion)


def _king_is_home(board: chess.Board, rank: str) -> bool:
    home = "1" if board.turn == chess.WHITE else "8"
    return rank == home and board.king(board.turn) == chess.parse_square(f"e{home}")


def _castle(board: chess.Board, text: str, *, long: bool) -> chess.Move:
    for move in board.generate_castling_moves():
        if board.is_queenside_castling(move) == long:
            return move
    raise IllegalMove(f"{quote(text)} is illegal: {_why_no_castling(board, long=long)}.")


def _why_no_castling(board: chess.Board, *, long: bool) -> str:
    flip = 0 if board.turn == chess.WHITE else 56
    king, rook = chess.E1 ^ flip, (chess.A1 if long else chess.H1) ^ flip
    if not board.clean_castling_rights() & chess.BB_SQUARES[rook]:
        return "the right to castle on that side is gone"
    if chess.between(king, rook) & board.occupied:
        return "a piece stands between the king and the rook"
    return "the king cannot castle out of, through or into check"


def _why_no_move(board: chess.Board, reading: _Reading) -> str:
    side, to = chess.COLOR_NAMES[board.turn], chess.square_name(reading.to)
    if reading.piece is not None:
        return f"no {side} {chess.piece_name(reading.piece)} can go to {to} that way"
    square = chess.lsb(reading.origins)
    piece, origin = board.piece_at(square), chess.square_name(square)
    if piece is None or piece.color != board.turn:
        return f"there is no {side} piece on {origin}"
    home = chess.E1 if board.turn == chess.WHITE else chess.E8
    if piece.piece_type == chess.KING and square == home and abs(reading.to - home) == 2:
        return _why_no_castling(board, long=reading.to < home)
    return f"the {chess.piece_name(piece.piece_type)} on {origin} cannot go to {to}"
