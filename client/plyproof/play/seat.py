"""A player's view of one match, and the transactions open to them. Any wallet can sign these."""

import time
from dataclasses import dataclass
from typing import Any

from plyproof.analysis import score_in_words
from plyproof.audit import Judge
from plyproof.audit.judging import Judgement
from plyproof.chain import Connection
from plyproof.chain.history import Transcript
from plyproof.chain.node import Call
from plyproof.chain.records import Bot, Ending, Match
from plyproof.chain.transcripts import Transcripts
from plyproof.chain.transport import caught_up
from plyproof.chain.units import format_time
from plyproof.errors import InputError, Trouble
from plyproof.games import read_move


@dataclass(frozen=True)
class Reply:
    """One of the bot's moves."""

    ply: int
    move: str
    spoken: str
    """The move as people say it, such as SAN."""
    score: int
    """The score that the bot claims."""
    words: str
    """That score from the bot's side: "draw", "wins in 3", "+2 at depth 3"."""
    verdict: Judgement
    """The contract's for an enforced bot, and the local search's for a bonded one."""
    better: str | None
    tx: str
    gas: int | None


class Seat:
    def __init__(
        self,
        chain: Connection,
        bot: Bot,
        match: Match | None = None,
        *,
        bot_first: bool = False,
        judge: Judge | None = None,
    ) -> None:
        """With no `match`, it is yet to be opened. Raises UnknownCode for rules that are not known."""
        self.chain, self.bot, self.match = chain, bot, match
        self.game = chain.game_of(bot)
        self.bot_first = match.bot_first if match else bot_first
        self.judge = judge or Judge()
        self._transcripts = Transcripts(chain.arena)
        self._head_seen = ("", 0.0)

    @property
    def position(self) -> Any:
        return self.game.unpack_position(self.match.position) if self.match else self.game.start

    @property
    def ending(self) -> Ending:
        return self.match.standing(self.bot) if self.match else Ending.NONE

    @property
    def over(self) -> bool:
        return self.ending is not Ending.NONE

    @property
    def bot_to_move(self) -> bool:
        return not self.over and (self.match.bot_to_move if self.match else self.bot_first)

    def refresh(self, match_id: int | None = None) -> None:
        """Read the bot and the match again. `match_id` names a match that has just been opened."""
        wanted = match_id or (self.match and self.match.id)
        self.bot = self.chain.arena.bot(self.bot.id)
        if wanted:
            match = caught_up(lambda: self.chain.arena.match(wanted))
            if match.bot_id != self.bot.id or (self.match and match.player != self.match.player):
                raise Trouble(f"A reorg has given the number {wanted} to another match. List your matches.")
            self.match, self.bot_first = match, match.bot_first

    def transcript(self) -> Transcript:
        if self.match is None:
            return Transcript(self.game, [], self.game.start)
        return self._transcripts.of_match(self.game, self.bot, self.match)

    def seconds_left(self) -> int | None:
        """On the clock of the side to move, below zero once it has run out."""
        if self.match is None or self.over:
            return None
        # Time passes between blocks too, and a development node may mine none until it is sent something.
        head = self.chain.node.head()
        if self.chain.embedded or head.hash != self._head_seen[0]:
            self._head_seen = (head.hash, time.monotonic())
        return self.match.deadline(self.bot) - head.timestamp - int(time.monotonic() - self._head_seen[1])

    def hint(self) -> tuple[str, str]:
        """The best move at the bot's depth, as people say it, and its score in words."""
        self._require_turn()
        terms, position = self.bot.terms, self.position
        best = self.judge.engine(self.game).deepen(position, terms.depth, terms.extension, self.judge.seconds)
        words = score_in_words(self.game, position, best.score, best.depth)
        return self.game.describe_move(position, best.move), words

    def reply(self, number: int) -> Reply:
        """The bot's move at a ply. A bonded claim is checked with the local search."""
        game, terms, ply = self.game, self.bot.terms, self.transcript().plies[number - 1]
        verdict: Judgement = "optimal"
        better = None
        if self.bot.bonded:
            finding = self.judge.finding(game, terms, ply)
            verdict = finding.judge(ply.step.score) if finding else "unverified"
            if finding and finding.better is not None:
                better = game.describe_move(ply.position, finding.better)
        receipt = self.chain.node.receipt(ply.step.tx)
        return Reply(
            number,
            game.format_move(ply.move),
            game.describe_move(ply.position, ply.move),
            ply.step.score,
            score_in_words(game, ply.position, ply.step.score, terms.depth),
            verdict,
            better,
            ply.step.tx,
            receipt.gas if receipt else None,
        )

    def open_call(self) -> Call:
        return self.chain.arena.open(self.bot, self.bot_first)

    def move_call(self, text: str) -> Call:
        """The player's move. The first one opens the match too."""
        self._require_turn()
        move = self.game.pack_move(read_move(self.game, self.position, text))
        arena = self.chain.arena
        return arena.play(self.match, move) if self.match else arena.open_and_play(self.bot, move)

    def resign_call(self) -> Call:
        return self.chain.arena.resign(self._unfinished())

    def time_call(self) -> Call:
        match = self._unfinished()
        if not match.bot_to_move:
            raise InputError("It is your move, so it is your clock that runs.")
        if (self.seconds_left() or 0) >= 0:
            raise InputError(f"The bot has until {format_time(match.deadline(self.bot))}.")
        return self.chain.arena.claim_time(match)

    def repetition_call(self) -> Call:
        if not self.game.repetition_key(self.position):
            raise InputError(f"{self.game.title} has no draw by repetition.")
        match = self._unfinished()
        proofs = self.transcript().repetition()
        if proofs is None:
            raise InputError("This position has not stood three times.")
        return self.chain.arena.claim_repetition(match, *proofs)

    def refund_call(self) -> Call:
        """Credit the player with an entry fee that a stopped bot never earned."""
        match = self.match
        unrecorded = match and match.ending is Ending.NONE and not self.bot.live
        if not (match and unrecorded and self.bot.terms.fee and not match.bot_has_moved):
            raise InputError("There is no entry fee to reclaim in this match.")
        return self.chain.arena.award(match)

    def _unfinished(self) -> Match:
        if self.match is None:
            raise InputError("The match has not begun.")
        if self.over:
            raise InputError(f"Match {self.match.id} is over: {self.ending.words}.")
        return self.match

    def _require_turn(self) -> None:
        if self.match:
            self._unfinished()
        if self.bot_to_move:
            raise InputError("It is the bot's move.")
