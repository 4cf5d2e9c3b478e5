"""The arena's bots, with their records."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from plyproof.arena.binding import PAGE
from plyproof.arena.openings import results_by_match
from plyproof.arena.replays import ReplayReader
from plyproof.audit.document import bot_json
from plyproof.chain import Connection
from plyproof.contracts.records import DAY, MINUTE, Bot, Ending, Match, Status
from plyproof.games import AnyGame, get_game
from plyproof.marks import Mark, marks_on
from plyproof.reporting import counted
from plyproof.units import format_duration, parse_address

PATIENCE = 2 * MINUTE
"""A bot that has not moved in this time, or within its clock, is taken not to be answering."""
_RECENT = 7 * DAY


@dataclass(frozen=True)
class Listing:
    bot: Bot
    game: AnyGame | None
    """None for unknown code."""
    results: Counter[str]
    """Its matches by who won: "bot", "player", "draw", "ongoing" or "adjourned". An opening counts once."""
    marks: list[Mark] = field(default_factory=list)
    silence: str | None = None
    """A sentence, if it has left recent matches unanswered."""

    def to_json(self) -> dict[str, Any]:
        return bot_json(self.bot, self.game) | {
            "known_code": bool(self.game),
            "results": dict(self.results),
            "marks": [mark.code for mark in self.marks],
            "silent": self.silence is not None,
        }


@dataclass(frozen=True)
class BotFilter:
    game: str | None = None
    operator: str | None = None
    active: bool = False
    """Only those that take matches."""


def list_bots(
    chain: Connection, only: BotFilter | None = None, *, first: int = 1, limit: int | None = None
) -> list[Listing]:
    """The bots from id `first` on, in order. With a `limit`, no more of them are read than it takes."""
    only = only or BotFilter()
    game = None if only.game is None else get_game(only.game)
    operator = None if only.operator is None else parse_address(only.operator)
    if chain.local and not chain.has_arena():
        return []
    head = chain.node.head()
    fitting = (
        bot
        for bot in _bots_from(chain, first, limit or PAGE, head.number)
        if operator in (None, bot.operator)
        and (bot.status is Status.ACTIVE or not only.active)
        and (game is None or chain.game_at(bot.terms.game) is game)
    )
    bots = list(islice(fitting, limit))
    matches: dict[int, list[Match]] = defaultdict(list)
    for match in chain.arena.matches(block=head.number) if bots else ():
        matches[match.bot_id].append(match)
    return [_listing(chain, bot, matches[bot.id], head.timestamp) for bot in bots]


def _bots_from(chain: Connection, first: int, step: int, block: int) -> Iterator[Bot]:
    """Read in steps that double, so that neither a short list nor a long search takes many requests."""
    end = chain.arena.counts(block).bots + 1
    while first < end:
        yield from chain.arena.bots_by_id(range(first, min(first + step, end)), block).values()
        first, step = first + step, 2 * step


def silence_of(chain: Connection, bot: Bot) -> str | None:
    """As in a listing."""
    return _silence(bot, chain.arena.matches(bot.id), chain.node.head().timestamp)


def warnings_about(chain: Connection, bot: Bot) -> list[str]:
    """What a player should know before paying to play a bot."""
    return [*(mark.words for mark in marks_on(chain, bot)), *filter(None, [silence_of(chain, bot)])]


def _listing(chain: Connection, bot: Bot, matches: Sequence[Match], now: int) -> Listing:
    openings = results_by_match(ReplayReader(chain.arena).recorded_lines(matches, {bot.id: bot}))
    results = Counter(match.standing(bot).result for match in matches if match.id not in openings)
    results.update(opening.result for opening in set(openings.values()))
    return Listing(
        bot, chain.game_at(bot.terms.game), results, marks_on(chain, bot), _silence(bot, matches, now)
    )


def _silence(bot: Bot, matches: Sequence[Match], now: int) -> str | None:
    """The ledger cannot show that a bot is online, but it can show that it has stopped answering."""
    # Anyone can record an old signed match at any time, so a record is no sign of life.
    last_answer = max(
        (m.moved_at for m in matches if m.ply and m.is_bot_ply(m.ply) and not m.recorded), default=0
    )
    waits = [
        now - match.moved_at
        for match in matches
        if is_unanswered(bot, match, now) and match.moved_at >= max(last_answer, now - _RECENT)
    ]
    if not (waits and bot.live):
        return None
    return (
        f"Bot {bot.id} seems to be offline: it has left {counted(len(waits), 'match')} unanswered, "
        "and has not "
        f"moved for {format_duration(max(waits))}."
    )


def is_unanswered(bot: Bot, match: Match, now: int) -> bool:
    if match.ending is Ending.NONE:
        return match.bot_to_move and now - match.moved_at > min(PATIENCE, bot.terms.move_clock)
    return match.ending is Ending.BOT_TIMED_OUT
