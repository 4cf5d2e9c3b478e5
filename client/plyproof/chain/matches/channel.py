"""Defines what a side can do in a match, and the channel that carries it.

Moves are the contract's numbers for them.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from plyproof._util.reporting import Report, silent
from plyproof.chain.accounts import Role
from plyproof.chain.arena.history import Replay
from plyproof.chain.contracts.records import Bot, Ending, Match
from plyproof.chain.rpc.node import Receipt
from plyproof.games import AnyGame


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


MOVED_ON = ("StaleHistory", "MatchOver", "WrongStatus", "ClockRunning")
"""The refusals which mean only that a match is no longer as it was read."""


class Channel(ABC):
    """One match, and the way in which its plies travel. A ply need not be a transaction."""

    def __init__(self, game: AnyGame, bot: Bot, match: Match | None, bot_first: bool) -> None:
        self.game, self.bot = game, bot
        self.match = match
        """As it was last read. None until it has begun."""
        self.bot_first = match.bot_first if match else bot_first
        self.opening_sent = False
        """Whether the match's opening may have gone out. It can take effect after an interruption."""

    @property
    def position(self) -> Any:
        return self.game.unpack_position(self.match.position) if self.match else self.game.start

    @property
    def ending(self) -> Ending:
        return self.match.standing(self.bot) if self.match else Ending.NONE

    def refresh(self, match_id: int | None = None) -> None:  # noqa: B027
        """Read the bot and the match again. `match_id` names a match that has just been opened."""

    @abstractmethod
    def replay(self) -> Replay:
        """The plies so far, proved against the history hash."""

    def seconds_left(self) -> int | None:
        """On the clock of the side to move, below zero once it has run out. None if no clock runs."""
        return None

    @abstractmethod
    def submit(self, role: Role, action: Action, report: Report = silent) -> Receipt | None:
        """Take an action and wait until it stands. There is a receipt if it was a transaction."""

    def wait(self) -> None:  # noqa: B027
        """Give a bot that runs elsewhere a moment to answer."""
