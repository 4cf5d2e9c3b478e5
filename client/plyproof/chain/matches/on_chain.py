"""A match in which every action is a transaction."""

import time

from plyproof._util.reporting import Report, silent
from plyproof.chain.accounts import Role
from plyproof.chain.arena.history import Replay
from plyproof.chain.arena.replays import ReplayReader
from plyproof.chain.connection import Connection
from plyproof.chain.contracts.records import Bot, Ending, Match
from plyproof.chain.matches.channel import (
    Action,
    Channel,
    Claim,
    ClaimRepetition,
    ClaimTime,
    Move,
    Open,
    Refund,
    Resign,
)
from plyproof.chain.rpc import transport
from plyproof.chain.rpc.node import Call, Receipt
from plyproof.chain.tx.journal import Entry
from plyproof.errors import InconclusiveError, InputError, Reverted


class OnChain(Channel):
    def __init__(
        self,
        chain: Connection,
        bot: Bot,
        match: Match | None = None,
        *,
        bot_first: bool = False,
        replays: ReplayReader | None = None,
    ) -> None:
        """Raises UnknownCode for rules that are not known. Channels may share the moves in `replays`."""
        super().__init__(chain.game_of(bot), bot, match, bot_first)
        self._chain = chain
        self._replays = replays or ReplayReader(chain.arena)
        self._head_hash, self._head_seen_at = "", 0.0

    def refresh(self, match_id: int | None = None) -> None:
        arena, wanted = self._chain.arena, match_id or (self.match and self.match.id)
        self.bot = arena.bot(self.bot.id)
        if wanted:
            match = transport.caught_up(lambda: arena.match(wanted))
            if match.bot_id != self.bot.id or (self.match and match.player != self.match.player):
                raise InconclusiveError(
                    f"A reorg has given the number {wanted} to another match. List your matches."
                )
            self.match, self.bot_first = match, match.bot_first

    def replay(self) -> Replay:
        if self.match is None:
            return Replay(self.game, [], self.game.start)
        return self._replays.of_match(self.game, self.bot, self.match)

    def seconds_left(self) -> int | None:
        if self.match is None or self.ending is not Ending.NONE:
            return None
        # Time passes between blocks too, and a development node may mine none until it is sent something.
        head = self._chain.node.head()
        if self._chain.traits.mines_on_demand or head.hash != self._head_hash:
            self._head_hash, self._head_seen_at = head.hash, time.monotonic()
        return self.match.deadline(self.bot) - head.timestamp - int(time.monotonic() - self._head_seen_at)

    def call(self, action: Action) -> Call:
        """The action as a transaction, for any wallet to sign."""
        arena, current = self._chain.arena, self.match
        match action, current:
            case Open(), _:
                return arena.open(self.bot, self.bot_first)
            case Move(move), None:
                return arena.open_and_play(self.bot, move)
            case Move(move), Match():
                return arena.play(current, move)
            case Claim(move, score, hints), Match():
                return arena.claim(current, move, score, hints)
            case Resign(), Match():
                return arena.resign(current)
            case ClaimTime(), Match():
                return arena.claim_time(current)
            case Refund(), Match():
                return arena.award(current)
            case ClaimRepetition(), Match():
                return arena.claim_repetition(current, *self.replay().proved_repetition())
        raise InputError("The match has not begun.")

    def submit(self, role: Role, action: Action, report: Report = silent) -> Receipt:
        call, before, sender = self.call(action), self.match, self._chain.sender(role)
        if isinstance(action, Move) and self._another_is_under_way(call):
            report("Another move of yours was sent earlier and is on its way. It stands instead.")
        earlier = None if before else self._earlier_opening()
        if earlier:
            report("An opening that you sent earlier is on its way. It stands instead.")
        self.opening_sent = True
        try:
            receipt = sender.wait(earlier) if earlier else None
            if not (receipt and receipt.succeeded):
                receipt = sender.send(call)
        except (Reverted, InputError):
            self.opening_sent = bool(before)
            self.refresh()
            raise
        self.refresh(None if before else self._chain.arena.created_id(receipt))
        self._await_change(before)
        return receipt

    def wait(self) -> None:
        # After a reorg, the player's own last move may need sending again.
        self._chain.sender("player").poll()
        transport.pause(self._chain.policy.poll)

    def _await_change(self, before: Match | None) -> None:
        """A lagging node may not show a mined transaction's effect yet."""
        give_up = time.monotonic() + self._chain.policy.lag
        while self.match == before and time.monotonic() < give_up:
            transport.pause(self._chain.policy.poll)
            self.refresh()

    def _another_is_under_way(self, call: Call) -> bool:
        if call.idempotency_key is None or self._chain.traits.mines_on_demand:
            return False
        earlier = self._chain.sender("player").under_way(call.idempotency_key)
        return earlier is not None and earlier.call.data != call.data

    def _earlier_opening(self) -> Entry | None:
        """An interrupted run's opening against this bot, still pending. Another would pay a second fee."""
        sender, arena = self._chain.sender("player"), self._chain.arena
        for entry in sender.in_pool():
            # A lagging node can show a used nonce as pending, and then the receipt decides.
            if arena.opponent_in(entry.call) == self.bot.id and not sender.receipt(entry):
                return entry
        return None
