"""A seat with a key, and perhaps with the bot running in the same process."""

import time
from collections.abc import Callable

from plyproof.audit import Judge
from plyproof.bot.claims import MOVED_ON, Claimant
from plyproof.chain import Connection, transport
from plyproof.chain.journal import Entry
from plyproof.chain.node import Call, Receipt
from plyproof.chain.records import Bot, Dispute, Match
from plyproof.chain.reverts import Reverted
from plyproof.dispute import challenge
from plyproof.errors import InputError
from plyproof.play.seat import Reply, Seat
from plyproof.reporting import Confirm, Report, agree, silent


class Session(Seat):
    def __init__(
        self,
        chain: Connection,
        bot: Bot,
        match: Match | None = None,
        *,
        bot_first: bool = False,
        judge: Judge | None = None,
        local_bot: Claimant | None = None,
        report: Report = silent,
    ) -> None:
        super().__init__(chain, bot, match, bot_first=bot_first, judge=judge)
        self.local_bot, self.report = local_bot, report
        self.opening_sent = False
        """Whether the match's opening may have gone out. It can be mined after an interruption."""

    def play(self, move: str) -> Reply | None:
        """Make a move and return the bot's reply, or None if the match ends first."""
        self.move(move)
        return self.await_bot()

    def move(self, text: str) -> Receipt:
        call = self.move_call(text)
        earlier = self.chain.sender("player").under_way(call.once) if call.once else None
        if earlier and earlier.call.data != call.data and not self.chain.embedded:
            self.report("Another move of yours was sent earlier and is on its way. It stands instead.")
        return self._send(call)

    def open(self) -> Match:
        """Open the match now. Otherwise that waits for the first move, which saves a transaction."""
        if self.match is None:
            self._send(self.open_call())
        assert self.match
        return self.match

    def await_bot(self, waiting: Callable[[int], None] | None = None) -> Reply | None:
        """The bot's move, if one is due. A bot that misses its clock loses on time.

        `waiting` is told the seconds left on the clock of a bot that runs elsewhere.
        """
        if not self.bot_to_move:
            return None
        due = self.open().ply + 1
        while self.bot_to_move:
            if self.local_bot:
                self._run_local_bot(self.local_bot)
            else:
                self._wait_a_moment(waiting)
            self.refresh()
        return self.reply(due) if self.open().ply >= due else None

    def resign(self) -> Receipt:
        self.open()
        return self._send(self.resign_call())

    def claim_time(self) -> Receipt:
        return self._send(self.time_call())

    def claim_repetition(self) -> Receipt:
        return self._send(self.repetition_call())

    def challenge(self, ply: int, *, force: bool = False, confirm: Confirm = agree) -> Dispute:
        """Dispute one of the bot's claims, and play the dispute to its end."""
        if self.match is None:
            raise InputError("The bot has made no claim yet.")
        try:
            defend = self.local_bot is not None
            return challenge(
                self.chain,
                self.match.id,
                ply,
                force=force,
                defend=defend,
                judge=self.judge,
                confirm=confirm,
                report=self.report,
            )
        finally:
            self.refresh()

    def _send(self, call: Call) -> Receipt:
        before, sender = self.match, self.chain.sender("player")
        earlier = None if before else self._earlier_opening(call)
        self.opening_sent = True
        try:
            receipt = sender.wait(earlier) if earlier else None
            if not (receipt and receipt.succeeded):
                receipt = sender.send(call)
        except (Reverted, InputError):
            self.opening_sent = bool(before)
            self.refresh()
            raise
        self.refresh(None if before else self.chain.arena.created_id(receipt))
        # A lagging node may not show the change yet.
        give_up = time.monotonic() + self.chain.policy.lag
        while self.match == before and time.monotonic() < give_up:
            transport.pause(self.chain.policy.poll)
            self.refresh()
        return receipt

    def _earlier_opening(self, call: Call) -> Entry | None:
        """An interrupted run's opening against this bot, still pending. Another would pay a second fee."""
        # Both ways to open a match start with the bot's id and the hash of its terms.
        bot, sender = slice(4, 68), self.chain.sender("player")
        for entry in () if self.chain.embedded else sender.pending():
            # A lagging node can show a used nonce as pending, and then the receipt decides.
            if (entry.call.to, entry.call.data[bot]) == (call.to, call.data[bot]) and not sender.receipt(
                entry
            ):
                self.report("An opening that you sent earlier is on its way. It stands instead.")
                return entry
        return None

    def _run_local_bot(self, claimant: Claimant) -> None:
        def refused(words: str) -> None:
            self.report(f"The bot tried {words}, and the contract refused it as not optimal.")

        send = self.chain.sender("operator").send
        if refusal := claimant.move(self.bot, self.open(), lambda errand: send(errand.call), refused):
            raise refusal

    def _wait_a_moment(self, waiting: Callable[[int], None] | None) -> None:
        left = self.seconds_left() or 0
        if waiting:
            waiting(max(left, 0))
        if left < 0:
            try:
                self._send(self.chain.arena.claim_time(self.open()))
                return
            except Reverted as revert:
                if revert.name not in MOVED_ON:
                    raise
        # After a reorg, the player's own last move may need sending again.
        self.chain.sender("player").tend()
        transport.pause(self.chain.policy.poll)
