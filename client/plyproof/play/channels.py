"""Carries a match's actions: as transactions, or as signed moves exchanged with the bot's host."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from plyproof._util.redaction import one_line
from plyproof._util.reporting import Report, silent
from plyproof.chain import Connection
from plyproof.chain.accounts import Role
from plyproof.chain.arena.replays import ReplayReader
from plyproof.chain.contracts.records import MINUTE, Bot, Ending, Match
from plyproof.chain.matches import Action, ClaimRepetition, MatchState, Move, Open, Resign, call_for
from plyproof.chain.rpc import transport
from plyproof.chain.rpc.node import Call, Receipt
from plyproof.chain.tx.account import Account
from plyproof.chain.tx.journal import Entry
from plyproof.errors import InconclusiveError, InputError, Reverted
from plyproof.games import read_move
from plyproof.signed.files import opening_json, parse_transcript, transcript_fields
from plyproof.signed.player_store import PlayerStore, Superseded
from plyproof.signed.protocol import (
    ActionRequest,
    Expiring,
    HostedMatch,
    NoAnswer,
    OpenRequest,
    Opponent,
    Unreachable,
)
from plyproof.signed.recording import chain_time
from plyproof.signed.transcript import Transcript

PATIENCE = 30
"""Seconds for which a host may be unreachable, as it is during a restart, before it counts as silent."""
TIME_TO_CONTINUE = 15 * MINUTE
"""How long before an opening expires the player is offered to continue on chain."""
_HEAD_SECONDS = 10
"""Between reads of the chain's time, while the bot answers at once. It only tells when an opening expires."""
_CONTINUING = "The match is being continued on chain, so no more moves are signed in it."


class Channel(ABC):
    """The way in which the actions of one match travel."""

    state: MatchState
    """The match as it was last read."""
    opening_sent = False
    """Whether the match's opening may have gone out. It can take effect after an interruption."""

    @abstractmethod
    def refresh(self, match_id: int | None = None) -> None:
        """Reads the state again. `match_id` names a match that has just been opened."""

    @abstractmethod
    def call(self, action: Action) -> Call:
        """Returns the action as a transaction, for any wallet to sign."""

    @abstractmethod
    def submit(self, role: Role, action: Action, report: Report = silent) -> Receipt | None:
        """Takes an action and waits until it stands. There is a receipt if it was a transaction."""

    @abstractmethod
    def wait(self) -> None:
        """Gives a bot that runs elsewhere a moment to answer."""


class OnChainChannel(Channel):
    """Sends each action as a transaction."""

    def __init__(self, chain: Connection, bot: Bot, match: Match | None, bot_first: bool) -> None:
        """Raises UnknownCode for rules that are not known."""
        self._chain, self._replays = chain, ReplayReader(chain.arena)
        self._head_hash, self._head_seen_at = "", 0.0
        self.state = MatchState.unopened(chain.game_of(bot), bot, bot_first)
        if match:
            self._take(match)

    def refresh(self, match_id: int | None = None) -> None:
        arena, before = self._chain.arena, self.state
        self.state = replace(before, bot=arena.bot(before.bot.id))
        if wanted := match_id or (before.match and before.match.id):
            match = transport.caught_up(lambda: arena.match(wanted))
            if match.bot_id != before.bot.id or (before.match and match.player != before.match.player):
                raise InconclusiveError(
                    f"A reorg has given the number {wanted} to another match. List your matches."
                )
            self._take(match)

    def call(self, action: Action) -> Call:
        return call_for(self._chain.arena, self.state, action)

    def submit(self, role: Role, action: Action, report: Report = silent) -> Receipt:
        call, before, sender = self.call(action), self.state.match, self._chain.sender(role)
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

    def _take(self, match: Match) -> None:
        self.state = MatchState.on_ledger(self.state.game, self.state.bot, match, self._replays, self._now)

    def _now(self) -> int:
        # Time passes between blocks too, and a development node may mine none until it is sent something.
        head = self._chain.node.head()
        if self._chain.traits.mines_on_demand or head.hash != self._head_hash:
            self._head_hash, self._head_seen_at = head.hash, time.monotonic()
        return head.timestamp + int(time.monotonic() - self._head_seen_at)

    def _await_change(self, before: Match | None) -> None:
        """A lagging node may not show a mined transaction's effect yet."""
        give_up = time.monotonic() + self._chain.policy.lag
        while self.state.match == before and time.monotonic() < give_up:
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
            if arena.opponent_in(entry.call) == self.state.bot.id and not sender.receipt(entry):
                return entry
        return None


class SignedChannel(Channel):
    """Signs each action. It takes nothing from the host but the next ply and a signature, and checks both."""

    def __init__(
        self,
        chain: Connection,
        transcript: Transcript,
        key: Account,
        opponent: Opponent,
        save: Callable[[Transcript], None],
    ) -> None:
        """`save` writes each transcript's file before anything in it is sent."""
        self.state = transcript.state
        self._chain, self._key, self._opponent, self._save = chain, key, opponent, save
        self._store = PlayerStore()
        self.transcript = transcript
        self.hosted: HostedMatch | None = None
        """The host's last answer."""
        self._asked_at = self._heard_at = self._bot_read_at = self._head_read_at = time.monotonic()
        self._head = chain.node.last_head or chain.node.head()
        self._warned_at_ply: int | None = None

    def refresh(self, match_id: int | None = None) -> None:
        """The claims of a bot that has retired or been slashed bind nobody, so its state is followed."""
        if time.monotonic() - self._bot_read_at >= self._chain.policy.poll:
            self._bot_read_at = time.monotonic()
            with suppress(InconclusiveError):
                self.state = replace(self.state, bot=self._chain.arena.bot(self.state.bot.id))
                if self.state.bot_to_move or self._bot_read_at - self._head_read_at >= _HEAD_SECONDS:
                    self._head, self._head_read_at = self._chain.node.head(), self._bot_read_at

    def seconds_to_expiry(self) -> int:
        """By the chain's clock, and below zero once the opening has expired. No node is asked."""
        return self.transcript.opening.expires - chain_time(self._chain, self._head)

    @property
    def expiring(self) -> bool:
        return 0 <= self.seconds_to_expiry() <= TIME_TO_CONTINUE

    def catch_up(self, *, continued: bool = False) -> None:
        """Take up whatever other runs on this machine have signed, and save the transcript."""
        if continued:
            self.transcript = replace(self.transcript, continuing=True)
        while True:
            with suppress(Superseded):
                return self._keep(self._store.latest(self.transcript))

    def ask_host(self) -> None:
        """Take up whatever the host holds of the player's signing, as it does of play on another machine."""
        with suppress(NoAnswer):
            self._exchange()

    def call(self, action: Action) -> Call:
        raise InputError("The actions of this match are not transactions.")

    def submit(self, role: Role, action: Action, report: Report = silent) -> None:
        if self.transcript.continuing:
            raise InputError(_CONTINUING)
        if not self.transcript.bot_signature:
            self._exchange()
        before = self.transcript
        match action:
            case Open():
                return
            case Move(move):
                after = before.after(before.game.unpack_move(before.replay.position, move))
            case Resign():
                after = before.declaring(Ending.PLAYER_RESIGNED)
            case ClaimRepetition():
                after = before.declaring(Ending.REPETITION)
            case _:
                raise InputError("A signed match has no clock and no fee. Continue it on chain for those.")
        self._adopt(after.signed_by("player", self._key))
        self._asked_at = self._heard_at = time.monotonic()
        if after.ending:
            self.deliver()

    def wait(self) -> None:
        """Raises NoAnswer once the bot counts as silent, and Expiring once for each move that it delays."""
        if self.transcript.continuing:
            raise NoAnswer(_CONTINUING)
        try:
            self._exchange()
            self._heard_at = time.monotonic()
        except Unreachable:
            if time.monotonic() - self._heard_at > PATIENCE:
                raise
        else:
            if self.transcript.to_move != "bot" or self.transcript.ending:
                return
            if self.hosted and self.hosted.state != "thinking":
                raise NoAnswer(
                    f"The bot's host has closed the match. {one_line(self.hosted.note or '')}".strip()
                )
            if time.monotonic() - self._asked_at > self.state.bot.terms.move_clock:
                raise NoAnswer("The bot has thought for longer than its move clock allows.")
        if self.expiring and self._warned_at_ply != self.transcript.ply:
            self._warned_at_ply = self.transcript.ply
            raise Expiring("The bot has not answered yet, and the opening will soon expire.")
        transport.pause(1)

    def deliver(self) -> None:
        """Tell the host of the player's last action, which ended the match.

        The transcript is proof without.
        """
        give_up = time.monotonic() + PATIENCE
        self.hosted = None
        while self.hosted is None:
            try:
                self._exchange()
            except NoAnswer as error:
                if not isinstance(error, Unreachable) or time.monotonic() >= give_up:
                    return
                transport.pause(1)

    def _exchange(self) -> None:
        """Send the player's latest message, which is safe to repeat, and take what the bot has added."""
        mine = self.transcript
        if request := _last_action(mine):
            hosted = self._opponent.act(mine.opening_hash, request)
        else:
            signed = {"bot": mine.bot.id, "signature": "0x" + mine.player_signature.hex()}
            hosted = self._opponent.open(OpenRequest.model_validate(opening_json(mine.opening) | signed))
        try:
            answered = _with_answer(mine, hosted)
        except InputError as error:
            raise NoAnswer(f"The bot's answer is not valid. {error}") from None
        self.hosted = hosted
        if answered is not mine:
            with suppress(Superseded):
                self._adopt(answered, is_answer=answered.player_signature == mine.player_signature)

    def _adopt(self, transcript: Transcript, *, is_answer: bool = False) -> None:
        """If another run has gone further, take up its line instead, and raise Superseded."""
        try:
            self._keep(transcript, is_answer=is_answer)
        except Superseded:
            self.catch_up()
            raise

    def _keep(self, transcript: Transcript, *, is_answer: bool = False) -> None:
        # Before the first ply there is nothing to fork, and nothing to prove.
        if transcript.ply:
            # Only the player's own signature can make a fork, so only that waits for the store's disk.
            self._store.keep(transcript, self._save, durable=not is_answer)
        self.transcript, self.state = transcript, replace(transcript.state, bot=self.state.bot)


def _last_action(transcript: Transcript) -> ActionRequest | None:
    """What the player signed last, unless that is the opening."""
    ply, move = transcript.ply, ""
    action: Literal["move", "resign", "repetition"]
    if transcript.declared is Ending.PLAYER_RESIGNED:
        action = "resign"
    elif transcript.declared is Ending.REPETITION and transcript.to_move == "player":
        action = "repetition"
    elif own := [
        each for each in transcript.replay.plies[-2:] if not transcript.match.is_bot_ply(each.number)
    ]:
        action, ply, move = "move", own[0].number - 1, transcript.game.format_move(own[0].move)
    else:
        return None
    signature = "0x" + transcript.player_signature.hex()
    return ActionRequest.model_validate({"ply": ply, "action": action, "move": move, "signature": signature})


def _with_answer(mine: Transcript, hosted: HostedMatch) -> Transcript:
    """The bot's signature is checked against the line that the player built, so it vouches for that line."""
    theirs, answered = transcript_fields(hosted.transcript), mine
    if mine.ending:
        return mine
    if len(theirs.moves) >= mine.ply and theirs.signatures.player != mine.player_signature:
        # The host cannot forge the player's signature, so a longer line is the player's own.
        later = parse_transcript(hosted.transcript)
        if later.includes(mine.history, mine.declared):
            return replace(later, bot=mine.bot, continuing=mine.continuing)
    if mine.to_move == "bot" and len(theirs.moves) > mine.ply:
        claim = theirs.moves[mine.ply]
        answered = mine.after(read_move(mine.game, mine.replay.position, claim.move), claim.score)
    elif theirs.declared == "bot_resigned" or (theirs.declared == "repetition" and mine.to_move == "bot"):
        answered = mine.declaring(Ending.from_label(theirs.declared))
    elif mine.bot_signature:
        return mine
    return answered.with_signature("bot", theirs.signatures.bot)
