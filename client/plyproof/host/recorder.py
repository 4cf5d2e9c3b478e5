"""Putting a host's finished and abandoned matches on the ledger, in batches."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from eth_hash.auto import keccak

from plyproof.arena.replays import ReplayReader
from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Match
from plyproof.errors import InconclusiveError, OutOfGas, Reverted
from plyproof.host.answers import Host
from plyproof.reporting import Report, counted
from plyproof.rpc.node import Call
from plyproof.signed.protocol import LIFETIME
from plyproof.signed.recording import batch_call, record_call
from plyproof.signed.store import Stored
from plyproof.tx.outbox import Outbox, PreparedTransaction

GATHER_SECONDS = 20
"""How long a finished match waits for others to share its transaction."""
BATCH_SIZE = 20
BATCH_GAS = 8_000_000
"""Half of what a transaction may use, which leaves room for the margin and for one record that goes wrong."""
_TRIES = 3


class _Item(NamedTuple):
    stored: Stored
    call: Call
    gas: int


class Recorder:
    def __init__(self, chain: Connection, host: Host, outbox: Outbox, report: Report) -> None:
        self._chain, self._host, self._store = chain, host, host.store
        self._outbox, self._report = outbox, report
        self._seen: dict[int, tuple[Match, Bot]] = {}
        """By id, the ledger's records that have yet to be matched with the store."""
        self._noted: set[tuple[int, bytes]] = set()
        self._gathering = False

    @property
    def can_wait(self) -> bool:
        """Whether a match that has just finished only joins others that wait for their batch to fill."""
        return self._gathering and self._store.count("due") < BATCH_SIZE

    @property
    def busy(self) -> bool:
        return bool(self._seen or self._store.count("due", "sent"))

    def notice(self, match: Match, bot: Bot, now: int) -> None:
        """Take note of a match on the ledger, which anyone may have recorded or continued."""
        identity = (match.id, b"" if match.continued else match.history)
        if match.recorded and match.moved_at > now - 2 * LIFETIME and identity not in self._noted:
            self._noted.add(identity)
            self._seen[match.id] = match, bot

    def follow_ledger(self) -> None:
        for match, bot in list(self._seen.values()):
            if match.continued:
                self._yield_to(match, bot)
            elif (stored := self._store.finished_at(match.history)) and self._is_recorded_by(stored, match):
                self._store.update([stored.opening_hash], state="closed", match=match.id)
            del self._seen[match.id]
        batches = defaultdict(list)
        for stored in self._store.in_state("sent"):
            batches[stored.batch or ""].append(stored)
        for key, batch in batches.items():
            self._follow_batch(key, batch)

    def record_due(self, spare_gas: int) -> None:
        """Send one batch, if it is time. Raises InconclusiveError if `spare_gas` does not cover it."""
        due = self._store.in_state("due", BATCH_SIZE)
        gather = 0 if self._chain.traits.mines_on_demand else GATHER_SECONDS
        self._gathering = 0 < len(due) < BATCH_SIZE and time.time() - due[0].changed_at < gather
        if not due or self._gathering:
            return
        items: list[_Item] = []
        for item in filter(None, map(self._prepare, due)):
            if items and sum(other.gas for other in items) + item.gas > min(BATCH_GAS, spare_gas):
                break
            if item.gas > spare_gas:
                raise InconclusiveError("The budget or the balance is spent, so finished matches wait.")
            items.append(item)
        if items:
            self._send(items)

    def _prepare(self, stored: Stored) -> _Item | None:
        """None for a match that is closed instead."""
        transcript = self._host.transcript(stored.opening_hash)
        player_has_moved = transcript.ply > transcript.opening.bot_first
        if stored.promised_gas and player_has_moved and stored.tries < _TRIES:
            claims = transcript.replay.claims(transcript.match)
            answers = [] if transcript.bot.bonded else [self._store.answer_to(ply.previous) for ply in claims]
            call = record_call(self._chain.arena, transcript, [a.hints if a else 0 for a in answers[:1]])
            try:
                return _Item(stored, call, self._chain.node.estimate_at_head(call))
            except (Reverted, OutOfGas) as error:
                self._report(f"The signed match 0x{stored.opening_hash.hex()} cannot be recorded. {error}")
        self._store.update([stored.opening_hash], state="closed", promised_gas=0)
        return None

    def _send(self, items: Sequence[_Item]) -> None:
        hashes = [item.stored.opening_hash for item in items]
        tries = max(item.stored.tries for item in items)
        key = f"record {keccak(b''.join(hashes)).hex()} {tries}"
        if len(items) == 1:
            call = replace(items[0].call, once=key)
        else:
            call = batch_call(
                self._chain.arena, [item.call for item in items], max(item.gas for item in items), key
            )
        # Written first, so that after a kill the batch is looked for and not sent again.
        self._store.update(hashes, state="sent", batch=key)
        prepared = PreparedTransaction(call, f"recorded {counted(len(items), 'match')}")
        self._outbox.submit(prepared, "Signed play", budgeted=True)

    def _follow_batch(self, key: str, batch: Sequence[Stored]) -> None:
        sender = self._outbox.sender
        entry = sender.last_sent(key)
        receipt = sender.receipt(entry) if entry else None
        if receipt is None and sender.under_way(key):
            return
        recorded = self._chain.arena.recorded_in(receipt) if receipt else {}
        for stored in batch:
            if receipt and stored.opening_hash in recorded:
                match_id = stored.match_id or recorded[stored.opening_hash]
                self._store.update([stored.opening_hash], state="closed", match=match_id, tx=receipt.tx)
            else:
                self._store.update([stored.opening_hash], state="due", tries=stored.tries + bool(receipt))

    def _is_recorded_by(self, stored: Stored, match: Match) -> bool:
        """Our own batch is closed by its receipt, which names the transaction too."""
        ending = self._host.transcript(stored.opening_hash).record.ending
        return stored.state != "sent" and (match.ending is ending or match.ending.by_dispute)

    def _yield_to(self, match: Match, bot: Bot) -> None:
        """Take no more moves in a match that goes on on chain, and record any longer line that is held."""
        lines = ReplayReader(self._chain.arena).recorded_lines([match], {bot.id: bot})
        if not lines:
            raise InconclusiveError(f"The node does not have the events of match {match.id}.")
        opening_hash = self._host.domain.opening(lines[0].record.opening)
        stored = self._store.find(opening_hash)
        if stored and stored.state in ("playing", "due"):
            note = f"It has been continued on chain, as match {match.id}."
            self._store.update([opening_hash], state="due", match=match.id, note=note)
            held = self._host.transcript(opening_hash)
            # Its record is the proof of a fork, so it is sent even if none was promised.
            longer = held.ply > lines[0].record.plies or bool(held.declared)
            self._store.update([opening_hash], promised_gas=(stored.promised_gas or 1) if longer else 0)
