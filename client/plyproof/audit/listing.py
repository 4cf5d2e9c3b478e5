"""Finding matches from the arena's views alone, with no logs and no search."""

from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Match
from plyproof.errors import InputError, quote
from plyproof.games import get_game
from plyproof.units import parse_address

RESULTS = ("player", "bot", "draw", "ongoing", "adjourned")


def find_matches(
    chain: Connection,
    *,
    game: str | None = None,
    bot: int | None = None,
    player: str | None = None,
    result: str | None = None,
) -> list[tuple[Match, Bot]]:
    """The matches that fit all that is given, oldest first."""
    rules = None if game is None else get_game(game)
    address = None if player is None else parse_address(player)
    if result not in (None, *RESULTS):
        raise InputError(f"A result is one of {', '.join(RESULTS)}, not {quote(str(result))}.")
    if chain.local and not chain.has_arena():
        return []
    block = chain.node.head().number
    matches = chain.arena.matches(bot, address, block=block)
    bots = chain.arena.bots_by_id({match.bot_id for match in matches}, block)
    pairs = ((match, bots[match.bot_id]) for match in matches)
    return [
        (match, opponent)
        for match, opponent in pairs
        if result in (None, match.standing(opponent).result)
        and (rules is None or chain.game_at(opponent.terms.game) is rules)
    ]
