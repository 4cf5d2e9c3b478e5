"""The chess Game. A position is a `chess.Board` that nobody changes in place."""

from collections.abc import Hashable, Iterable, Sequence

import chess

from plyproof.games.base import ARTIFACTS, Game, Level, Limits, Outcome
from plyproof.games.chess import drawing, evaluation, fen, notation, packing
from plyproof.games.chess.packing import CLOCK_LIMIT


class Chess(Game[chess.Board, chess.Move]):
    name = "chess"
    title = "Chess"
    instructions = (
        "Type a move in SAN (Nf3, exd5, O-O, e8=Q) or UCI (g1f3, e7e8q). Stalemate, insufficient material "
        "and 100 plies without a capture or a pawn move draw at once; a threefold repetition can be claimed."
    )
    sides = ("white", "black")
    start = chess.Board()
    limits = Limits(max_depth=12, max_extension=8, enforced_depth=1, enforced_extension=0)
    default_depth = 6
    default_extension = 4
    checkable_depth = 9
    artifact = ARTIFACTS / "Chess.json"
    family = "chess"
    levels: tuple[Level, ...] = (
        Level("level 1", "chess", 1, 0, 550),
        Level("level 2", "chess", 2, 0, 1050),
        Level("level 3", "chess-nn", 2, 2, 1350),
        Level("level 4", "chess-nn", 3, 1, 1500),
        Level("level 5", "chess-nn", 3, 4, 1700),
        Level("level 6", "chess-nn", 6, 6, 1900),
        Level("level 7", "chess-nn", 8, 6, 2150),
        Level("level 8", "chess-nn", 9, 6, 2150),
    )
    standards = frozenset({"pgn", "uci"})
    unit = ("pawn", 100)
    engine_factory = "plyproof.engines.chess:create_engine"

    def outcome(self, position: chess.Board) -> Outcome:
        if not any(position.generate_legal_moves()):
            return Outcome.LOST if position.is_check() else Outcome.DRAWN
        if position.halfmove_clock >= CLOCK_LIMIT or position.is_insufficient_material():
            return Outcome.DRAWN
        return Outcome.ONGOING

    def moves(self, position: chess.Board) -> Sequence[chess.Move]:
        return list(position.generate_legal_moves())

    def play(self, position: chess.Board, move: chess.Move) -> chess.Board:
        after = position.copy(stack=False)
        after.push(move)
        return after

    def evaluate(self, position: chess.Board) -> int:
        return evaluation.evaluate(position)

    def is_noisy(self, position: chess.Board, move: chess.Move) -> bool:
        return move.promotion is not None or position.is_capture(move)

    def ordered_moves(self, position: chess.Board) -> Sequence[chess.Move]:
        return _likeliest_first(position, position.generate_legal_moves())

    def noisy_moves(self, position: chess.Board) -> Sequence[chess.Move]:
        moves = list(position.generate_legal_captures())
        if promoting := position.pawns & (chess.BB_RANK_7 if position.turn else chess.BB_RANK_2):
            moves += position.generate_legal_moves(promoting, chess.BB_BACKRANKS & ~position.occupied)
        return _likeliest_first(position, moves)

    def key(self, position: chess.Board, reach: int) -> Hashable:
        clock = position.halfmove_clock
        return (
            position.pawns,
            position.knights,
            position.bishops,
            position.rooks,
            position.queens,
            position.kings,
            position.occupied_co[chess.WHITE],
            position.turn,
            position.castling_rights,
            position.ep_square if position.has_legal_en_passant() else None,
            clock if clock + reach >= CLOCK_LIMIT else None,
        )

    def parse_position(self, text: str) -> chess.Board:
        return fen.parse_fen(text)

    def format_position(self, position: chess.Board) -> str:
        return position.fen()

    def parse_move(self, position: chess.Board, text: str) -> chess.Move:
        return notation.parse_move(position, text)

    def format_move(self, move: chess.Move) -> str:
        return move.uci()

    def describe_move(self, position: chess.Board, move: chess.Move) -> str:
        # `san` makes and unmakes the move, and another thread may be reading this position.
        return position.copy(stack=False).san(move)

    def describe_ending(self, position: chess.Board) -> str:
        if not any(position.generate_legal_moves()):
            return "checkmate" if position.is_check() else "stalemate"
        if position.is_insufficient_material():
            return "insufficient material"
        return f"{CLOCK_LIMIT} plies with no capture or pawn move"

    def draw(self, position: chess.Board, viewer: int) -> str:
        return drawing.draw(position, chess.BLACK if viewer else chess.WHITE)

    def pack_position(self, position: chess.Board) -> int:
        return packing.pack_position(position)

    def unpack_position(self, word: int) -> chess.Board:
        return packing.unpack_position(word)

    def pack_move(self, move: chess.Move) -> int:
        return packing.pack_move(move)

    def repetition_key(self, position: chess.Board) -> int:
        return packing.repetition_key(position)


def _likeliest_first(board: chess.Board, moves: Iterable[chess.Move]) -> list[chess.Move]:
    """The biggest gain by the cheapest piece first, then quiet moves by how much they better their square."""
    flip = 0 if board.turn == chess.WHITE else evaluation.FLIP

    def promise(move: chess.Move) -> int:
        mover = board.piece_type_at(move.from_square) or chess.PAWN
        gain = (board.piece_type_at(move.to_square) or 0) + (move.promotion or 0)
        if gain:
            return 1000 * gain - mover
        worth = evaluation.WORTH.get(mover, evaluation.SHELTER)
        return worth[move.to_square ^ flip] - worth[move.from_square ^ flip]

    return sorted(moves, key=promise, reverse=True)
