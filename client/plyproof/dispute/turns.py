"""Taking one side's turns in many disputes at once, with no waiting for a search or a block."""

from collections.abc import Iterable
from functools import partial
from threading import Event
from typing import NamedTuple

from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Dispute
from plyproof.dispute.player import DisputePlayer, Side
from plyproof.judge import Judge
from plyproof.reporting import Failures
from plyproof.scheduler import Alarm, Job, Scheduler
from plyproof.tx.outbox import Outbox, PreparedTransaction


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
        self, disputes: Iterable[OpenDispute], now: int, failures: Failures, patient: Event | None
    ) -> None:
        """Start the searches that are owed, and send the turns that are ready, nearest deadline first.

        With `patient`, wait for the searches until it is set.
        """
        jobs: dict[str, tuple[str, Job[PreparedTransaction]]] = {}
        for chain, bot, dispute in sorted(disputes, key=lambda each: each.dispute.deadline):
            if key := DisputePlayer(chain, self._side, self._judge).owed(dispute, now):
                work = partial(self._search, chain, bot, dispute, now)
                job = self.searches.job(
                    key, work, group=(chain.arena.address, bot.id), deadline=dispute.deadline
                )
                jobs[key] = f"Dispute {dispute.id}", job
        self.searches.keep_only(jobs)
        if patient:
            self.searches.wait(patient)
        for key, (subject, job) in jobs.items():
            if job.done():
                with failures.of(subject):
                    self._outbox.post(key, subject, job.result)

    def _search(
        self, chain: Connection, bot: Bot, dispute: Dispute, now: int, judge: Judge
    ) -> PreparedTransaction:
        return DisputePlayer(chain, self._side, judge).turn(bot, dispute, now)
