"""Legal moves. `generate` needs `node.checkers` and `node.pinned` to be set."""

import chess
from chess import KNIGHT, QUEEN

from plyproof.engines.chess.attacks import (
    BETWEEN,
    DIAGONALS,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    LINE,
    PAWN_ATTACKS_DOWN,
    PAWN_ATTACKS_UP,
    STRAIGHTS,
    bishop_attacks,
    rook_attacks,
)
from plyproof.engines.chess.native import count, inlined, lowest, routine, signed
from plyproof.engines.chess.node import Node, diagonal_sliders, knights, pawns, straight_sliders

_RANK_3, _RANK_8 = chess.BB_RANK_3, signed(chess.BB_RANK_8)
_FILE_A, _FILE_H = chess.BB_FILE_A, signed(chess.BB_FILE_H)
_SHORT_GAP, _LONG_GAP = chess.between(chess.E1, chess.H1), chess.between(chess.E1, chess.A1)


@inlined
def attackers(node: Node, square: int, occupied: int) -> int:
    """Their pieces that attack a square, if only `occupied` stood in the way."""
    found = KNIGHT_ATTACKS[square] & knights(node) | PAWN_ATTACKS_UP[square] & pawns(node)
    found |= KING_ATTACKS[square] & node.twos & node.fours
    if DIAGONALS[square] & diagonal_sliders(node) & node.them:
        found |= bishop_attacks(square, occupied) & diagonal_sliders(node)
    if STRAIGHTS[square] & straight_sliders(node) & node.them:
        found |= rook_attacks(square, occupied) & straight_sliders(node)
    return int(found & node.them)


@routine
def is_safe(node: Node, square: int) -> bool:
    """Whether our king could stand on a square."""
    return attackers(node, square, (node.us | node.them) ^ 1 << node.king) == 0


@inlined
def shields(node: Node, king: int, enemies: int) -> int:
    """The pieces that stand alone between a king and one of its enemies' sliders."""
    snipers = enemies & (DIAGONALS[king] & diagonal_sliders(node) | STRAIGHTS[king] & straight_sliders(node))
    found = 0
    while snipers:
        blockers = BETWEEN[king, lowest(snipers)] & (node.us | node.them)
        if count(blockers) == 1:
            found |= blockers
        snipers &= snipers - 1
    return found


@inlined
def has_move(node: Node) -> bool:
    """Most leaves have a pawn that can step forward and that no line joins to the king."""
    free = pawns(node) & node.us & ~(DIAGONALS[node.king] | STRAIGHTS[node.king])
    return bool(node.checkers == 0 and free << 8 & ~(node.us | node.them)) or _has_any_move(node)


@routine
def _has_any_move(node: Node) -> bool:
    steps = KING_ATTACKS[node.king] & ~node.us
    while steps:
        if is_safe(node, lowest(steps)):
            return True
        steps &= steps - 1
    node.pinned = shields(node, node.king, node.them)
    node.waiting = 0
    for noisy in range(2):
        generate(node, noisy == 1)
    return node.waiting > 0


@routine
def generate(node: Node, noisy: bool) -> None:
    """Add the legal noisy moves, or else the legal quiet ones, to those waiting."""
    occupied = node.us | node.them
    targets = node.them if noisy else ~occupied
    steps = KING_ATTACKS[node.king] & targets
    while steps:
        if is_safe(node, lowest(steps)):
            _add(node, node.king | lowest(steps) << 6)
        steps &= steps - 1

    remedies = -1
    if node.checkers:
        if count(node.checkers) > 1:
            return
        remedies = node.checkers | BETWEEN[node.king, lowest(node.checkers)]
    elif not noisy:
        _add_castling(node)

    officers = node.us & ~pawns(node) & ~(1 << node.king)
    while officers:
        origin = lowest(officers)
        officers &= officers - 1
        reach = KNIGHT_ATTACKS[origin] if knights(node) >> origin & 1 else 0
        if diagonal_sliders(node) >> origin & 1:
            reach = bishop_attacks(origin, occupied)
        if straight_sliders(node) >> origin & 1:
            reach |= rook_attacks(origin, occupied)
        if node.pinned >> origin & 1:
            reach &= LINE[node.king, origin]
        reach &= targets & remedies
        while reach:
            _add(node, origin | lowest(reach) << 6)
            reach &= reach - 1

    ours = pawns(node) & node.us
    stepped = ours << 8 & ~occupied
    if noisy:
        _add_pawn_moves(node, (ours & ~_FILE_A) << 7 & targets & remedies, 7)
        _add_pawn_moves(node, (ours & ~_FILE_H) << 9 & targets & remedies, 9)
        _add_pawn_moves(node, stepped & _RANK_8 & remedies, 8)
        if node.en_passant:
            _add_en_passant(node)
    else:
        _add_pawn_moves(node, stepped & ~_RANK_8 & remedies, 8)
        _add_pawn_moves(node, (stepped & _RANK_3) << 8 & targets & remedies, 16)


@inlined
def _add(node: Node, move: int) -> None:
    node.moves[node.waiting] = move
    node.waiting += 1


@inlined
def _add_pawn_moves(node: Node, targets: int, stride: int) -> None:
    while targets:
        target = lowest(targets)
        targets &= targets - 1
        origin = target - stride
        if node.pinned >> origin & 1 and not LINE[node.king, origin] >> target & 1:
            continue
        if target < chess.A8:
            _add(node, origin | target << 6)
        else:
            for promotion in range(KNIGHT, QUEEN + 1):
                _add(node, origin | target << 6 | promotion << 12)


@routine
def _add_en_passant(node: Node) -> None:
    """Two pawns leave their squares at once, which pins do not describe: so look at the king afterwards."""
    target, victim = node.en_passant, 1 << node.en_passant - 8
    origins = PAWN_ATTACKS_DOWN[target] & pawns(node) & node.us
    while origins:
        origin = lowest(origins)
        origins &= origins - 1
        occupied = (node.us | node.them) ^ (1 << origin | 1 << target | victim)
        if attackers(node, node.king, occupied) & ~victim == 0:
            _add(node, origin | target << 6)


@routine
def _add_castling(node: Node) -> None:
    for rook, gap, step in ((chess.BB_H1, _SHORT_GAP, 1), (chess.BB_A1, _LONG_GAP, -1)):
        clear = node.castling & rook != 0 and gap & (node.us | node.them) == 0
        if clear and is_safe(node, node.king + step) and is_safe(node, node.king + 2 * step):
            _add(node, node.king | node.king + 2 * step << 6)
