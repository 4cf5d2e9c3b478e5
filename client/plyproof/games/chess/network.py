"""The evaluation of `chess-nn`: the tables' estimate, corrected by a small integer network.

The contract and the kernel follow these numbers, and tests hold them to it. docs/chess-network.md explains
the design, and why nothing overflows.
"""

from array import array
from pathlib import Path

import chess

from plyproof.games.chess import evaluation
from plyproof.games.chess.evaluation import FLIP

UNITS = 32
"""In the hidden layer. Each side's view of the board goes through the same ones."""

ROWS = 704
"""The inputs: a piece on a square, for each that can occur."""

BUCKETS = 8
"""There is a set of output weights for up to 4 pieces on the board, for up to 8, and so on."""

CLIP = 127
"""A unit's activation is its sum, held between 0 and this, and squared."""

SHIFT = 12
"""The weighted activations are divided by two to this power, rounding down."""

BARE = 2000
"""Takes the network's place for a side that has a rook or a queen against a bare king."""

GRAIN = 8
"""Scores are rounded towards zero to a multiple of this, and then `coarsened`."""

DECIDED = 2048
"""From here a score is not coarsened, since the hunt for a bare king needs every step."""

MIRROR = 7
"""`square ^ MIRROR` has the opposite file. A side whose king is on files e to h sees the board so."""

WEIGHTS_FILE = Path(__file__).with_name("network.bin")
"""Signed bytes: UNITS for each input, and then each bucket's UNITS for the mover and for the other side."""

_weights = array("b", WEIGHTS_FILE.read_bytes())
INPUT_WEIGHTS = [_weights[UNITS * row : UNITS * (row + 1)] for row in range(ROWS)]
OUTPUT_WEIGHTS = [_weights[UNITS * (ROWS + 2 * bucket) :][: 2 * UNITS] for bucket in range(BUCKETS)]


def squares_of(own: bool, kind: int) -> list[int]:
    """Where the viewer can see a piece."""
    if own and kind == chess.KING:
        return [square for square in chess.SQUARES if not square & 4]
    return list(range(8, 56) if kind == chess.PAWN else chess.SQUARES)


def input_of(own: bool, kind: int, square: int) -> int:
    """The input for a piece, on its square as the viewer sees it: from below, with its king on files a to d.

    First come the viewer's 48 pawns and the other's 48, then 64 for each of the viewer's knight, bishop,
    rook and queen, the same for the other's, the other's king, and last the 32 of the viewer's king.
    """
    if kind == chess.PAWN:
        return (0 if own else 48) + square - 8
    if own and kind == chess.KING:
        return 672 + 4 * (square >> 3) + (square & 3)
    return (96 if own else 352) + 64 * (kind - chess.KNIGHT) + square


def inputs(board: chess.Board, viewer: chess.Color) -> list[int]:
    king = chess.msb(board.kings & board.occupied_co[viewer])
    view = (0 if viewer == chess.WHITE else FLIP) | (MIRROR if king & 4 else 0)
    return [
        input_of(piece.color == viewer, piece.piece_type, square ^ view)
        for square, piece in board.piece_map().items()
    ]


def sums(board: chess.Board, viewer: chess.Color) -> list[int]:
    """Each unit's sum. There is no bias: the viewer's king is always there, and its weights serve as one."""
    return [sum(unit) for unit in zip(*(INPUT_WEIGHTS[row] for row in inputs(board, viewer)), strict=True)]


def correction(board: chess.Board) -> int:
    """What the side to move should add to the tables' estimate."""
    if board.rooks | board.queens:
        if board.occupied_co[not board.turn].bit_count() == 1:
            return BARE
        if board.occupied_co[board.turn].bit_count() == 1:
            return -BARE
    units = sums(board, board.turn) + sums(board, not board.turn)
    weights = OUTPUT_WEIGHTS[(board.occupied.bit_count() - 1) // 4]
    activations = (min(max(unit, 0), CLIP) ** 2 for unit in units)
    return sum(activation * weight for activation, weight in zip(activations, weights, strict=True)) >> SHIFT


def evaluate(board: chess.Board) -> int:
    """The estimate for the side to move, in hundredths of a pawn."""
    score = evaluation.evaluate(board) + correction(board)
    return coarsened(_towards_zero(score, GRAIN))


def coarsened(score: int) -> int:
    """A score with only its three leading bits. The ties let a bot that leads avoid a repetition."""
    step = 1 << max(abs(score).bit_length() - 3, 0)
    return score if abs(score) >= DECIDED else _towards_zero(score, step)


def _towards_zero(score: int, step: int) -> int:
    return score // step * step if score >= 0 else -(-score // step * step)
