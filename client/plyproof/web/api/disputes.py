"""Challenging a claim, and arguing a dispute one move at a time."""

from typing import Annotated

from fastapi import APIRouter, Path
from starlette.concurrency import run_in_threadpool

from plyproof.analysis import score_in_words
from plyproof.audit.words import ATTACKS
from plyproof.chain.contracts.records import Dispute, DisputeVerdict
from plyproof.dispute import Challenger
from plyproof.dispute.lines import read_line
from plyproof.dispute.player import DisputePlayer, lapsed, player_to_act
from plyproof.engines.judge import Judge
from plyproof.games.base import Outcome
from plyproof.play.credits import took_the_bond
from plyproof.web.effects import Effect
from plyproof.web.fields import Count, Id, Signed, Word
from plyproof.web.pools import search_limit
from plyproof.web.refusals import Refusal
from plyproof.web.site import MOVE_SECONDS, Json, Site, SiteDependency, TransactingSite, pending_time
from plyproof.web.views import credit_view, dispute_end, frame, match_view, move_view, ply_view, scale_of

router = APIRouter()

DisputeId = Annotated[Id, Path(alias="dispute")]


class Challenge(Signed):
    match: Id
    ply: Count


@router.post("/disputes")
async def challenge(site: TransactingSite, body: Challenge) -> Json:
    """Stake on a claim, but only on one that the local search finds false, and only once."""

    def work(judge: Judge) -> Json:
        site.bot_of(body.match)
        account, challenger = site.account(body.account), Challenger(site.chain, judge)
        plan = challenger.plan(body.match, body.ply, account)
        if isinstance(plan, Dispute):
            return {"created": plan.id}
        if site.signs and not body.dry_run:
            return {"created": challenger.open(plan)}
        arena = site.chain.arena
        after, seen = arena.counts().disputes, arena.match(body.match).history.hex()
        effect = Effect(kind="challenge", subject=body.match, after=after, ply=body.ply, seen=seen)
        return site.deliver(challenger.opening_call(plan), body, effect)

    async with site.turn(body.match):
        return await site.moving.run(work)


@router.get("/disputes/{dispute}")
def show(site: SiteDependency, number: DisputeId, account: Word | None = None) -> Json:
    site.bot_of(site.chain.arena.dispute(number).match_id)
    chain, line, account = site.chain, read_line(site.chain, number), site.viewer(account)
    dispute, claim, game, viewer = line.dispute, line.claim, line.replay.game, int(line.match.bot_first)
    now, leaf = pending_time(chain), line.leaf
    to_act = player_to_act(Challenger(chain).players(defend=True), dispute, now)
    scale, final = scale_of(game, line.bot, line.match, claim), line.replay.position
    may_act = site.signs or (account == dispute.challenger and not chain.embedded)
    return {
        "id": dispute.id,
        "match": match_view(chain, line.match, line.bot),
        "challenger": dispute.challenger,
        "attack": ATTACKS[dispute.attack],
        "claim": ply_view(game, line.bot, line.match, claim),
        "start": frame(game, claim.position, claim.number - 1, viewer),
        "line": [
            move_view(game, ply.position, ply.move, claim.number - 1 + ply.number, viewer)
            | {"by": "challenger" if line.by_challenger(ply.number) else "operator", "tx": ply.step.tx}
            for ply in line.replay.plies
        ],
        "verdict": dispute.verdict.label,
        "ending": dispute_end(dispute, now),
        "lapsed": lapsed(dispute, now),
        "actions": ["turn"] if may_act and _side_due(site, dispute, now) else [],
        "outlook": None if leaf is None else scale.words(leaf),
        "reason": game.describe_ending(final) if game.outcome(final) is not Outcome.ONGOING else None,
        "took_bond": took_the_bond(chain, dispute, line.bot),
        "credit": None if dispute.verdict is DisputeVerdict.OPEN else credit_view(site, account),
        "leaf": None if leaf is None else score_in_words(game, claim.position, leaf, line.bot.terms.depth),
        "owed": to_act and to_act.side,
        "seconds_left": dispute.deadline - now,
    }


def _side_due(site: Site, dispute: Dispute, now: int, judge: Judge | None = None) -> DisputePlayer | None:
    """The side that owes a transaction, of those for which this site prepares one."""
    return player_to_act(Challenger(site.chain, judge).players(), dispute, now)


class Turn(Signed):
    step: Count
    """The moves of the line that the sender has seen."""


@router.post("/disputes/{dispute}/turns")
async def take_turn(site: TransactingSite, number: DisputeId, body: Turn) -> Json:
    """The challenger's best move or claim on time. On the embedded chain, the operator's too."""
    chain = site.chain

    def work(judge: Judge) -> Json:
        dispute, now = chain.arena.dispute(number), pending_time(chain)
        bot = site.bot_of(dispute.match_id)
        player = _side_due(site, dispute, now, judge)
        if player is None or dispute.step != body.step:
            raise Refusal(409, f"No move is due from this side at step {body.step} of dispute {number}.")
        with search_limit(judge, chain.game_of(bot), MOVE_SECONDS):
            call = player.turn(bot, dispute, now).call
        return site.deliver(call, body, Effect.on("turn", dispute), player.role)

    match = await run_in_threadpool(lambda: chain.arena.dispute(number).match_id)
    async with site.turn(match):
        return await site.moving.run(work)
