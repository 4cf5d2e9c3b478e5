"""The network in the kernel. A node keeps its units' sums, and a move changes them by three rows of weights.

`weights` is the address of what `lay_out` gives. A node's `sums` hold our view, and then theirs.
"""

import chess
import numpy as np
from chess import KING, PAWN
from numpy.typing import NDArray

from plyproof.engines.chess.native import count, inlined, lowest, routine
from plyproof.engines.chess.node import Node, evaluate, evaluate_after, kind_at, straight_sliders
from plyproof.engines.chess.vectors import VECTOR_BYTES, Vector, load, save, weigh
from plyproof.games.chess import network
from plyproof.games.chess.evaluation import FLIP
from plyproof.games.chess.network import BARE, GRAIN, MIRROR, SHIFT, UNITS

_OTHER = 8
"""Added to the type of a piece that is not the viewer's."""
_OUTPUTS = 2 * _OTHER * 64 * VECTOR_BYTES


def lay_out() -> NDArray[np.int16]:
    """A row for each piece type and square, with zeros for an empty square, and then the output weights."""
    rows = np.zeros((2 * _OTHER, 64, UNITS), np.int16)
    for own in (True, False):
        for kind in chess.PIECE_TYPES:
            for square in network.squares_of(own, kind):
                row = network.INPUT_WEIGHTS[network.input_of(own, kind, square)]
                rows[kind if own else _OTHER + kind, square] = row
    return np.concatenate([rows, np.array(network.OUTPUT_WEIGHTS, np.int16)], axis=None)


@inlined
def _row(weights: int, kind: int, square: int) -> Vector:
    return load(weights + (kind * 64 + square) * VECTOR_BYTES)


@inlined
def _views(node: Node) -> tuple[int, int]:
    """What turns a square into the one that we see, and into the one that they see."""
    return (node.king >> 2 & 1) * MIRROR, (node.their_king >> 2 & 1) * MIRROR | FLIP


@routine
def refresh(weights: int, node: Node) -> None:
    """Work out the sums from the whole board."""
    our_view, their_view = _views(node)
    ours = theirs = _row(weights, 0, 0)
    pieces = node.us | node.them
    while pieces:
        square = lowest(pieces)
        pieces &= pieces - 1
        kind = kind_at(node, square) + (node.them >> square & 1) * _OTHER
        ours = ours + _row(weights, kind, square ^ our_view)
        theirs = theirs + _row(weights, kind ^ _OTHER, square ^ their_view)
    save(node.sums, ours)
    save(node.sums + VECTOR_BYTES, theirs)


@inlined
def _sums_after(
    weights: int, node: Node, kind: int, placed: int, origin: int, target: int
) -> tuple[Vector, Vector]:
    our_view, their_view = _views(node)
    victim = kind_at(node, target)
    ours = (
        load(node.sums)
        + _row(weights, placed, target ^ our_view)
        - _row(weights, kind, origin ^ our_view)
        - _row(weights, _OTHER + victim, target ^ our_view)
    )
    theirs = (
        load(node.sums + VECTOR_BYTES)
        + _row(weights, _OTHER + placed, target ^ their_view)
        - _row(weights, _OTHER + kind, origin ^ their_view)
        - _row(weights, victim, target ^ their_view)
    )
    return ours, theirs


@inlined
def update(weights: int, node: Node, move: int, child: Node) -> None:
    """Give a child its sums. Castling, en passant and a king that changes its view start afresh."""
    origin, target = move & 63, move >> 6 & 63
    kind = kind_at(node, origin)
    odd_king = kind == KING and ((origin ^ target) & 4 != 0 or target - origin == 2)
    if odd_king or (kind == PAWN and target == node.en_passant):
        refresh(weights, child)
    else:
        ours, theirs = _sums_after(weights, node, kind, move >> 12 & 7 or kind, origin, target)
        save(child.sums, theirs)
        save(child.sums + VECTOR_BYTES, ours)


@inlined
def _correction(weights: int, mover: Vector, other: Vector, own: int, rest: int, majors: int) -> int:
    """For the side to move, which has `own` pieces against `rest`."""
    if majors and min(own, rest) == 1:
        return BARE if rest == 1 else -BARE
    return weigh(mover, other, weights + _OUTPUTS + (own + rest - 1 >> 2) * 2 * VECTOR_BYTES) >> SHIFT


@inlined
def _rounded(score: int) -> int:
    return (score + (GRAIN - 1 if score < 0 else 0)) // GRAIN * GRAIN


@inlined
def estimate(weights: int, node: Node) -> int:
    """The score of a leaf, which with no weights is the tables' alone."""
    score = evaluate(node)
    if not weights:
        return score
    ours, theirs = load(node.sums), load(node.sums + VECTOR_BYTES)
    majors = straight_sliders(node)
    return _rounded(score + _correction(weights, ours, theirs, count(node.us), count(node.them), majors))


@inlined
def estimate_after(weights: int, node: Node, kind: int, origin: int, target: int) -> int:
    """The same for the mover after a move that `update` would not start afresh, and that does not promote."""
    score = evaluate_after(node, kind, origin, target)
    if not weights:
        return score
    ours, theirs = _sums_after(weights, node, kind, kind, origin, target)
    left, majors = count(node.them & ~(1 << target)), straight_sliders(node) & ~(1 << target)
    return _rounded(score - _correction(weights, theirs, ours, left, count(node.us), majors))
