"""Why a ply has its verdict: its lines, its tree, and what the contract says."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request

from plyproof.analysis.words import Scale
from plyproof.audit import verify
from plyproof.audit.contract_checks import check_line, fits_a_call
from plyproof.audit.explanation import Explanation, Line
from plyproof.chain.arena.history import Ply
from plyproof.chain.contracts.records import Terms
from plyproof.engines.judge import Judge
from plyproof.errors import InputError, OutOfGas
from plyproof.games.base import AnyGame, Outcome
from plyproof.web.fields import Count, Id, Word
from plyproof.web.pools import search_limit
from plyproof.web.site import CHECK_SECONDS, Json, Site, SiteDependency
from plyproof.web.trees import exact_level, traceable, traced
from plyproof.web.views import move_view

router = APIRouter(prefix="/matches/{match}/plies/{number}")

TRACE_SECONDS = 8.0


def _find(site: Site, match: int, number: int) -> tuple[AnyGame, Terms, Ply, bool]:
    """A ply, with its game, its bot's terms, and whether it is the bot's."""
    with site.watching(match) as state:
        plies = state.replay().plies
        if not 1 <= number <= len(plies):
            raise InputError(f"Match {match} has no ply {number}: {len(plies)} have been played.")
        assert state.match
        return state.game, state.bot.terms, plies[number - 1], state.match.is_bot_ply(number)


async def _explain(
    site: Site, request: Request, match: int, number: int, answer: Callable[[Explanation], Json]
) -> Json:
    def work(judge: Judge) -> Json:
        why = Explanation.of(*_find(site, match, number), judge)
        with search_limit(judge, why.game, CHECK_SECONDS):
            return answer(why)

    return await site.exploring.run(work, request)


def _line_view(why: Explanation, line: Line) -> Json:
    game, ply, position, moves = why.game, why.ply, why.ply.position, []
    bot_first = why.by_bot == (ply.number % 2 == 1)
    for number, move in enumerate(line.moves, ply.number):
        by = "bot" if bot_first == (number % 2 == 1) else "player"
        moves.append(move_view(game, position, move, number, int(bot_first)) | {"ply": number, "by": by})
        position = game.play(position, move)
    over = game.outcome(position) is not Outcome.ONGOING
    reason = (game.describe_ending(position) or "the game is over") if over else "the search ends here"
    return {"moves": moves, "outlook": why.scale.words(line.score), "reason": reason}


@router.get("/lines")
async def lines(site: SiteDependency, request: Request, match: Id, number: Count) -> Json:
    """Best play after the move, and after a better one if there is one."""

    def answer(why: Explanation) -> Json:
        return {"lines": [_line_view(why, line) for line in why.lines()]}

    return await _explain(site, request, match, number, answer)


@router.get("/tree")
async def tree(
    site: SiteDependency,
    request: Request,
    match: Id,
    number: Count,
    line: Annotated[list[Word], Query(default_factory=list)],
    algorithm: Literal["minimax", "alphabeta", "negascout"] | None = None,
) -> Json:
    """The exact scores of the moves after `line`, or else all that an algorithm visits."""

    def answer(why: Explanation) -> Json:
        found = traced(why, algorithm, TRACE_SECONDS) if algorithm else {"children": exact_level(why, line)}
        return found | {
            "outlook": why.scale.words(why.finding.value),
            "traceable": traceable(why.game, why.terms),
        }

    return await _explain(site, request, match, number, answer)


def _search(site: Site, game: AnyGame, ply: Ply, depth: int, extension: int) -> dict[str, Any]:
    position, move = game.format_position(ply.position), game.format_move(ply.move)
    return asdict(verify(site.chain, game, position, move, depth, extension))


@router.get("/contract")
async def ask_contract(site: SiteDependency, request: Request, match: Id, number: Count) -> Json:
    """The contract repeats the bot's search if that fits in a call, and else plays the lines."""

    def whole(_: Judge) -> Json | None:
        game, terms, ply, by_bot = _find(site, match, number)
        with suppress(OutOfGas):
            if fits_a_call(game, terms):
                found = _search(site, game, ply, terms.depth, terms.extension)
                scale = Scale(game, ply.position, terms.depth, number, by_bot)
                return {
                    "whole": True,
                    "optimal": found["optimal"],
                    "misscored": by_bot and found["score"] != ply.step.score,
                    "outlook": scale.words(found["score"]),
                    "best": scale.words(found["value"]),
                    "gas": found["gas"],
                    "cast": found["call"]["cast"],
                }
        return None

    def by_lines(why: Explanation) -> Json:
        played = []
        for line in why.lines():
            check = check_line(site.chain.node, why.game, why.terms, why.ply.position, line.moves)
            scored = _line_view(why, Line(line.moves, check.score))
            played.append(scored | {"agrees": check.score == line.score, "cast": check.cast})
        return {"whole": False, "lines": played}

    return await site.exploring.run(whole, request) or await _explain(site, request, match, number, by_lines)


@router.get("/verify")
async def verify_surely(site: SiteDependency, request: Request, match: Id, number: Count) -> Json:
    """The contract's own search of one move: the bot's search if that surely fits, or else a shallower."""

    def work(_: Judge) -> Json:
        game, terms, ply, _by_bot = _find(site, match, number)
        limits = game.limits
        search = min(terms.depth, limits.enforced_depth or 1), min(terms.extension, limits.enforced_extension)
        return _search(site, game, ply, *search) | {"whole": search == (terms.depth, terms.extension)}

    return await site.exploring.run(work, request)
