"""What a side can do in a match. Moves are the contract's numbers for them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Open:
    """Begin the match with no move. Otherwise the player's first move begins it."""


@dataclass(frozen=True)
class Move:
    """The player's ply."""

    move: int


@dataclass(frozen=True)
class Claim:
    """The bot's ply: a move, and the score that makes it optimal."""

    move: int
    score: int
    hints: int = 0


@dataclass(frozen=True)
class Resign:
    pass


@dataclass(frozen=True)
class ClaimRepetition:
    """Draw, because the position stands for the third time."""


@dataclass(frozen=True)
class ClaimTime:
    """Win, because the other side's clock has run out."""


@dataclass(frozen=True)
class Refund:
    """Take back an entry fee that a stopped bot never earned."""


Action = Open | Move | Claim | Resign | ClaimRepetition | ClaimTime | Refund
