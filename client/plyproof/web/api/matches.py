"""Playing a match."""

from contextlib import nullcontext
from typing import Literal

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from plyproof.analysis import score_in_words
from plyproof.analysis.words import Scale
from plyproof.bot.roster import silence_of
from plyproof.chain.matches import MatchState, call_for
from plyproof.engines.judge import Judge
from plyproof.errors import InputError
from plyproof.play import resume_match
from plyproof.web.effects import Effect, on_ledger
from plyproof.web.fields import Body, Count, Id, Signed, Word
from plyproof.web.pools import search_limit
from plyproof.web.refusals import Refusal
from plyproof.web.site import MOVE_SECONDS, Json, Site, SiteDependency, TransactingSite
from plyproof.web.tables import checked, ledger_view, table_view
from plyproof.web.views import bot_view

router = APIRouter()


def _unopened(site: Site, bot: int, bot_first: bool = False) -> MatchState:
    opponent = site.bot(bot)
    return MatchState.unopened(site.chain.game_of(opponent), opponent, bot_first)


@router.get("/bots/{bot}/table")
def empty_table(site: SiteDependency, bot: Id, bot_first: bool = False, account: Word | None = None) -> Json:
    state, viewer = _unopened(site, bot, bot_first), site.viewer(account)
    begun = site.chain.matches_between(bot, viewer) if viewer else []
    return table_view(site.chain, state, viewer) | {
        "bot": bot_view(site.chain, state.bot, silence_of(site.chain, state.bot)),
        "unfinished": [match.id for match in begun if not match.standing(state.bot)],
    }


@router.get("/matches/{match}")
def table(site: SiteDependency, match: Id, account: Word | None = None) -> Json:
    with site.watching(match) as state:
        return table_view(site.chain, state, site.viewer(account)) | ledger_view(
            site, state, site.viewer(account)
        )


@router.get("/bots/{bot}/hint")
async def opening_hint(site: SiteDependency, request: Request, bot: Id) -> Json:
    return await site.checking.run(lambda judge: hint_view(_unopened(site, bot), judge), request)


@router.get("/matches/{match}/hint")
async def hint(site: SiteDependency, request: Request, match: Id) -> Json:
    return await site.checking.run(lambda judge: hint_view(site.state(match), judge), request)


def hint_view(state: MatchState, judge: Judge) -> Json:
    game, position, terms, ply = (
        state.game,
        state.position,
        state.bot.terms,
        state.match.ply if state.match else 0,
    )
    if state.over or state.bot_to_move:
        raise InputError("It is not your move, so there is no hint.")
    # The player's clock is running.
    seconds = min(judge.seconds, max(state.seconds_left() or terms.move_clock, 0) / 10)
    best = judge.engine(game).deepen(position, terms.depth, terms.extension, seconds)
    words = score_in_words(game, position, best.score, best.depth)
    outlook = Scale(game, position, best.depth, ply + 1, by_bot=False).words(best.score)
    return {"spoken": game.describe_move(position, best.move), "words": words, "outlook": outlook, "ply": ply}


class Opening(Signed):
    bot: Id
    move: Word | None = None
    """The player's first move. With none, the bot starts."""
    after: Count | None = None
    """From a dry run's effect. If a later match against the bot is the sender's, no other is opened."""


@router.post("/matches")
async def open_match(site: TransactingSite, body: Opening) -> Json:
    def work() -> Json:
        state = _unopened(site, body.bot, bot_first=body.move is None)
        after = site.chain.arena.counts().matches if body.after is None else body.after
        effect = Effect(kind="open", subject=body.bot, after=after)
        if body.after is not None and (earlier := on_ledger(site.chain, effect, site.account(body.account))):
            return {"created": earlier.created}
        action = checked(state, "open") if body.move is None else checked(state, "move", body.move)
        return site.deliver(call_for(site.chain.arena, state, action), body, effect)

    # No match has the number 0, so its lock serves for those that have none yet.
    async with site.turn(0) if site.player else nullcontext():
        return await run_in_threadpool(work)


class Action(Signed):
    ply: Count
    """The plies that the sender has seen, so that a stale page never moves in another position."""
    action: Literal["move", "resign", "time", "repetition", "refund"]
    move: Word = ""


@router.post("/matches/{match}/actions")
async def act(site: TransactingSite, match: Id, body: Action) -> Json:
    def work() -> Json:
        state = site.state(match)
        now = state.match
        assert now
        # Whoever resigns while the bot thinks means it whatever the bot then plays.
        only_replied = body.action == "resign" and now.ply == body.ply + 1 and now.is_bot_ply(now.ply)
        if now.ply != body.ply and not only_replied:
            raise Refusal(409, f"Match {match} has moved on: it is at ply {now.ply}, not {body.ply}.")
        effect = Effect.on("move" if body.action == "move" else "end", now)
        return site.deliver(
            call_for(site.chain.arena, state, checked(state, body.action, body.move)), body, effect
        )

    async with nullcontext() if body.dry_run else site.turn(match):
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
        with search_limit(judge, session.game, MOVE_SECONDS):
            session.await_bot()
        return {"notes": notes}

    if not site.signs:
        raise Refusal(403, "This site signs for nobody. A bot moves by `plyproof bot run`.")
    async with site.turn(match):
        return await site.moving.run(work)
