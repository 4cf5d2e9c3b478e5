"""A dispute read back from the ledger: the claim, the line so far, and the score that decided it."""

from dataclasses import dataclass

from plyproof.chain import Connection
from plyproof.chain.arena.history import Ply, Replay
from plyproof.chain.arena.replays import ReplayReader
from plyproof.chain.contracts.records import Attack, Bot, Dispute, DisputeVerdict, Match
from plyproof.errors import InconclusiveError
from plyproof.games import Outcome, final_score


@dataclass(frozen=True)
class Line:
    dispute: Dispute
    match: Match
    bot: Bot
    claim: Ply
    replay: Replay

    def by_challenger(self, number: int) -> bool:
        """Whether the line's move of this number is the challenger's. The first is 1."""
        # The challenger opens either attack, but "it is worse" opens with the bot's own move.
        return (number % 2 == 1) == (self.dispute.attack is Attack.BETTER)

    @property
    def leaf(self) -> int | None:
        """The score at the line's end, from the bot's side. None unless a score decided the dispute."""
        if self.dispute.verdict not in (DisputeVerdict.REFUTED, DisputeVerdict.DEFENDED):
            return None
        game, position, steps = self.replay.game, self.replay.position, self.dispute.step
        outcome = game.outcome(position)
        if outcome is Outcome.ONGOING:
            score = game.evaluate(position)
        else:
            score = final_score(outcome, self.bot.terms.depth - steps)
        return -score if steps % 2 else score


def read_line(chain: Connection, dispute_id: int) -> Line:
    arena, replays = chain.arena, ReplayReader(chain.arena)
    dispute = arena.dispute(dispute_id)
    match = arena.match(dispute.match_id)
    bot = arena.bot(match.bot_id)
    played = replays.of_match(chain.game_of(bot), bot, match)
    line = replays.of_disputes([dispute], {match.id: played}, {})[dispute.id]
    if isinstance(line, InconclusiveError):
        raise line
    return Line(dispute, match, bot, played.plies[dispute.ply - 1], line)
