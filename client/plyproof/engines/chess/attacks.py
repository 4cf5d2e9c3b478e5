"""Which squares a piece attacks. The mover always plays up the board."""

import chess
import numpy as np

from plyproof.engines.chess.native import bitboards, highest, inlined

KNIGHT_ATTACKS = bitboards(chess.BB_KNIGHT_ATTACKS)
KING_ATTACKS = bitboards(chess.BB_KING_ATTACKS)
PAWN_ATTACKS_UP = bitboards(chess.BB_PAWN_ATTACKS[chess.WHITE])
PAWN_ATTACKS_DOWN = bitboards(chess.BB_PAWN_ATTACKS[chess.BLACK])

LINE = np.array([bitboards(chess.ray(a, b) for b in chess.SQUARES) for a in chess.SQUARES])
"""The whole line through two squares, or nothing."""

BETWEEN = np.array([bitboards(chess.between(a, b) for b in chess.SQUARES) for a in chess.SQUARES])


def _line(square: int, files: int, ranks: int) -> int:
    """The other squares that lie in this direction from `square`, or in the opposite one."""
    return sum(
        1 << other
        for other in chess.SQUARES
        if other != square and (other % 8 - square % 8) * ranks == (other // 8 - square // 8) * files
    )


_RANK, _FILE, _RISING, _FALLING = (
    bitboards(_line(square, *direction) for square in chess.SQUARES)
    for direction in ((1, 0), (0, 1), (1, 1), (1, -1))
)
STRAIGHTS = _RANK | _FILE
DIAGONALS = _RISING | _FALLING


@inlined
def _slide(square: int, line: int, occupied: int) -> int:
    """Obstruction difference: taking the nearest blocker below from those above borrows across the gap."""
    below = (1 << square) - 1
    blockers = line & occupied
    above = blockers & ~below
    return line & (above ^ (above - (1 << highest(blockers & below | 1))))


@inlined
def bishop_attacks(square: int, occupied: int) -> int:
    return _slide(square, _RISING[square], occupied) | _slide(square, _FALLING[square], occupied)


@inlined
def rook_attacks(square: int, occupied: int) -> int:
    return _slide(square, _RANK[square], occupied) | _slide(square, _FILE[square], occupied)
