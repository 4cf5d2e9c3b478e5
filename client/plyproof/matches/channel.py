"""The interface through which the terminal, the daemon and the site reach a match."""

from abc import ABC, abstractmethod
from typing import Any

from plyproof.arena.history import Replay
from plyproof.chain.accounts import Role
from plyproof.contracts.records import Bot, Ending, Match
from plyproof.games import AnyGame
from plyproof.matches.actions import Action
from plyproof.reporting import Report, silent
from plyproof.rpc.node import Receipt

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
