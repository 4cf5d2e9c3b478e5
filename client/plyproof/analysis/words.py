"""Scores and moves as people say them."""

from collections.abc import Iterable

from plyproof.games.base import WIN, Game, M, Outcome, P
from plyproof.games.levels import level_of, sees_the_end


def score_in_words(game: Game[P, M], position: P, score: int, depth: int) -> str:
    """The value of `position`, or the score of one of its moves, for the side to move.

    "Wins in 3" and "loses in 2" count that side's own moves. Only what a search of this depth proves is
    called a win, a loss or a draw: anything else reads like "+2 at depth 3".
    """
    outcome = game.outcome(position)
    if outcome is not Outcome.ONGOING:
        return {Outcome.WON: "has won", Outcome.LOST: "has lost", Outcome.DRAWN: "draw"}[outcome]
    if abs(score) >= WIN - game.limits.max_extension:
        # This is forced even if it lies in the extension: a loser who had a move there could stop instead,
        # and stopping never scores as a loss.
        plies = depth - (abs(score) - WIN)
        return f"{'wins' if score > 0 else 'loses'} in {(plies + 1) // 2}"
    left = game.plies_left(position)
    if score == 0 and left is not None and left <= depth:
        return "draw"
    return f"{score:+} at depth {depth}" if score else f"0 at depth {depth}"


def abridged(position: str, limit: int = 120) -> str:
    """A position short enough for a heading. A tree of numbers can run to pages."""
    return position if len(position) <= limit else f"{position[:limit]}..."


def depth_in_words(depth: int, extension: int | None) -> str:
    return f"depth {depth}" + (f", extension {extension}" if extension else "")


def difficulty(game: Game[P, M], depth: int, extension: int = 0) -> str:
    """How hard a bot is to beat, in a word or two."""
    if level := level_of(game, depth, extension):
        return level.name
    if sees_the_end(game, depth):
        return "perfect"
    return "easy" if depth <= 2 else "medium" if depth <= 4 else "hard"


def difficulty_in_words(game: Game[P, M], depth: int) -> str:
    if sees_the_end(game, depth):
        return "sees to the end of the game, and never errs"
    return "looks at its own move only" if depth == 1 else f"looks {depth} plies ahead"


def estimate_in_words(percent: int) -> str:
    """An MCTS score."""
    return f"about {percent:+}% (inexact)"


def line_in_words(game: Game[P, M], position: P, line: Iterable[str]) -> list[str]:
    """Successive moves, from the game's move text to how people say them: "g1f3" becomes "Nf3"."""
    words = []
    for text in line:
        move = game.parse_move(position, text)
        words.append(game.describe_move(position, move))
        position = game.play(position, move)
    return words
