"""Taking one side of a dispute."""

from typing import Literal

from plyproof.audit import Judge
from plyproof.chain import Connection
from plyproof.chain.outbox import Errand
from plyproof.chain.records import Bot, Dispute, Verdict
from plyproof.dispute.strategy import best_argument

Side = Literal["challenger", "operator"]


def lapsed(dispute: Dispute, now: int) -> bool:
    """Whether the challenger has lost on time. The operator may leave that unclaimed for ever."""
    return dispute.verdict is Verdict.OPEN and dispute.challenger_to_move and now > dispute.deadline


class Advocate:
    def __init__(self, chain: Connection, side: Side, judge: Judge) -> None:
        self._chain, self.side, self._judge = chain, side, judge

    def owed(self, dispute: Dispute, now: int) -> str | None:
        """The deed that this side should send now, if any: see `Call.once`."""
        if dispute.verdict is not Verdict.OPEN:
            return None
        ours, late = dispute.challenger_to_move == (self.side == "challenger"), now > dispute.deadline
        if ours == late:
            return None
        return self._chain.arena.deed("argue" if ours else "expire", dispute)

    def turn(self, bot: Bot, dispute: Dispute, now: int) -> Errand:
        """What `owed` asks for: the best move, or the claim on time against a side that is late."""
        arena, game, who = self._chain.arena, self._chain.game_of(bot), f"the {self.side}"
        if now > dispute.deadline:
            return Errand(arena.expire(dispute), f"{who} claims the time")
        position = game.unpack_position(dispute.position)
        depth = bot.terms.depth - dispute.step
        move = best_argument(self._judge.engine(game), position, depth, bot.terms.extension)
        if move is None:
            return Errand(arena.argue(dispute, None), f"{who} stops the line")
        return Errand(
            arena.argue(dispute, game.pack_move(move)), f"{who} plays {game.describe_move(position, move)}"
        )
