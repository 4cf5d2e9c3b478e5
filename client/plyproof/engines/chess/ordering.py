"""Handing out a node's moves, likeliest first, and generating them only when they are needed.

The order is the table's move, captures that look safe, killers, other quiet moves by their history, the
remaining captures, and last whatever was put off because another thread had it in hand.
"""

from chess import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK

from plyproof.engines.chess.attacks import (
    DIAGONALS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS_DOWN,
    STRAIGHTS,
    bishop_attacks,
    rook_attacks,
)
from plyproof.engines.chess.moves import attackers, generate, shields
from plyproof.engines.chess.native import count, inlined, routine
from plyproof.engines.chess.network import estimate, estimate_after
from plyproof.engines.chess.node import WORTH, Node, kind_at, pawns
from plyproof.engines.chess.worker import Worker
from plyproof.games.chess.packing import CLOCK_LIMIT
from plyproof.search.base import INFINITY

HINT, NOISY, QUIET, DONE = range(4)
"""What a node will hand out next."""

MOVE, PUT_OFF = 0x7FFF, 0x8000
_HISTORY_LIMIT = 1 << 14
_KILLER = 1 << 16
_AMPLE = 100
"""A node this far above alpha will mostly be done after one move, so scoring them all would be wasted."""
_QUEENSIDE = 0x0F0F0F0F0F0F0F0F


@inlined
def next_move(worker: Worker, node: Node, depth: int, alpha: int) -> int:
    """The next move to search, with PUT_OFF set if it comes for the second time. Zero after the last."""
    if node.stage == HINT:
        node.stage = NOISY
        if node.hint:
            return node.hint
    while True:
        if node.waiting:
            chosen, best = 0, node.moves[0]
            for index in range(1, node.waiting):
                if node.moves[index] > best:
                    chosen, best = index, node.moves[index]
            if best > 0 or node.stage == DONE:
                node.waiting -= 1
                node.moves[chosen] = node.moves[node.waiting]
                return best & (MOVE | PUT_OFF)
        if node.stage == DONE:
            return 0
        _refill(worker, node, depth, alpha)


@inlined
def put_off(node: Node, move: int) -> None:
    node.moves[node.waiting] = -INFINITY - node.waiting << 16 | PUT_OFF | move
    node.waiting += 1


@routine
def _refill(worker: Worker, node: Node, depth: int, alpha: int) -> None:
    noisy, first = node.stage == NOISY, node.waiting
    if noisy:
        node.pinned = shields(node, node.king, node.them)
    generate(node, noisy)
    node.stage = QUIET if noisy and depth > 0 else DONE
    if (
        depth <= 1
        and node.waiting > first
        and (depth < 1 or estimate(worker.weights, node) <= alpha + _AMPLE)
    ):
        _drop_hopeless(worker.weights, node, first, alpha)

    last, node.waiting = node.waiting, first
    for index in range(first, last):
        move = node.moves[index]
        if move != node.hint:
            if noisy:
                priority = _noisy_priority(node, move, depth + worker.extension > 1)
            else:
                priority = _quiet_priority(worker, node, move)
            node.moves[node.waiting] = priority << 16 | move
            node.waiting += 1


@routine
def _drop_hopeless(weights: int, node: Node, first: int, alpha: int) -> None:
    """Leave out moves that are proved not to beat alpha, and keep their bound in `node.ceiling`.

    At these depths the opponent may stop after our move, so it scores at most the evaluation that it leads
    to, unless it ends the game. Only a check can mate. Nor can a move draw if the clock has time left and
    they have two pawns that are free to step: it can take or block only one.
    """
    occupied, king = node.us | node.them, node.their_king
    free = (pawns(node) & node.them & ~(DIAGONALS[king] | STRAIGHTS[king])) >> 8 & ~occupied
    floor = -INFINITY if count(free) >= 2 and node.clock + 1 < CLOCK_LIMIT else 0
    unmasking = shields(node, king, node.us)
    diagonal, straight = bishop_attacks(king, occupied), rook_attacks(king, occupied)

    last, kept, highest = node.waiting, first, node.ceiling
    for index in range(first, last):
        move = node.moves[index]
        origin, target = move & 63, move >> 6 & 63
        kind = kind_at(node, origin)
        # The squares where this piece may give check, or where its move is too odd to judge.
        if kind == PAWN:
            unclear = PAWN_ATTACKS_DOWN[king] | 1 << node.en_passant | -1 << 56
        elif kind == KING:
            unclear = 0x44 if node.castling & 0xFF else 0
            if weights:
                unclear |= _QUEENSIDE if origin & 4 else ~_QUEENSIDE
        elif kind == KNIGHT:
            unclear = KNIGHT_ATTACKS[king]
        else:
            unclear = (diagonal if kind != ROOK else 0) | (straight if kind != BISHOP else 0)
        ceiling = max(estimate_after(weights, node, kind, origin, target), floor)
        if ceiling > alpha or (unclear >> target | unmasking >> origin) & 1:
            node.moves[kept] = move
            kept += 1
        else:
            highest = max(highest, ceiling)
    node.waiting, node.ceiling = kept, highest


@inlined
def _noisy_priority(node: Node, move: int, answerable: bool) -> int:
    """The biggest victim by the cheapest piece. Negative if it looks like losing the piece."""
    origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
    kind = kind_at(node, origin)
    gain: int = WORTH[kind_at(node, target), target ^ 56] + WORTH[promotion, target]
    priority = 8 * gain + KING - kind
    if promotion and promotion != QUEEN:
        return priority - INFINITY
    dearer = kind != PAWN and WORTH[kind, origin] > gain + 100
    if answerable and dearer and attackers(node, target, (node.us | node.them) ^ 1 << origin):
        return priority - INFINITY
    return priority


@inlined
def _history_index(node: Node, move: int) -> int:
    return node.side << 9 | kind_at(node, move & 63) << 6 | move >> 6 & 63


@inlined
def _quiet_priority(worker: Worker, node: Node, move: int) -> int:
    if move == node.killers[0]:
        return _KILLER + 1
    if move == node.killers[1]:
        return _KILLER
    kind = kind_at(node, move & 63)
    gain: int = WORTH[kind, move >> 6] - WORTH[kind, move & 63]
    return worker.history[_history_index(node, move)] + 4 * gain


@inlined
def learn(worker: Worker, node: Node, move: int, depth: int, refuted: bool) -> None:
    """Note how a quiet move did. History fades as it grows, so it never reaches the killers."""
    if move >> 12 or node.them >> (move >> 6 & 63) & 1:
        return
    if refuted and move != node.killers[0]:
        node.killers[1], node.killers[0] = node.killers[0], move
    index, weight = _history_index(node, move), 16 * depth * depth if refuted else depth * depth
    faded = worker.history[index] * weight // _HISTORY_LIMIT
    worker.history[index] += (weight if refuted else -weight) - faded
