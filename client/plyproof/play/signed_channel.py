"""A match in which the player exchanges signed moves with the bot's host, and no action is a transaction."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from plyproof._util.redaction import one_line
from plyproof._util.reporting import Report, silent
from plyproof.chain import Connection
from plyproof.chain.accounts import Role
from plyproof.chain.arena.history import Replay
from plyproof.chain.contracts.records import MINUTE, Ending
from plyproof.chain.matches.channel import Action, Channel, ClaimRepetition, Move, Open, Resign
from plyproof.chain.rpc import transport
from plyproof.chain.tx.account import Account
from plyproof.errors import InconclusiveError, InputError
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
_CONTINUING = "The match is being continued on chain, so no more moves are signed in it."


class Signed(Channel):
    """The player's end. It takes nothing from the host but the next ply and a signature, and checks both."""

    def __init__(
        self,
        chain: Connection,
        transcript: Transcript,
        key: Account,
        opponent: Opponent,
        save: Callable[[Transcript], None],
    ) -> None:
        """`save` writes each transcript's file before anything in it is sent."""
        super().__init__(transcript.game, transcript.bot, transcript.match, transcript.opening.bot_first)
        self._chain, self._key, self._opponent, self._save = chain, key, opponent, save
        self._store = PlayerStore()
        self.transcript = transcript
        self.hosted: HostedMatch | None = None
        """The host's last answer."""
        self._asked_at = self._heard_at = self._bot_read_at = time.monotonic()
        self._head = chain.node.last_head or chain.node.head()
        self._warned_at_ply: int | None = None

    def refresh(self, match_id: int | None = None) -> None:
        """The claims of a bot that has retired or been slashed bind nobody, so its state is followed."""
        if time.monotonic() - self._bot_read_at >= self._chain.policy.poll:
            self._bot_read_at = time.monotonic()
            with suppress(InconclusiveError):
                self.bot = self._chain.arena.bot(self.bot.id)
                self._head = self._chain.node.head()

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

    def replay(self) -> Replay:
        return self.transcript.replay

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
                after = before.after(self.game.unpack_move(self.position, move))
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
            if time.monotonic() - self._asked_at > self.bot.terms.move_clock:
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
                self._adopt(answered)

    def _adopt(self, transcript: Transcript) -> None:
        """If another run has gone further, take up its line instead, and raise Superseded."""
        try:
            self._keep(transcript)
        except Superseded:
            self.catch_up()
            raise

    def _keep(self, transcript: Transcript) -> None:
        # Before the first ply there is nothing to fork, and nothing to prove.
        if transcript.ply:
            self._store.keep(transcript, self._save)
        self.transcript, self.match = transcript, transcript.match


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
