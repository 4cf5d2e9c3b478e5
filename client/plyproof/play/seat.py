"""A player's view of one match, and the actions open to them."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from plyproof._util.units import format_time
from plyproof.analysis import score_in_words
from plyproof.chain import Connection
from plyproof.chain.arena.history import Ply, Replay
from plyproof.chain.contracts.records import Bot, Ending, Match
from plyproof.chain.matches import (
    Action,
    Channel,
    ClaimRepetition,
    ClaimTime,
    Move,
    OnChain,
    Open,
    Refund,
    Resign,
)
from plyproof.chain.rpc.node import Call
from plyproof.engines.judge import Judge, MoveVerdict
from plyproof.engines.scheduler import Scheduler
from plyproof.errors import InputError
from plyproof.games import read_move


@dataclass(frozen=True)
class Reply:
    """One of the bot's moves."""

    ply: int
    move: str
    spoken: str
    """The move as people say it, such as SAN."""
    score: int
    """The score that the bot claims."""
    words: str
    """That score from the bot's side: "draw", "wins in 3", "+2 at depth 3"."""
    verdict: MoveVerdict
    """The contract's for an enforced bot, and the local search's for a bonded one."""
    better: str | None
    tx: str | None
    gas: int | None


class Seat:
    """The player's side of one match, with no key."""

    def __init__(
        self,
        chain: Connection,
        bot: Bot,
        match: Match | None = None,
        *,
        bot_first: bool = False,
        judge: Judge | None = None,
        channel: Channel | None = None,
    ) -> None:
        """With no `match`, it is yet to be opened. Raises UnknownCode for rules that are not known.

        With no `channel`, every action is a transaction.
        """
        self.chain, self.judge = chain, judge or Judge()
        self.channel = channel or OnChain(chain, bot, match, bot_first=bot_first)
        self.game = self.channel.game

    @property
    def bot(self) -> Bot:
        return self.channel.bot

    @bot.setter
    def bot(self, bot: Bot) -> None:
        self.channel.bot = bot

    @property
    def match(self) -> Match | None:
        return self.channel.match

    @match.setter
    def match(self, match: Match | None) -> None:
        self.channel.match = match

    @property
    def bot_first(self) -> bool:
        return self.channel.bot_first

    @bot_first.setter
    def bot_first(self, bot_first: bool) -> None:
        self.channel.bot_first = bot_first

    @property
    def position(self) -> Any:
        return self.channel.position

    @property
    def ending(self) -> Ending:
        return self.channel.ending

    @property
    def over(self) -> bool:
        return self.ending is not Ending.NONE

    @property
    def bot_to_move(self) -> bool:
        return not self.over and (self.match.bot_to_move if self.match else self.bot_first)

    def refresh(self, match_id: int | None = None) -> None:
        """Read the bot and the match again. `match_id` names a match that has just been opened."""
        self.channel.refresh(match_id)

    def replay(self) -> Replay:
        """The plies so far."""
        return self.channel.replay()

    def seconds_left(self) -> int | None:
        """On the clock of the side to move, below zero once it has run out. None if no clock runs."""
        return self.channel.seconds_left()

    def hint(self) -> tuple[str, str]:
        """The best move at the bot's depth, as people say it, and its score in words.

        The search is shallower if it would take over a tenth of the player's clock.
        """
        self._require_turn()
        terms, position = self.bot.terms, self.position
        seconds = min(self.judge.seconds, max(self.seconds_left() or self.bot.terms.move_clock, 0) / 10)
        best = self.judge.engine(self.game).deepen(position, terms.depth, terms.extension, seconds)
        words = score_in_words(self.game, position, best.score, best.depth)
        return self.game.describe_move(position, best.move), words

    def reply(self, number: int, *, check: bool = True) -> Reply:
        """The bot's move at a ply. A bonded claim is checked with the local search, or left unverified."""
        game, terms, ply = self.game, self.bot.terms, self.replay().plies[number - 1]
        receipt = self.chain.node.receipt(ply.step.tx) if ply.step.tx else None
        reply = Reply(
            number,
            game.format_move(ply.move),
            game.describe_move(ply.position, ply.move),
            ply.step.score,
            score_in_words(game, ply.position, ply.step.score, terms.depth),
            "optimal" if self.checked_by_contract else "unverified",
            None,
            ply.step.tx,
            receipt.gas if receipt else None,
        )
        return self._checked(reply, ply, self.judge) if check and not self.checked_by_contract else reply

    @property
    def checked_by_contract(self) -> bool:
        """Whether a claim that has arrived is true for certain."""
        return not self.bot.bonded

    def check_later(self, reply: Reply) -> Future[Reply]:
        """Check a claim in the background, since the player's clock is running."""
        work = partial(self._checked, reply, self.replay().plies[reply.ply - 1])
        return self._checks.job(reply, work, limit=self.judge.seconds)

    @cached_property
    def _checks(self) -> Scheduler:
        return Scheduler(self.judge)

    def _checked(self, reply: Reply, ply: Ply, judge: Judge) -> Reply:
        terms = self.bot.terms
        finding = judge.finding(self.game, ply.position, ply.move, terms.depth, terms.extension)
        if finding is None:
            return reply
        better = None if finding.better is None else self.game.describe_move(ply.position, finding.better)
        return replace(reply, verdict=finding.judge(ply.step.score), better=better)

    # Each action, checked. These raise InputError with the reason why the player may not take it now.

    def move_action(self, text: str) -> Move:
        self._require_turn()
        return Move(self.game.pack_move(read_move(self.game, self.position, text)))

    def resign_action(self) -> Resign:
        self._unfinished()
        return Resign()

    def time_action(self) -> ClaimTime:
        match = self._unfinished()
        if not match.bot_to_move:
            raise InputError("It is your move, so it is your clock that runs.")
        if (self.seconds_left() or 0) >= 0:
            raise InputError(f"The bot has until {format_time(match.deadline(self.bot))}.")
        return ClaimTime()

    def repetition_action(self) -> ClaimRepetition:
        if not self.game.repetition_key(self.position):
            raise InputError(f"{self.game.title} has no draw by repetition.")
        self._unfinished()
        self.replay().proved_repetition()
        return ClaimRepetition()

    def refund_action(self) -> Refund:
        match = self.match
        if not (match and match.holds_fee and self.bot.terms.fee and not self.bot.live):
            raise InputError("There is no entry fee to reclaim in this match.")
        return Refund()

    # The same as transactions, which any wallet can sign.

    def call(self, action: Action) -> Call:
        if not isinstance(self.channel, OnChain):
            raise InputError("The actions of this match are not transactions.")
        return self.channel.call(action)

    def open_call(self) -> Call:
        return self.call(Open())

    def move_call(self, text: str) -> Call:
        """The player's move. The first one opens the match too."""
        return self.call(self.move_action(text))

    def resign_call(self) -> Call:
        return self.call(self.resign_action())

    def time_call(self) -> Call:
        return self.call(self.time_action())

    def repetition_call(self) -> Call:
        return self.call(self.repetition_action())

    def refund_call(self) -> Call:
        """Credit the player with an entry fee that a stopped bot never earned."""
        return self.call(self.refund_action())

    def _unfinished(self) -> Match:
        if self.match is None:
            raise InputError("The match has not begun.")
        if self.over:
            raise InputError(f"Match {self.match.id} is over: {self.ending.words}.")
        return self.match

    def _require_turn(self) -> None:
        if self.match:
            self._unfinished()
        if self.bot_to_move:
            raise InputError("It is the bot's move.")
