"""Scores as people say them."""

from typing import Any

from plyproof.games.base import WIN, AnyGame


def score_in_words(game: AnyGame, position: Any, score: int, depth: int) -> str:
    """The value of `position`, or the score of one of its moves, for the side to move.

    "Wins in 3" and "loses in 2" count that side's own moves. Only what a search of this depth proves is
    called a win, a loss or a draw: anything else reads like "+2 at depth 3".
    """
    if abs(score) >= WIN - game.limits.max_extension:
        plies = depth - (abs(score) - WIN)
        # Past the depth only noisy moves are tried, so the loser may have had a quiet way out. But it could
        # always stop instead, and stopping never scores as a loss: a decisive score is forced all the same.
        return f"{'wins' if score > 0 else 'loses'} in {(plies + 1) // 2}"
    left = game.plies_left(position)
    if score == 0 and left is not None and left <= depth:
        return "draw"
    return f"{score:+} at depth {depth}" if score else f"0 at depth {depth}"
