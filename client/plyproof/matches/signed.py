"""A match in which the player exchanges signed moves with the bot's host, and no action is a transaction."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from plyproof.arena.history import Replay
from plyproof.chain import Connection
from plyproof.chain.accounts import Role
from plyproof.contracts.records import Ending
from plyproof.errors import InconclusiveError, InputError
from plyproof.games import read_move
from plyproof.matches.actions import Action, ClaimRepetition, Move, Open, Resign
from plyproof.matches.channel import Channel
from plyproof.reporting import Report, silent
from plyproof.rpc import transport
from plyproof.signed.files import opening_json, transcript_fields
from plyproof.signed.protocol import ActionRequest, HostedMatch, NoAnswer, OpenRequest, Opponent, Unreachable
from plyproof.signed.transcript import Transcript

if TYPE_CHECKING:
    from eth_account.signers.local import LocalAccount

PATIENCE = 30
"""Seconds for which a host may be unreachable, as it is during a restart, before it counts as silent."""


class Signed(Channel):
    """The player's end. It takes nothing from the host but the next ply and a signature, and checks both."""

    def __init__(
        self,
        chain: Connection,
        transcript: Transcript,
        key: "LocalAccount",
        opponent: Opponent,
        keep: Callable[[Transcript], None],
    ) -> None:
        """`keep` stores each transcript before anything in it is sent."""
        super().__init__(transcript.game, transcript.bot, transcript.match, transcript.opening.bot_first)
        self._chain, self._key, self._opponent, self._keep = chain, key, opponent, keep
        self.transcript = transcript
        self.hosted: HostedMatch | None = None
        """The host's last answer."""
        self._asked_at = self._heard_at = self._bot_read_at = time.monotonic()

    def refresh(self, match_id: int | None = None) -> None:
        """The claims of a bot that has retired or been slashed bind nobody, so its state is followed."""
        if time.monotonic() - self._bot_read_at >= self._chain.policy.poll:
            self._bot_read_at = time.monotonic()
            with suppress(InconclusiveError):
                self.bot = self._chain.arena.bot(self.bot.id)

    def replay(self) -> Replay:
        return self.transcript.replay

    def submit(self, role: Role, action: Action, report: Report = silent) -> None:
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
        """Raises NoAnswer once the bot counts as silent."""
        try:
            self._exchange()
            self._heard_at = time.monotonic()
        except Unreachable:
            if time.monotonic() - self._heard_at > PATIENCE:
                raise
            transport.pause(1)
            return
        if self.transcript.to_move == "bot" and not self.transcript.ending:
            if self.hosted and self.hosted.state != "thinking":
                raise NoAnswer(f"The bot's host has closed the match. {self.hosted.note or ''}".strip())
            if time.monotonic() - self._asked_at > self.bot.terms.move_clock:
                raise NoAnswer("The bot has thought for longer than its move clock allows.")

    def deliver(self) -> None:
        """Tell the host of the player's last action, which ended the match.

        The transcript is proof without.
        """
        give_up = time.monotonic() + PATIENCE
        self.hosted = None
        while self.hosted is None and time.monotonic() < give_up:
            try:
                self._exchange()
            except Unreachable:
                transport.pause(1)
            except NoAnswer:
                return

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
            self._adopt(answered)

    def _adopt(self, transcript: Transcript) -> None:
        self._keep(transcript)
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
    if mine.to_move == "bot" and len(theirs.moves) > mine.ply:
        claim = theirs.moves[mine.ply]
        answered = mine.after(read_move(mine.game, mine.replay.position, claim.move), claim.score)
    elif theirs.declared == "bot_resigned" or (theirs.declared == "repetition" and mine.to_move == "bot"):
        answered = mine.declaring(Ending.from_label(theirs.declared))
    elif mine.bot_signature:
        return mine
    return answered.with_signature("bot", theirs.signatures.bot)
