"""Choosing a bot's move."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from plyproof.analysis import score_in_words
from plyproof.audit import Judge
from plyproof.chain import Connection
from plyproof.chain.history import Transcript
from plyproof.chain.outbox import Errand
from plyproof.chain.records import Bot, Match
from plyproof.chain.reverts import Reverted
from plyproof.chain.transcripts import Transcripts
from plyproof.engines import Mover, choose, mover_for
from plyproof.engines.hints import hints_for
from plyproof.errors import InputError, Trouble
from plyproof.games import AnyGame
from plyproof.reporting import Report
from plyproof.search.names import algorithm_name

MOVED_ON = ("StaleHistory", "MatchOver", "WrongStatus", "ClockRunning")
"""The refusals which mean only that a match is no longer as it was read."""


class Claimant:
    def __init__(
        self,
        chain: Connection,
        judge: Judge,
        *,
        seed: int | None = None,
        blunder: float = 0,
        algorithm: str | None = None,
    ) -> None:
        """`blunder` is the chance of trying a wrong move, where there is one."""
        self._algorithm = check_habits(blunder, algorithm)
        self._chain, self._judge, self._blunder = chain, judge, blunder
        self._rng = Random(seed)
        self._movers: dict[AnyGame, Mover[Any, Any]] = {}
        self._transcripts = Transcripts(chain.arena)

    def move(
        self, bot: Bot, match: Match, send: Callable[[Errand], object], refused: Report
    ) -> Reverted | None:
        """Send attempts until one stands. If the contract calls them all false, return its last refusal."""
        refusal = None
        for errand in self.attempts(bot, match):
            try:
                send(errand)
                return None
            except Reverted as revert:
                if revert.name in MOVED_ON:
                    return None
                if revert.name != "FalseClaim":
                    raise
                refusal = revert
                refused(errand.words)
        return refusal

    def attempts(self, bot: Bot, match: Match) -> Iterator[Errand]:
        """What to send, and what to send instead if the contract refuses it. The last is a true claim."""
        game, terms = self._chain.game_of(bot), bot.terms
        position, engine = game.unpack_position(match.position), self._judge.engine(game)
        past = self._past(game, bot, match) if game.repetition_key(position) else None
        seen = past.seen() if past else {}

        def claim(move: Any, score: int) -> Errand:
            hints = 0 if bot.bonded else hints_for(engine, position, move, terms.depth, terms.extension)
            words = (
                f"{game.describe_move(position, move)} ({score_in_words(game, position, score, terms.depth)})"
            )
            return Errand(self._chain.arena.claim(match, game.pack_move(move), score, hints), words)

        if self._blunder and self._rng.random() < self._blunder:
            _, best = engine.best_moves(position, terms.depth, terms.extension)
            if wrong := [move for move in game.moves(position) if move not in best]:
                move = self._rng.choice(wrong)
                yield claim(move, engine.score(position, move, terms.depth, terms.extension))
        if self._algorithm:
            if game not in self._movers:
                self._movers[game] = mover_for(game, self._algorithm, self._rng)
            yield claim(*self._movers[game](position, terms.depth, terms.extension, seen))

        move, score = choose(engine, position, terms.depth, terms.extension, self._rng, seen)
        if score < 0 and past and (proofs := past.repetition()):
            yield Errand(self._chain.arena.claim_repetition(match, *proofs), "a draw by repetition")
        yield claim(move, score)

    def forget(self, match_id: int) -> None:
        self._transcripts.forget(match_id)

    def _past(self, game: AnyGame, bot: Bot, match: Match) -> Transcript | None:
        """The history only breaks ties, so a node that has lost it must not stop the bot."""
        try:
            return self._transcripts.of_match(game, bot, match)
        except Trouble:
            return None


def check_habits(blunder: float, algorithm: str | None) -> str | None:
    """Refuse bad settings, and return the algorithm's proper name."""
    if not 0 <= blunder <= 1:
        raise InputError(f"The chance of a blunder is from 0 to 1, not {blunder:g}.")
    return None if algorithm is None else algorithm_name(algorithm)
