"""Retiring a bot, once its signed matches are on the ledger.

A retirement gives the player every match that has no ending on the ledger yet, so the wins go there first.
"""

import time
from collections.abc import Sequence
from contextlib import suppress

from plyproof._util.reporting import Confirm, Report, agree, counted, silent
from plyproof._util.units import format_time
from plyproof.bot.books import Books
from plyproof.bot.governor import Governor
from plyproof.bot.lifecycle import AlreadyRunning, live_bot, own_bots, present
from plyproof.bot.recorder import BOT_STOPPED, Recorder
from plyproof.bot.signed_store import SignedStore, Stored
from plyproof.bot.status import read_books
from plyproof.chain import Connection
from plyproof.chain.contracts.records import Bot, Ending
from plyproof.chain.rpc import transport
from plyproof.chain.tx.outbox import Outbox
from plyproof.errors import Declined, InconclusiveError, OverBudget


def retire(
    chain: Connection, bot_id: int | None, *, confirm: Confirm = agree, report: Report = silent
) -> Bot:
    """Stop a bot for good. Its open matches go to their players, and its finished ones are recorded first."""
    bot, store = live_bot(chain, bot_id), SignedStore(chain)
    signed = store.of_bot(bot.id, chain.node.head().timestamp)
    in_play = sum(stored.state == "playing" and bool(stored.document["moves"]) for stored in signed)
    unfinished = in_play + sum(match.ending is Ending.NONE for match in chain.arena.matches(bot.id))
    owed = [stored for stored in signed if _is_owed(stored)]
    first = f"Record {counted(len(owed), 'signed match')} within the budget, and retire" if owed else "Retire"
    if not confirm(
        f"{first} bot {bot.id} for good, giving {counted(unfinished, 'open match')} to the players?"
    ):
        raise Declined

    if signed and (left := _record(chain, bot, owed, report)):
        raise InconclusiveError(
            f"Bot {bot.id} is not retired, as the budget or the balance has no room to record "
            f"{counted(len(left), 'signed match')} that it has not lost. Raise either, or pause the bot "
            f"and retire it after {format_time(max(stored.expires for stored in left))}."
        )
    chain.sender("operator").send(chain.arena.retire(bot))
    bot = chain.arena.bot(bot.id)
    if bot.bonded and not bot.live:
        report(
            f"Keep `plyproof bot run` online until {format_time(bot.retired_at + bot.terms.window)}. "
            f"Then `plyproof withdraw` returns the bond."
        )
    return bot


def _is_owed(stored: Stored) -> bool:
    """Whether a match is not on the ledger, and its record was promised or a retirement could overturn it."""
    if stored.is_on_ledger:
        return False
    return bool(stored.promised_gas) or _is_at_stake(stored)


def _is_at_stake(stored: Stored) -> bool:
    transcript = stored.transcript
    return bool(transcript.ply) and transcript.ending.result in ("bot", "draw")


def _record(chain: Connection, bot: Bot, owed: Sequence[Stored], report: Report) -> list[Stored]:
    """Wait until the matches are recorded, by the daemon if one runs. Returns the results that cannot be."""
    books = Books(chain)
    store, governor, outbox = books.store, Governor(chain, books), Outbox(books.sender, report)
    recorder, hashes = Recorder(chain, books, governor, outbox, report), [each.opening_hash for each in owed]
    store.abandon(bot.id, 0, 0, BOT_STOPPED)
    at_stake = [stored for stored in owed if _is_at_stake(stored)]
    give_up = time.monotonic() + chain.policy.timeout
    while True:
        for stored in _unrecorded(store, [each.opening_hash for each in at_stake]):
            recorder.require(stored, governor.record_gas(bot).likely)
        if not any(stored.state in ("due", "sent") for stored in _unrecorded(store, hashes)):
            break
        if time.monotonic() > give_up:
            raise InconclusiveError("The records are still pending, so nothing is retired. Run this again.")
        with suppress(AlreadyRunning, OverBudget), present(chain, 0):
            outbox.poll()
            head, bots = chain.node.head(), own_bots(chain)
            ledger = [(each, m) for each in bots for m in chain.arena.matches(each.id, block=head.number)]
            read_books(chain, books, head, bots, ledger)
            governor.update(head.timestamp)
            recorder.follow(head, ledger)
            recorder.record_due(gather=False)
        transport.pause(chain.policy.poll)
    now = chain.node.head().timestamp
    left = _unrecorded(store, [stored.opening_hash for stored in at_stake])
    return [stored for stored in left if stored.state == "deferred" and stored.expires >= now]


def _unrecorded(store: SignedStore, hashes: Sequence[bytes]) -> list[Stored]:
    return [stored for stored in map(store.find, hashes) if stored and not stored.is_on_ledger]
