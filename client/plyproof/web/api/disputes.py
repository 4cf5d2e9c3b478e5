"""Challenging a claim, and arguing a dispute one move at a time."""

from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool

from plyproof.analysis import score_in_words
from plyproof.audit.words import ATTACKS, DISPUTE_ENDS
from plyproof.contracts.records import Dispute
from plyproof.dispute import Challenger
from plyproof.dispute.lines import read_line
from plyproof.dispute.player import player_to_act
from plyproof.judge import Judge
from plyproof.web.api.fields import Count, Id, Signed
from plyproof.web.pools import time_limit
from plyproof.web.refusals import Refusal
from plyproof.web.site import MOVE_SECONDS, Json, SiteDependency
from plyproof.web.views import frame, match_view, move_view, ply_view

router = APIRouter()


class Challenge(Signed):
    match: Id
    ply: Count


@router.post("/disputes")
async def challenge(site: SiteDependency, body: Challenge) -> Json:
    """Stake on a claim, but only on one that the local search finds false, and only once."""

    def work(judge: Judge) -> Json:
        account, challenger = site.account(body.account), Challenger(site.chain, judge)
        plan = challenger.plan(body.match, body.ply, account)
        if isinstance(plan, Dispute):
            return {"created": plan.id}
        if site.chain.traits.holds_all_keys:
            return {"created": challenger.open(plan)}
        return site.deliver(challenger.opening_call(plan), body.account)

    async with site.turn(body.match):
        return await site.moving.run(work)


@router.get("/disputes/{number}")
def show(site: SiteDependency, number: Id) -> Json:
    chain, line = site.chain, read_line(site.chain, number)
    dispute, claim, game, viewer = line.dispute, line.claim, line.replay.game, int(line.match.bot_first)
    now, leaf = chain.node.head().timestamp, line.leaf
    to_act = player_to_act(Challenger(chain).players(defend=True), dispute, now)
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
        "ending": DISPUTE_ENDS[dispute.verdict],
        "leaf": None if leaf is None else score_in_words(game, claim.position, leaf, line.bot.terms.depth),
        "owed": to_act and to_act.side,
        "seconds_left": dispute.deadline - now,
    }


class Turn(Signed):
    step: Count
    """The moves of the line that the sender has seen."""


@router.post("/disputes/{number}/turns")
async def take_turn(site: SiteDependency, number: Id, body: Turn) -> Json:
    """The challenger's best move or claim on time. On the embedded chain, the operator's too."""
    chain = site.chain

    def work(judge: Judge) -> Json:
        dispute, now = chain.arena.dispute(number), chain.node.head().timestamp
        bot = chain.arena.bot(chain.arena.match(dispute.match_id).bot_id)
        player = player_to_act(Challenger(chain, judge).players(), dispute, now)
        if player is None or dispute.step != body.step:
            raise Refusal(409, f"No move is due from this side at step {body.step} of dispute {number}.")
        with time_limit(judge, chain.game_of(bot), MOVE_SECONDS):
            call = player.turn(bot, dispute, now).call
        return site.deliver(call, body.account, player.role)

    match = await run_in_threadpool(lambda: chain.arena.dispute(number).match_id)
    async with site.turn(match):
        return await site.moving.run(work)
