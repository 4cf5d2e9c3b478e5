"""Answering matches on the ledger, with no waiting for a search or a block."""

import time
from collections.abc import Sequence
from functools import partial
from threading import Event

from plyproof._util.reporting import Failures, Report
from plyproof.bot.governor import Governor
from plyproof.bot.player import BotPlayer, send_until_accepted
from plyproof.chain import Connection
from plyproof.chain.contracts.records import MINUTE, Bot, Match
from plyproof.chain.tx.outbox import Outbox, PreparedTransaction
from plyproof.engines.judge import Judge
from plyproof.engines.scheduler import Job, Scheduler

_SLICE = 1
"""Seconds of sending moves, after which the daemon looks for disputes and nearer deadlines."""

_Search = Job[list[PreparedTransaction]]


class Replies:
    def __init__(
        self,
        chain: Connection,
        player: BotPlayer,
        searches: Scheduler,
        governor: Governor,
        outbox: Outbox,
        report: Report,
    ) -> None:
        self._arena, self._player, self._searches = chain.arena, player, searches
        self._governor, self._outbox, self._report = governor, outbox, report
        self._searched: set[bytes] = set()
        """The histories that have a job."""
        self._failed_at: dict[int, float] = {}
        """By match id, for those whose last move could not be sent."""

    def attend(
        self, live: Sequence[tuple[Bot, Match]], now: int, failures: Failures, stop: Event, *, patient: bool
    ) -> bool:
        """Start the searches that are owed, and send what is ready. Returns whether time ran out first."""
        jobs = {match.history: self._search(bot, match, now) for bot, match in live if match.bot_to_move}
        for history in self._searched - jobs.keys():
            self._searches.forget(history)
        self._searched = set(jobs)
        if patient:
            self._searches.wait(stop)

        # A match that fails goes to the back, or one that failed slowly would use up every slice.
        self._failed_at = {match.id: self._failed_at.get(match.id, 0) for _, match in live}
        queue = sorted(live, key=lambda pair: (self._failed_at[pair[1].id], pair[1].deadline(pair[0])))
        give_way = time.monotonic() + _SLICE
        for bot, match in queue:
            if stop.is_set() or (time.monotonic() > give_way and not patient):
                return True
            self._failed_at[match.id] = time.monotonic()
            with failures.of(f"Match {match.id}"):
                if match.bot_to_move:
                    self._move(match, jobs[match.history])
                elif now > match.deadline(bot):
                    self._close(bot, match)
                self._failed_at[match.id] = 0
        return False

    def _search(self, bot: Bot, match: Match, now: int) -> _Search:
        def work(judge: Judge) -> list[PreparedTransaction]:
            return list(self._player.using(judge).attempts(bot, match))

        # A late move still counts until the player claims the time, so even that gets a minute.
        deadline = match.deadline(bot)
        return self._searches.job(
            match.history, work, group=bot.id, deadline=deadline, limit=max(deadline - now, MINUTE)
        )

    def _move(self, match: Match, job: _Search) -> None:
        if not job.done() or self._under_way(match, "claim", "claimRepetition"):
            return
        attempts, subject = job.result(), f"Match {match.id}, ply {match.ply + 1}"
        send = partial(self._outbox.submit, subject=subject)
        send_until_accepted(
            attempts, send, lambda words: self._report(f"{subject}: the contract refused {words}.")
        )

    def _close(self, bot: Bot, match: Match) -> None:
        """Claim the time of a player who has gone."""
        if self._governor.pays_to_close(bot, match) and not self._under_way(match, "claimTime"):
            closing = PreparedTransaction(self._arena.claim_time(match), "closed on time")
            self._outbox.submit(closing, f"Match {match.id}")

    def _under_way(self, match: Match, *functions: str) -> bool:
        return any(self._outbox.has(self._arena.idempotency_key(name, match)) for name in functions)
