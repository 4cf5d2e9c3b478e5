"""Finding matches in the local index, with no search."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from plyproof._util.units import parse_address
from plyproof.chain import Connection
from plyproof.chain.arena.openings import OpeningResult
from plyproof.chain.contracts.records import Bot, Match
from plyproof.chain.index import MatchQuery
from plyproof.errors import InputError, quote
from plyproof.games import AnyGame, get_game
from plyproof.games.base import goes_by

RESULTS = ("player", "bot", "draw", "ongoing", "adjourned")


class Page(NamedTuple):
    matches: list[tuple[Match, Bot]]
    total: int
    """On all pages."""
    games: list[AnyGame]
    """Those that the matches on all pages are of."""


def find_matches(
    chain: Connection,
    *,
    game: str | None = None,
    bot: int | None = None,
    player: str | None = None,
    result: str | None = None,
) -> list[tuple[Match, Bot]]:
    """The matches that fit all that is given, oldest first. A signed one has its opening's `result`."""
    query = _query(chain, game, bot, player, result)
    return chain.index.matches(query) if query else []


def page_of_matches(
    chain: Connection,
    skip: int,
    limit: int,
    *,
    among: Collection[int] | None = None,
    game: str | None = None,
    bot: int | None = None,
    player: str | None = None,
    result: str | None = None,
) -> Page:
    """The same, newest first, and only so many. `among` narrows them to some bots' matches."""
    query = _query(chain, game, bot, player, result)
    if query is None:
        return Page([], 0, [])
    query = replace(query, bots=among)
    counts = chain.index.count_by_game(query)
    matches = chain.index.matches(query, newest_first=True, skip=skip, limit=limit)
    return Page(matches, counts.total(), list(filter(None, map(chain.game_at, counts))))


def result_json(match: Match, openings: Mapping[int, OpeningResult]) -> dict[str, object]:
    """What a list says of a signed match in place of its own result, given `Index.openings`."""
    if opening := openings.get(match.id):
        return {"result": opening.result, "so_far": opening.so_far}
    return {"so_far": True} if match.recorded else {}


def addresses_of(chain: Connection, game: AnyGame | None) -> list[str] | None:
    """Of the copies of a game that the indexed bots use. A family's name covers all its versions."""
    return (
        None
        if game is None
        else [address for address in chain.index.games() if goes_by(chain.game_at(address), game.name)]
    )


def _query(
    chain: Connection, game: str | None, bot: int | None, player: str | None, result: str | None
) -> MatchQuery | None:
    """It brings the index up to date. None where nothing has been deployed yet."""
    rules = None if game is None else get_game(game)
    address = None if player is None else parse_address(player)
    if result not in (None, *RESULTS):
        raise InputError(f"A result is one of {', '.join(RESULTS)}, not {quote(str(result))}.")
    if chain.local and not chain.has_arena():
        return None
    chain.index.update()
    return MatchQuery(addresses_of(chain, rules), bot, address, result)
