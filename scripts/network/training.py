"""Fitting the network's weights to labelled positions, by Adam.

A position has some twenty inputs of 704, and the gradient touches only those. Compiled by numba, that takes
seconds an epoch on one core, and gives the same weights on every run.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, TypeVar, cast

import chess
import numba
import numpy as np
from numpy.typing import NDArray

from plyproof.games.chess import network
from plyproof.games.chess.evaluation import FLIP
from plyproof.games.chess.network import BUCKETS, CLIP, MIRROR, ROWS, SHIFT, UNITS

F = TypeVar("F", bound=Callable[..., Any])
Weights = NDArray[np.float32]
"""A row of UNITS for each input, and then two for each bucket: network.bin, before it is rounded."""

BATCH = 2048
RATE, DECAY = 1.0, 3e-4
"""In units of a weight's last place."""
SCALE = 300.0
"""Scores are compared through a sigmoid, at which this many hundredths of a pawn give 73%."""
SMOOTHING = 0.01
"""How fast a square's weights are drawn to its neighbours'. It makes up for squares that are seldom seen."""
_MOST = 127


def _tables() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each input by side, piece type and square; and the four next to each, or itself at an edge."""
    inputs, neighbours = np.zeros((2, 7, 64), np.int64), np.zeros((ROWS, 4), np.int64)
    for own, kind in product((False, True), chess.PIECE_TYPES):
        squares = network.squares_of(own, kind)
        for square in squares:
            inputs[int(own), kind, square] = row = network.input_of(own, kind, square)
            near = [it for it in squares if chess.square_manhattan_distance(it, square) == 1]
            neighbours[row] = [network.input_of(own, kind, it) for it in [*near, square, square][:4]]
    return inputs, neighbours


_INPUTS, _NEIGHBOURS = _tables()


def _compiled(function: F) -> F:
    return cast(F, cast(Any, numba.njit)(fastmath=True)(function))


def train(
    samples: NDArray[np.void], epochs: int, seed: int, report: Callable[[int, float], object]
) -> Weights:
    """The weights, rounded. In the last fifth of the steps, the error is that of the rounded weights."""
    rng = np.random.default_rng(seed)
    weights = rng.normal(0, 8, (ROWS + 2 * BUCKETS, UNITS)).astype(np.float32)
    weights[network.input_of(True, chess.KING, 0) : ROWS] += 30
    mean, variance = np.zeros_like(weights), np.zeros_like(weights)
    batches = len(samples) // BATCH
    for epoch in range(epochs):
        order, total = rng.permutation(len(samples)), 0.0
        for batch in range(batches):
            done = (epoch * batches + batch) / (epochs * batches)
            gradient = np.zeros_like(weights)
            chosen = samples[order[batch * BATCH : (batch + 1) * BATCH]]
            total += _add_gradient(weights.round() if done > 0.8 else weights, *_columns(chosen), gradient)
            mean += 0.1 * (gradient - mean)
            variance += 0.002 * (gradient * gradient - variance)
            rate = np.float32(RATE * min(20 * done, 1 - done))
            weights -= rate * (mean / (np.sqrt(variance) + 1e-9) + DECAY * weights)
            weights[:ROWS] += rate * SMOOTHING * (weights[_NEIGHBOURS].mean(axis=1) - weights[:ROWS])
            weights.clip(-_MOST, _MOST, out=weights)
        report(epoch + 1, total / (batches * BATCH))
    return weights.round()


def error(weights: Weights, samples: NDArray[np.void]) -> float:
    """The mean squared error, after the sigmoid. With weights of zero it is the tables'."""
    return _add_gradient(weights, *_columns(samples), np.zeros_like(weights)) / len(samples)


def _columns(samples: NDArray[np.void]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    return samples["planes"].astype(np.int64), samples["tables"].copy(), samples["score"].copy()


@_compiled
def _add_gradient(
    weights: Weights, planes: NDArray[Any], tables: NDArray[Any], scores: NDArray[Any], gradient: Weights
) -> float:
    """Returns the sum of the squared errors."""
    inputs, units, total = np.empty((2, 32), np.int64), np.empty((2, UNITS), np.float32), 0.0
    for sample in range(len(planes)):
        pieces = _find_inputs(planes[sample], inputs)
        outputs, correction = ROWS + 2 * ((pieces - 1) // 4), np.float32(0)
        units[:] = 0
        for view in range(2):
            for piece in range(pieces):
                row = inputs[view, piece]
                for unit in range(UNITS):
                    units[view, unit] += weights[row, unit]
            for unit in range(UNITS):
                units[view, unit] = min(max(units[view, unit], np.float32(0)), np.float32(CLIP))
                correction += units[view, unit] ** 2 * weights[outputs + view, unit]
        guess = 1 / (1 + np.exp(-(tables[sample] + correction / 2**SHIFT) / SCALE))
        miss = guess - 1 / (1 + np.exp(-scores[sample] / SCALE))
        total += miss * miss
        slope = np.float32(miss * guess * (1 - guess))
        for view in range(2):
            for unit in range(UNITS):
                value = units[view, unit]
                gradient[outputs + view, unit] += slope * value * value
                units[view, unit] = 2 * slope * value * weights[outputs + view, unit] * (value < CLIP)
            for piece in range(pieces):
                row = inputs[view, piece]
                for unit in range(UNITS):
                    gradient[row, unit] += units[view, unit]
    return total


@_compiled
def _find_inputs(planes: NDArray[Any], inputs: NDArray[np.int64]) -> int:
    """Fills in the mover's and the other side's, and returns the number of pieces."""
    ones, twos, fours, us = planes[0], planes[1], planes[2], planes[3]
    kingside = twos & fours & ~0x0F0F0F0F0F0F0F0F
    our_view, their_view = MIRROR if kingside & us else 0, FLIP | (MIRROR if kingside & ~us else 0)
    pieces = 0
    for square in range(64):
        kind = ones >> square & 1 | (twos >> square & 1) << 1 | (fours >> square & 1) << 2
        if kind:
            own = us >> square & 1
            inputs[0, pieces] = _INPUTS[own, kind, square ^ our_view]
            inputs[1, pieces] = _INPUTS[1 - own, kind, square ^ their_view]
            pieces += 1
    return pieces
