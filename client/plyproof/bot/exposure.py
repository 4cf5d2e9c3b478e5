"""How long a bond can still be lost by absence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plyproof._util.units import format_ether, format_time
from plyproof.bot.signed_store import SignedStore
from plyproof.chain import Connection
from plyproof.chain.arena.costs import INSTALMENTS_SINCE
from plyproof.chain.contracts.records import Bot, Ending, Match
from plyproof.errors import StorageError


@dataclass(frozen=True)
class Exposure:
    bot: Bot
    until: int | None
    """When the last of its claims so far closes to challenges, if one is still open."""
    unfinished: bool
    """Whether a match can still go on, which would start its window again."""
    signed: bool
    """Whether it is live and has signed a move, which anyone may record and challenge at any time."""

    @property
    def open_ended(self) -> bool:
        """Whether others can put `until` off."""
        return self.unfinished or self.signed

    def __bool__(self) -> bool:
        return self.until is not None or self.open_ended

    def words(self, now: int) -> str:
        bot, sentences = self.bot, []
        if self.until:
            sentences.append(
                f"Bot {bot.id} can be challenged until {format_time(self.until)}, and must be "
                "online until then "
                f"to keep its bond. A challenge made now must be answered by "
                f"{format_time(now + bot.terms.dispute_clock)}."
            )
        if self.signed:
            sentences.append(
                f"Bot {bot.id} has signed moves, which can be recorded and challenged at any time, "
                "even if it is "
                f"paused. It must stay online until a window after `plyproof bot retire`."
            )
        elif self.unfinished:
            sentences.append(
                f"Bot {bot.id} must stay online while a match is unfinished, "
                "since any move starts its window again. `plyproof bot retire` ends that."
            )
        return " ".join(sentences)


def exposure_of(chain: Connection, bot: Bot, matches: Iterable[Match], now: int) -> Exposure:
    """`matches` may include other bots'."""
    own = [match for match in matches if match.bot_id == bot.id] if bot.holds_bond else []
    closes = max((match.challenges_close(bot) for match in own if match.bot_has_moved), default=0)
    unfinished = any(match.standing(bot) is Ending.NONE and match.ply for match in own)
    signed = bot.holds_bond and (any(match.recorded for match in own) or _has_signed(chain, bot))
    if signed and not bot.live:
        closes = bot.retired_at + bot.terms.window
    return Exposure(bot, closes if closes > now else None, unfinished, signed and bot.live)


def flood_warning(chain: Connection, bots: Sequence[Bot], now: int) -> str | None:
    """What an account's bonds risk in an arena that pays no instalments, and the steps to move its bots."""
    arena, bonded = chain.arena, [bot for bot in bots if bot.holds_bond and not bot.bond_is_due(now)]
    # Nobody else can challenge on the embedded chain.
    if arena.version >= INSTALMENTS_SINCE or chain.embedded or not bonded:
        return None
    options, live = chain.command_options(), [bot for bot in bots if bot.live]
    steps = [f"run `plyproof bot retire {bot.id} --arena {arena.address}{options}`" for bot in live]
    for bot in live:
        if game := chain.known_game(bot):
            _, depth, extension, mode = bot.terms.search
            terms = f"--depth {depth} --extension {extension} --mode {mode.label}"
            steps.append(f"run `plyproof bot register {game.name} {terms}{options}`")
    steps += [
        "keep the daemon running, with ether to spare, until the window has passed",
        f"run `plyproof withdraw{options}`",
    ]
    return (
        f"The arena at {arena.address} is of version {arena.version}, and holds "
        f"{format_ether(sum(bot.terms.bond for bot in bonded))} of your bonds. There, anyone who opens more "
        f"disputes at once than your balance can answer takes a bond, at no risk. "
        f"To move: {'; '.join(steps)}."
    )


def _has_signed(chain: Connection, bot: Bot) -> bool:
    try:
        return SignedStore(chain).has_signed(bot.id)
    except StorageError:
        return True
