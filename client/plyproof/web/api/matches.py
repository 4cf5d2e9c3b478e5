"""Playing a match."""

from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import AliasChoices, Field
from starlette.concurrency import run_in_threadpool

from plyproof.errors import InputError
from plyproof.judge import Judge
from plyproof.play import Seat, resume_match
from plyproof.rpc.node import Call
from plyproof.web.api.fields import Body, Count, Id, Signed, Word
from plyproof.web.pools import time_limit
from plyproof.web.refusals import Refusal
from plyproof.web.site import MOVE_SECONDS, Json, Site, SiteDependency
from plyproof.web.views import bot_view, frame, match_view, move_view, ply_view

router = APIRouter()

_ACTIONS: dict[str, Callable[[Seat], Call]] = {
    "resign": Seat.resign_call,
    "time": Seat.time_call,
    "repetition": Seat.repetition_call,
    "refund": Seat.refund_call,
}


def _table(seat: Seat) -> Json:
    """All that a match's page shows, with no search."""
    game, match, viewer = seat.game, seat.match, int(seat.bot_first)
    position, plies = seat.position, seat.replay().plies
    view = match_view(seat.chain, match, seat.bot) if match else _unopened(seat)
    legal = game.moves(position) if view["turn"] == "player" else ()
    return view | {
        "start": frame(game, game.start, 0, viewer),
        "plies": [ply_view(game, seat.bot, match, ply) for ply in plies] if match else [],
        "legal": [move_view(game, position, move, len(plies) + 1, viewer) for move in legal],
        "offers": [name for name, build in _ACTIONS.items() if _is_open(seat, build)],
        "seconds_left": seat.seconds_left(),
    }


def _unopened(seat: Seat) -> Json:
    view = {"id": None, "bot": bot_view(seat.chain, seat.bot), "player": None, "bot_first": seat.bot_first}
    return view | {"ply": 0, "turn": "bot" if seat.bot_first else "player", "result": "ongoing"}


def _is_open(seat: Seat, build: Callable[[Seat], Call]) -> bool:
    try:
        build(seat)
    except InputError:
        return False
    return True


def _empty_seat(site: Site, bot: int, bot_first: bool = False, judge: Judge | None = None) -> Seat:
    return Seat(site.chain, site.chain.arena.bot(bot), bot_first=bot_first, judge=judge)


@router.get("/bots/{bot}/table")
def empty_table(site: SiteDependency, bot: Id, bot_first: bool = False) -> Json:
    return _table(_empty_seat(site, bot, bot_first))


@router.get("/matches/{match}")
def table(site: SiteDependency, match: Id) -> Json:
    with site.watching(match) as seat:
        return _table(seat)


@router.get("/bots/{bot}/hint")
async def opening_hint(site: SiteDependency, request: Request, bot: Id) -> Json:
    return await site.checking.run(lambda judge: _hint(_empty_seat(site, bot, judge=judge)), request)


@router.get("/matches/{match}/hint")
async def hint(site: SiteDependency, request: Request, match: Id) -> Json:
    return await site.checking.run(lambda judge: _hint(site.seat(match, judge)), request)


def _hint(seat: Seat) -> Json:
    spoken, words = seat.hint()
    return {"spoken": spoken, "words": words, "ply": seat.match.ply if seat.match else 0}


class Opening(Signed):
    bot: Id
    move: Word | None = None
    """The player's first move. With none, the bot starts."""


@router.post("/matches")
def open_match(site: SiteDependency, body: Opening) -> Json:
    seat = _empty_seat(site, body.bot, bot_first=body.move is None)
    return site.deliver(seat.open_call() if body.move is None else seat.move_call(body.move), body.account)


class Action(Signed):
    ply: Count
    """The plies that the sender has seen, so that a stale page never moves in another position."""
    action: Literal["move", "resign", "time", "repetition", "refund"] = Field(
        validation_alias=AliasChoices("action", "deed")
    )
    """Its name in 0.1.0 was "deed", as in the route."""
    move: Word = ""


@router.post("/matches/{match}/actions")
@router.post("/matches/{match}/deeds")
async def act(site: SiteDependency, match: Id, body: Action) -> Json:
    def work() -> Json:
        seat = site.seat(match)
        if seat.match and seat.match.ply != body.ply:
            raise Refusal(409, f"Match {match} has moved on: it is at ply {seat.match.ply}, not {body.ply}.")
        call = seat.move_call(body.move) if body.action == "move" else _ACTIONS[body.action](seat)
        return site.deliver(call, body.account)

    async with site.turn(match):
        return await run_in_threadpool(work)


class ReplyOptions(Body):
    blunder: float = 0


@router.post("/matches/{match}/reply")
async def reply(site: SiteDependency, match: Id, body: ReplyOptions) -> Json:
    """Have the embedded chain's bot move, if it is its turn."""

    def work(judge: Judge) -> Json:
        notes: list[str] = []
        session = resume_match(site.chain, match, blunder=body.blunder, judge=judge, report=notes.append)
        if session.local_bot is None:
            raise InputError(f"Bot {session.bot.id} is not run by this site.")
        with time_limit(judge, session.game, MOVE_SECONDS):
            session.await_bot()
        return {"notes": notes}

    if not site.chain.traits.holds_all_keys:
        raise Refusal(403, "On this chain the site holds no key. A bot moves by `plyproof bot run`.")
    async with site.turn(match):
        return await site.moving.run(work)
