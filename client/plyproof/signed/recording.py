"""Putting a transcript on the ledger: to record it, or to play on from it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from plyproof.arena.binding import Arena
from plyproof.arena.history import terms_hash
from plyproof.arena.plies import pack_plies
from plyproof.arena.typed_data import Domain
from plyproof.chain import Connection
from plyproof.contracts.records import MINUTE, Bot, Ending, Match
from plyproof.engines import engine_for
from plyproof.engines.hints import hints_for
from plyproof.errors import Declined, InputError, Unfunded
from plyproof.ether import format_ether
from plyproof.reporting import Confirm, Report, agree, silent
from plyproof.rpc.node import Block, Call
from plyproof.rpc.transport import caught_up
from plyproof.signed.player_store import PlayerStore
from plyproof.signed.transcript import BadTranscript, Transcript
from plyproof.tx.fees import read_market
from plyproof.tx.quotes import estimate_for, quote
from plyproof.tx.signatures import sign
from plyproof.units import format_time

if TYPE_CHECKING:
    from eth_account.signers.local import LocalAccount

_CALL_MARGIN = 25_000
_TIME_TO_CHALLENGE = 15 * MINUTE


def domain_of(chain: Connection) -> Domain:
    """Raises InputError for an arena that cannot record."""
    chain.require_signed_matches()
    return Domain(chain.node.chain_id, chain.arena.address)


def chain_time(chain: Connection, head: Block) -> int:
    """The time that the next block will have, or near it.

    A development node may have mined none for hours.
    """
    return head.timestamp if chain.traits.mines_on_demand else max(head.timestamp, int(time.time()))


def confirmed(chain: Connection, transcript: Transcript) -> tuple[Connection, Bot]:
    """A connection to the transcript's arena, and the bot there, once its terms and code are the file's."""
    chain_id, arena = transcript.domain
    if chain.node.chain_id != chain_id:
        raise InputError(f"The transcript is for chain id {chain_id}, but this is {chain}.")
    if chain.named_arena() not in (None, arena):
        raise InputError(f"The transcript is for the arena {arena}, not {chain.named_arena()}.")
    chain = chain if chain.arena_address() == arena else chain.at(arena)
    domain_of(chain)
    bot = chain.arena.bot(transcript.bot.id)
    if terms_hash(bot) != transcript.opening.terms_hash or chain.game_of(bot) is not transcript.game:
        raise BadTranscript(
            f"Bot {bot.id} on {chain} does not have the transcript's operator, terms and game."
        )
    return chain, bot


def record(
    chain: Connection, transcript: Transcript, *, confirm: Confirm = agree, report: Report = silent
) -> Match:
    """Put a transcript on the ledger, unless this very line is there and can still be challenged."""
    chain, bot = confirmed(chain, transcript)
    if not transcript.ply:
        raise InputError("No move has been made, so there is nothing to record.")
    now = chain_time(chain, chain.node.head())
    for match in reversed(records_of(chain, transcript)):
        if not _needs_new_window(match, bot, now):
            report(f"It is on the ledger already, as match {match.id}.")
            return match
    call = record_call(chain.arena, transcript, first_hint(transcript))
    node, market = chain.node, read_market(chain.node)
    cost = format_ether(quote(node, market, call, node.estimate(call), market.fees).cost)
    if not confirm(f"Record the match, for about {cost} in gas?"):
        raise Declined
    return _send(chain, call, report)


def _needs_new_window(match: Match, bot: Bot, now: int) -> bool:
    """Whether a record leaves too little time for a challenge, and a new one would leave more."""
    if not bot.bonded or match.ending.by_dispute:
        return False
    closes, would_close = match.challenges_close(bot), replace(match, moved_at=now).challenges_close(bot)
    return closes < now + _TIME_TO_CHALLENGE and would_close > max(closes, now)


def continue_on_chain(
    chain: Connection,
    transcript: Transcript,
    key: "LocalAccount",
    *,
    save: Callable[[Transcript], None] = lambda _: None,
    confirm: Confirm = agree,
    report: Report = silent,
) -> Match:
    """Make a silent bot move or lose. `key` signed the transcript, and the connection's player plays on.

    It goes on from the last ply that was signed here, even if the transcript is older. `save` is given that
    line, marked as `continuing`, before the transaction is sent.
    """
    chain, bot = confirmed(chain, transcript)
    if earlier := chain.arena.continued_as(transcript.opening_hash):
        report(f"It has been continued already, as match {earlier}.")
        return chain.arena.match(earlier)
    if not transcript.ply:
        raise InputError("No move has been made, so there is nothing to continue. Open a match with --bot.")
    store = PlayerStore()
    transcript = store.latest(transcript)
    if transcript.ending:
        raise InputError(f"The match is over: {transcript.ending.words}. It can be recorded.")
    if chain_time(chain, chain.node.head()) > transcript.opening.expires:
        raise InputError(
            f"The opening expired at {format_time(transcript.opening.expires)}, so the match cannot be "
            "continued. It can be recorded, and its claims challenged."
        )
    account = chain.signer("player").address
    digest = transcript.domain.continuation(
        transcript.opening_hash, transcript.ply, transcript.history, account
    )
    signed = replace(transcript, player_signature=sign(key, digest))
    fee = bot.terms.fee if bot.live else 0
    price = f"the entry fee of {format_ether(fee)} and " if fee else ""
    question = (
        f"Continue on chain, for {price}gas for each move?"
        if bot.live
        else "Claim the win on chain, for gas?"
    )
    if not confirm(question):
        raise Declined
    call = continue_call(chain.arena, signed, fee)
    # The mark is for good, so a player who cannot pay must not get it. Only `account` can use the signature.
    if not transcript.continuing:
        _require_funds(chain, call, account)
    store.keep(replace(transcript, continuing=True), save)
    return _send(chain, call, report)


def _require_funds(chain: Connection, call: Call, account: str) -> None:
    node, market, balance = chain.node, read_market(chain.node), chain.node.balance(account)
    gas = estimate_for(node, market, call, account, balance)
    needed = quote(node, market, call, gas, market.offer(chain.policy.max_fee)).needed
    if balance < needed:
        raise Unfunded(account, balance, needed, call.what)


def continue_call(arena: Arena, transcript: Transcript, fee: int) -> Call:
    """The player's signature must be that of the continuation."""
    data = arena.functions["continueMatch"].encode(_fields(transcript, first_hint(transcript)))
    return Call(arena.address, data, "continuing the match", fee, f"continue {transcript.opening_hash.hex()}")


def record_call(arena: Arena, transcript: Transcript, hints: Sequence[int]) -> Call:
    data = arena.functions["record"].encode(_fields(transcript, hints))
    key = f"record {transcript.history.hex()} {transcript.declared.label}"
    return Call(arena.address, data, "recording the match", 0, key)


def batch_call(arena: Arena, records: Sequence[Call], most_gas: int, idempotency_key: str) -> Call:
    """Several `record_call`s in one, of which the dearest needs `most_gas`. One that fails loses no other."""
    selector = arena.functions["record"].selector
    data = arena.functions["recordBatch"].encode(
        [call.data.removeprefix(selector) for call in records], most_gas + _CALL_MARGIN
    )
    return Call(arena.address, data, f"recording {len(records)} matches", 0, idempotency_key)


def first_hint(transcript: Transcript) -> list[int]:
    """Hints make an enforced claim cheaper to check. Only the first is dear enough for that to matter."""
    claims, terms = transcript.replay.claims(transcript.match), transcript.bot.terms
    if transcript.bot.bonded or not claims:
        return []
    return [
        hints_for(
            engine_for(transcript.game), claims[0].position, claims[0].move, terms.depth, terms.extension
        )
    ]


def _fields(transcript: Transcript, hints: Sequence[int]) -> tuple[object, ...]:
    plies = pack_plies(transcript.replay.steps)
    signatures = transcript.player_signature, transcript.bot_signature
    return transcript.opening, plies, transcript.declared, *signatures, hints


def records_of(chain: Connection, transcript: Transcript) -> list[Match]:
    between = chain.matches_between(transcript.bot.id, transcript.opening.player)
    return [match for match in between if is_record_of(match, transcript)]


def is_record_of(match: Match, transcript: Transcript) -> bool:
    """A history hash names its opening and every ply, so the views alone tell."""
    if match.history == transcript.history:
        return match.ending is transcript.record.ending or match.ending.by_dispute
    # An enforced bot's false claim ends a record early.
    is_cut = match.ending is Ending.REFUTED and not transcript.bot.bonded
    return is_cut and transcript.includes(match.history, Ending.NONE)


def _send(chain: Connection, call: Call, report: Report) -> Match:
    sender = chain.sender("player")
    receipt = sender.send(call)
    match_id = chain.arena.created_id(receipt)
    sender.forget(call)
    match = caught_up(lambda: chain.arena.match(match_id))
    report(f"It is match {match.id} on the ledger: {match.ending.words} ({receipt.gas:,} gas).")
    return match
