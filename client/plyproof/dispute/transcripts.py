"""Refuting a false claim that is only in a transcript."""

from plyproof.chain import Connection
from plyproof.contracts.records import Dispute, Match
from plyproof.dispute.challenger import Challenger, TrueClaim, challenge, charge_of
from plyproof.errors import InputError
from plyproof.judge import Judge
from plyproof.reporting import Confirm, Report, agree, silent
from plyproof.signed import Transcript, record
from plyproof.signed.recording import confirmed, records_of
from plyproof.units import format_time


def challenge_transcript(
    chain: Connection,
    transcript: Transcript,
    ply: int | None = None,
    *,
    defend: bool = False,
    judge: Judge | None = None,
    confirm: Confirm = agree,
    report: Report = silent,
) -> tuple[Match, Dispute | None]:
    """Record a transcript, and dispute a false claim in it: by default, its first.

    Nothing is paid unless the claim is false. An enforced bot's needs no dispute, since recording refutes it.
    """
    (chain, bot), judge = confirmed(chain, transcript), judge or Judge()
    claims = [claim for claim in transcript.replay.claims(transcript.match) if ply in (None, claim.number)]
    if not claims:
        raise InputError("The bot has made no claim" + (f" at ply {ply}." if ply is not None else " yet."))
    charges = (charge_of(judge, transcript.game, bot, 0, claim) for claim in claims)
    false = next((charge for charge in charges if charge.false), None)
    if false is None:
        raise TrueClaim(
            f"{'Every' if ply is None else 'The'} claim is true, so a challenge would lose its stake."
        )
    number = false.ply.number
    match = _disputed_record(chain, transcript, number) if bot.bonded else None
    closed_at = bot.retired_at + bot.terms.window
    if bot.bonded and not (match or bot.live) and chain.node.head().timestamp >= closed_at:
        raise InputError(f"Ply {number} is false, but challenges closed at {format_time(closed_at)}.")

    report(f"The claim at ply {number} is false.")
    match, dispute = match or record(chain, transcript, confirm=confirm, report=report), None
    if bot.bonded:
        dispute = challenge(
            chain, match.id, number, defend=defend, judge=judge, confirm=confirm, report=report
        )
    return chain.arena.match(match.id), dispute


def _disputed_record(chain: Connection, transcript: Transcript, ply: int) -> Match | None:
    """The record in which this account has staked on the claim. A dispute can outlast its window."""
    challenger = Challenger(chain)
    return next(
        (match for match in records_of(chain, transcript) if challenger.own_dispute(match.id, ply)), None
    )
