"""The hints that make an enforced claim cheaper to check. docs/verifier.md describes the word."""

from plyproof.engines.base import Engine
from plyproof.games.base import M, Outcome, P

_SLOTS = 16
"""A half of the word has a byte for each of the moves numbered below this."""

_SHORT_ENDING = 6
"""The verifier searches out this many last plies for less gas than it takes to follow hints."""


def hints_for(engine: Engine[P, M], position: P, move: M, depth: int, extension: int = 0) -> int:
    """The `hints` to send with the claim that `move` is optimal, or 0 where they would not pay."""
    left = engine.game.plies_left(position)
    if left is not None and left <= min(depth, _SHORT_ENDING):
        return 0
    before = _replies(engine, position, depth, extension)
    after = _replies(engine, engine.game.play(position, move), depth - 1, extension)
    return before | after << 8 * _SLOTS


def _replies(engine: Engine[P, M], position: P, depth: int, extension: int) -> int:
    """For each move, a byte that is one more than the number of the best reply to it."""
    game = engine.game
    if depth < 2 or game.outcome(position) is not Outcome.ONGOING:
        return 0
    moves = game.moves(position)
    if any(game.pack_move(move) >= _SLOTS for move in moves):
        return 0
    word = 0
    for move in moves:
        child = game.play(position, move)
        if game.outcome(child) is Outcome.ONGOING:
            reply = game.pack_move(engine.search(child, depth - 1, extension).move)
            if reply < 0xFF:
                word |= reply + 1 << 8 * game.pack_move(move)
    return word
