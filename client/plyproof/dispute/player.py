"""Taking one side of a dispute."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from plyproof.chain import Connection
from plyproof.chain.accounts import Role
from plyproof.contracts.records import Bot, Dispute, DisputeVerdict
from plyproof.dispute.strategy import best_argument
from plyproof.judge import Judge
from plyproof.rpc.node import Urgency
from plyproof.tx.outbox import PreparedTransaction

Side = Literal["challenger", "operator"]


def lapsed(dispute: Dispute, now: int) -> bool:
    """Whether the challenger has lost on time. The operator may leave that unclaimed for ever."""
    return dispute.verdict is DisputeVerdict.OPEN and dispute.challenger_to_move and now > dispute.deadline


class DisputePlayer:
    """One side of any dispute. It prepares transactions, and sends none."""

    def __init__(self, chain: Connection, side: Side, judge: Judge) -> None:
        self._chain, self.side, self._judge = chain, side, judge

    @property
    def role(self) -> Role:
        """Whose key signs for this side."""
        return "player" if self.side == "challenger" else "operator"

    def owed(self, dispute: Dispute, now: int) -> str | None:
        """The idempotency key of the transaction that this side should send now, if there is one."""
        if dispute.verdict is not DisputeVerdict.OPEN:
            return None
        our_turn = dispute.challenger_to_move == (self.side == "challenger")
        clock_ran_out = now > dispute.deadline
        if our_turn and not clock_ran_out:
            return self._chain.arena.idempotency_key("argue", dispute)
        if clock_ran_out and not our_turn:
            return self._chain.arena.idempotency_key("expire", dispute)
        return None

    def turn(self, bot: Bot, dispute: Dispute, now: int) -> PreparedTransaction:
        """What `owed` asks for: the best move, or the claim on time against a side that is late."""
        arena, game, who = self._chain.arena, self._chain.game_of(bot), f"the {self.side}"
        if now > dispute.deadline:
            return PreparedTransaction(arena.expire(dispute), f"{who} claims the time")
        position = game.unpack_position(dispute.position)
        depth = bot.terms.depth - dispute.step
        move = best_argument(self._judge.engine(game), position, depth, bot.terms.extension)
        call = arena.argue(dispute, None if move is None else game.pack_move(move))
        words = "stops the line" if move is None else f"plays {game.describe_move(position, move)}"
        urgency = Urgency(self._at_stake(bot), dispute.deadline, bot.terms.dispute_clock)
        return PreparedTransaction(replace(call, urgency=urgency), f"{who} {words}")

    def _at_stake(self, bot: Bot) -> int:
        return bot.terms.bond if self.side == "operator" and bot.holds_bond else bot.terms.stake


def player_to_act(players: Iterable[DisputePlayer], dispute: Dispute, now: int) -> DisputePlayer | None:
    return next((player for player in players if player.owed(dispute, now)), None)
