"""The arena's records, as its views and events give them. The enums' numbers are the contract's."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import NamedTuple, Self

MINUTE, HOUR, DAY = 60, 3_600, 86_400


class _Labelled(IntEnum):
    @property
    def label(self) -> str:
        """The name used in JSON and on the command line."""
        return self.name.lower()

    @classmethod
    def from_label(cls, label: str) -> Self:
        return cls[label.upper()]


class Mode(_Labelled):
    ENFORCED = 0
    BONDED = 1


class Status(_Labelled):
    ACTIVE = 0
    PAUSED = 1
    RETIRED = 2
    RELEASED = 3
    SLASHED = 4


class Ending(_Labelled):
    NONE = 0
    PLAYER_WON = 1
    BOT_WON = 2
    DRAWN = 3
    REPETITION = 4
    PLY_LIMIT = 5
    PLAYER_RESIGNED = 6
    BOT_RESIGNED = 7
    PLAYER_TIMED_OUT = 8
    BOT_TIMED_OUT = 9
    BOT_RETIRED = 10
    REFUTED = 11
    FORFEITED = 12
    ADJOURNED = 13

    @property
    def result(self) -> str:
        """Who won: "player", "bot", "draw", "ongoing", or "adjourned", which is no result."""
        return _ENDINGS[self][0]

    @property
    def words(self) -> str:
        return _ENDINGS[self][1]

    @property
    def by_dispute(self) -> bool:
        """Whether the bot lost a dispute, which replaces any earlier ending."""
        return self in (Ending.REFUTED, Ending.FORFEITED)


_ENDINGS = {
    Ending.NONE: ("ongoing", "still going"),
    Ending.PLAYER_WON: ("player", "the player won"),
    Ending.BOT_WON: ("bot", "the bot won"),
    Ending.DRAWN: ("draw", "a draw"),
    Ending.REPETITION: ("draw", "a draw by repetition"),
    Ending.PLY_LIMIT: ("draw", "a draw at ply 1,000"),
    Ending.PLAYER_RESIGNED: ("bot", "the player resigned"),
    Ending.BOT_RESIGNED: ("player", "the bot resigned"),
    Ending.PLAYER_TIMED_OUT: ("bot", "the bot won on time"),
    Ending.BOT_TIMED_OUT: ("player", "the player won on time"),
    Ending.BOT_RETIRED: ("player", "the player won, as the bot has stopped for good"),
    Ending.REFUTED: ("player", "the player won, as a claim was refuted"),
    Ending.FORFEITED: ("player", "the player won, as the bot forfeited a dispute"),
    Ending.ADJOURNED: ("adjourned", "adjourned, with no result"),
}


class Attack(_Labelled):
    BETTER = 0
    WORSE = 1


class DisputeVerdict(_Labelled):
    OPEN = 0
    DEFENDED = 1
    ABANDONED = 2
    REFUTED = 3
    FORFEITED = 4


class MatchFlag(IntFlag):
    FEE_HELD = 1
    RECORDED = 2
    CONTINUED = 4
    KEYLESS = 8


class Counts(NamedTuple):
    deployment_block: int
    bots: int
    matches: int
    disputes: int


class Terms(NamedTuple):
    """What a bot promises, for good. Times are in seconds and amounts in wei."""

    game: str
    """The address of the rules contract."""
    depth: int
    extension: int
    mode: Mode
    move_clock: int
    fee: int = 0
    bond: int = 0
    stake: int = 0
    window: int = 0
    dispute_clock: int = 0

    @property
    def search(self) -> tuple[str, int, int, Mode]:
        """What decides how the bot plays, and how its claims are checked."""
        return self.game, self.depth, self.extension, self.mode


@dataclass(frozen=True, slots=True)
class Bot:
    id: int
    operator: str
    terms: Terms
    status: Status
    retired_at: int
    open_disputes: int

    @property
    def bonded(self) -> bool:
        return self.terms.mode is Mode.BONDED

    @property
    def holds_bond(self) -> bool:
        """Whether it has a bond that it can still lose."""
        return self.bonded and self.status not in (Status.RELEASED, Status.SLASHED)

    def bond_is_due(self, now: int) -> bool:
        """Whether its bond can be withdrawn."""
        past_window = self.status is Status.RETIRED and now >= self.retired_at + self.terms.window
        return self.bonded and past_window and not self.open_disputes

    @property
    def live(self) -> bool:
        """Whether it can still make claims."""
        return self.status < Status.RETIRED


@dataclass(frozen=True, slots=True)
class Match:
    id: int
    bot_id: int
    player: str
    bot_first: bool
    ply: int
    ending: Ending
    position: int
    history: bytes
    moved_at: int
    last_block: int
    flags: MatchFlag | None = None
    """None in version 1 of the arena."""

    @property
    def recorded(self) -> bool:
        """Whether its first plies came from a transcript."""
        return self.flags is not None and MatchFlag.RECORDED in self.flags

    @property
    def continued(self) -> bool:
        """Whether it was recorded in order to play on from there."""
        return self.flags is not None and MatchFlag.CONTINUED in self.flags

    @property
    def keyless(self) -> bool:
        """Whether its player has only a browser's key, and so no account to credit."""
        return self.flags is not None and MatchFlag.KEYLESS in self.flags

    def is_bot_ply(self, ply: int) -> bool:
        return (ply % 2 == 1) == self.bot_first

    @property
    def bot_to_move(self) -> bool:
        return self.is_bot_ply(self.ply + 1)

    @property
    def bot_has_moved(self) -> bool:
        return self.ply >= (1 if self.bot_first else 2)

    @property
    def holds_fee(self) -> bool:
        """Whether the arena holds an entry fee, which the bot's next claim earns."""
        if self.flags is None:
            return self.ending is Ending.NONE and not self.bot_has_moved
        return MatchFlag.FEE_HELD in self.flags

    @property
    def fee_earned(self) -> bool:
        """Whether the entry fee went to the operator. For a continued match, whether the views show that."""
        if self.flags is None:
            return self.bot_has_moved
        ended_ahead_of_bot = self.bot_to_move and self.ending in (Ending.PLAYER_RESIGNED, Ending.REPETITION)
        if not self.recorded:
            return self.bot_has_moved or ended_ahead_of_bot
        answered = not self.holds_fee and self.ending is Ending.NONE
        return self.continued and (answered or ended_ahead_of_bot)

    def fee_earned_after(self, signed_plies: int) -> bool:
        """The same for a continued match, given the plies that it went on from."""
        bots_first = signed_plies + (1 if self.is_bot_ply(signed_plies + 1) else 2)
        return self.fee_earned or self.ply >= bots_first

    def standing(self, bot: Bot) -> Ending:
        """The ending, counting a stopped bot's open match as the player's before anyone has recorded it."""
        return Ending.BOT_RETIRED if self.ending is Ending.NONE and not bot.live else self.ending

    def deadline(self, bot: Bot) -> int:
        """The last second at which the side to move is safe from a claim on time."""
        return self.moved_at + bot.terms.move_clock

    def challenges_close(self, bot: Bot) -> int:
        """The first second at which the match's claims can no longer be challenged."""
        last_claim = self.moved_at if bot.live or not bot.retired_at else min(self.moved_at, bot.retired_at)
        return last_claim + bot.terms.window


@dataclass(frozen=True, slots=True)
class Dispute:
    id: int
    challenger: str
    match_id: int
    last_block: int
    ply: int
    step: int
    history: bytes
    deadline: int
    score: int
    attack: Attack
    verdict: DisputeVerdict
    position: int

    @property
    def challenger_to_move(self) -> bool:
        return (self.step % 2 == 0) == (self.attack is Attack.BETTER)


class Step(NamedTuple):
    """One move in a match or in a dispute's line, and where the ledger has it if it does."""

    move: int
    score: int
    block: int = 0
    tx: str | None = None


class LogPosition(NamedTuple):
    """Where an event stands on the ledger. Earlier ones are less."""

    block: int
    log_index: int


class Opening(NamedTuple):
    """What both sides of a signed match agree to."""

    bot_id: int
    terms_hash: bytes
    bot_first: bool
    player: str
    """The address of the key that signs."""
    salt: bytes
    expires: int
    """The last second in which the match can be continued on chain."""


class Record(NamedTuple):
    """How a match came onto the ledger from a transcript."""

    opening: Opening
    plies: int
    """How many were signed. Any later ones were played on chain."""
    ending: Ending
    """As it was recorded. A dispute may have replaced it since."""


class Proof(NamedTuple):
    """One past ply, with the links that lead from it to the match's history hash."""

    previous: bytes
    position: int
    move: int
    score: int
    links: list[bytes]
