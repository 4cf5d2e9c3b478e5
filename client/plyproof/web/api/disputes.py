"""Challenging a claim, and arguing a dispute one move at a time."""

from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool

from plyproof.analysis import score_in_words
from plyproof.audit import Judge
from plyproof.audit.words import ATTACKS, DISPUTE_ENDS
from plyproof.chain.connection import Role
from plyproof.dispute import Advocate, Challenger
from plyproof.dispute.arguing import Side
from plyproof.dispute.lines import read_line
from plyproof.errors import InputError
from plyproof.web.api.fields import Count, Id, Signed
from plyproof.web.lanes import time_limit
from plyproof.web.refusals import Refusal
from plyproof.web.site import MOVE_SECONDS, Here, Json
from plyproof.web.views import frame, match_view, move_view, ply_view

router = APIRouter()

_SIGNERS: dict[Side, Role] = {"challenger": "player", "operator": "operator"}


class Challenge(Signed):
    match: Id
    ply: Count


@router.post("/disputes")
async def challenge(site: Here, body: Challenge) -> Json:
    """Stake on a claim, but only on one that the local search finds false, and only once."""

    def work(judge: Judge) -> Json:
        account, challenger = site.account(body.account), Challenger(site.chain, judge)
        if earlier := challenger.own_dispute(body.match, body.ply, account):
            return {"created": earlier.id}
        charge = challenger.examine(body.match, body.ply)
        if not charge.false:
            raise InputError("The claim is true, so a challenge would lose its stake.")
        if site.chain.embedded:
            return {"created": challenger.open(charge)}
        return site.deliver(challenger.opening_call(charge), body.account)

    async with site.turn(body.match):
        return await site.moving.run(work)


@router.get("/disputes/{number}")
def show(site: Here, number: Id) -> Json:
    chain, line = site.chain, read_line(site.chain, number)
    dispute, claim, game, viewer = line.dispute, line.claim, line.transcript.game, int(line.match.bot_first)
    now, judge, leaf = chain.node.head().timestamp, Judge(), line.leaf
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
            for ply in line.transcript.plies
        ],
        "verdict": dispute.verdict.label,
        "ending": DISPUTE_ENDS[dispute.verdict],
        "leaf": None if leaf is None else score_in_words(game, claim.position, leaf, line.bot.terms.depth),
        "owed": next((side for side in _SIGNERS if Advocate(chain, side, judge).owed(dispute, now)), None),
        "seconds_left": dispute.deadline - now,
    }


class Turn(Signed):
    step: Count
    """The moves of the line that the sender has seen."""


@router.post("/disputes/{number}/turns")
async def take_turn(site: Here, number: Id, body: Turn) -> Json:
    """The challenger's best move or claim on time. On the embedded chain, the operator's too."""
    chain = site.chain

    def work(judge: Judge) -> Json:
        dispute, now = chain.arena.dispute(number), chain.node.head().timestamp
        bot = chain.arena.bot(chain.arena.match(dispute.match_id).bot_id)
        for side, role in _SIGNERS.items():
            advocate, ours = Advocate(chain, side, judge), chain.embedded or side == "challenger"
            if ours and dispute.step == body.step and advocate.owed(dispute, now):
                with time_limit(judge, chain.game_of(bot), MOVE_SECONDS):
                    call = advocate.turn(bot, dispute, now).call
                return site.deliver(call, body.account, role)
        raise Refusal(409, f"No move is due from this side at step {body.step} of dispute {number}.")

    match = await run_in_threadpool(lambda: chain.arena.dispute(number).match_id)
    async with site.turn(match):
        return await site.moving.run(work)
