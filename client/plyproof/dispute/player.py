"""Plays one side of disputes. Both sides simply choose the best move of the tree that defines `value`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Any, Literal, NamedTuple

from plyproof._util.reporting import Failures
from plyproof.chain import Connection
from plyproof.chain.accounts import Role
from plyproof.chain.contracts.records import Attack, Bot, Dispute, DisputeVerdict
from plyproof.chain.rpc.node import Urgency
from plyproof.chain.tx.outbox import Outbox, PreparedTransaction
from plyproof.engines import Engine
from plyproof.engines.judge import Finding, Judge
from plyproof.engines.scheduler import Alarm, Job, Scheduler
from plyproof.games.base import M, P


def winning_attack(finding: Finding, move: Any, claimed: int) -> tuple[Attack, Any] | None:
    """The attack that refutes a claim, and the line's first move. None if the claim is true."""
    if finding.score < claimed:
        return Attack.WORSE, move
    if finding.value > claimed:
        return Attack.BETTER, move if finding.better is None else finding.better
    return None


def best_argument(engine: Engine[P, M], position: P, depth: int, extension: int) -> M | None:
    """The best move with `depth` left, or None to stop the line at its evaluation."""
    if depth > 0:
        return engine.search(position, depth, extension).move
    game = engine.game
    best, choice = game.evaluate(position), None
    for move in game.noisy_moves(position):
        if (score := engine.score(position, move, depth, extension)) > best:
            best, choice = score, move
    return choice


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


class OpenDispute(NamedTuple):
    chain: Connection
    """With the dispute's arena."""
    bot: Bot
    dispute: Dispute


class Turns:
    """It has workers of its own, which no other kind of search can occupy."""

    def __init__(self, side: Side, outbox: Outbox, judge: Judge, alarm: Alarm) -> None:
        self._side, self._outbox, self._judge = side, outbox, judge
        self.searches = Scheduler(judge, alarm)

    def take(
        self,
        disputes: Iterable[OpenDispute],
        now: int,
        failures: Failures,
        patient: Event | None,
        can_pay: Callable[[OpenDispute], bool] = lambda _: True,
    ) -> None:
        """Start the searches that are owed, and send the turns that are ready, nearest deadline first.

        A claim on time can wait, so those go last. With `patient`, wait for the searches until it is set.
        `can_pay` is asked before each transaction.
        """
        jobs: dict[str, tuple[OpenDispute, Job[PreparedTransaction]]] = {}
        for each in sorted(disputes, key=lambda each: (now > each.dispute.deadline, each.dispute.deadline)):
            chain, bot, dispute = each
            if key := DisputePlayer(chain, self._side, self._judge).owed(dispute, now):
                work = partial(self._search, chain, bot, dispute, now)
                job = self.searches.job(
                    key, work, group=(chain.arena.address, bot.id), deadline=dispute.deadline
                )
                jobs[key] = each, job
        self.searches.keep_only(jobs)
        if patient:
            self.searches.wait(patient)
        for key, (each, job) in jobs.items():
            subject = f"Dispute {each.dispute.id}"
            with failures.of(subject):
                if job.done() and can_pay(each):
                    self._outbox.post(key, subject, job.result)

    def _search(
        self, chain: Connection, bot: Bot, dispute: Dispute, now: int, judge: Judge
    ) -> PreparedTransaction:
        return DisputePlayer(chain, self._side, judge).turn(bot, dispute, now)
