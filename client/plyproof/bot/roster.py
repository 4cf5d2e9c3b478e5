"""The arena's bots, with their records."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from plyproof.audit.document import bot_json
from plyproof.chain import Connection
from plyproof.contracts.records import Bot
from plyproof.games import AnyGame


@dataclass(frozen=True)
class Listing:
    bot: Bot
    game: AnyGame | None
    """None for unknown code."""
    results: Counter[str]
    """Its matches by who won: "bot", "player", "draw" or "ongoing"."""

    def to_json(self) -> dict[str, Any]:
        return bot_json(self.bot, self.game) | {"known_code": bool(self.game), "results": dict(self.results)}


def list_bots(chain: Connection) -> list[Listing]:
    if chain.local and not chain.has_arena():
        return []
    block = chain.node.head().number
    bots = {bot.id: bot for bot in chain.arena.bots(block)}
    results: dict[int, Counter[str]] = defaultdict(Counter)
    for match in chain.arena.matches(block=block):
        results[match.bot_id][match.standing(bots[match.bot_id]).result] += 1
    return [Listing(bot, chain.game_at(bot.terms.game), results[bot.id]) for bot in bots.values()]
