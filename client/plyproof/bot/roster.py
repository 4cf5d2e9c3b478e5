"""The arena's bots, with their records."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from plyproof.arena.openings import results_by_match
from plyproof.arena.replays import ReplayReader
from plyproof.audit.document import bot_json
from plyproof.chain import Connection
from plyproof.contracts.records import DAY, MINUTE, Bot, Ending, Match
from plyproof.games import AnyGame
from plyproof.marks import Mark, marks_on
from plyproof.reporting import counted
from plyproof.units import format_duration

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


def list_bots(chain: Connection) -> list[Listing]:
    if chain.local and not chain.has_arena():
        return []
    head = chain.node.head()
    matches: dict[int, list[Match]] = defaultdict(list)
    for match in chain.arena.matches(block=head.number):
        matches[match.bot_id].append(match)
    return [_listing(chain, bot, matches[bot.id], head.timestamp) for bot in chain.arena.bots(head.number)]


def warnings_about(chain: Connection, bot: Bot) -> list[str]:
    """What a player should know before paying to play a bot."""
    silence = _silence(bot, chain.arena.matches(bot.id), chain.node.head().timestamp)
    return [*(mark.words for mark in marks_on(chain, bot)), *filter(None, [silence])]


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
