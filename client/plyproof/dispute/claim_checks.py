"""Checking the claims of many matches in workers, with each bot's share of the time set by its reward."""

from collections.abc import Callable, Iterator
from functools import partial
from threading import Lock
from typing import NamedTuple, TypeVar

from plyproof.chain import Connection
from plyproof.chain.arena.costs import reward
from plyproof.chain.arena.history import Ply
from plyproof.chain.arena.replays import ReplayReader
from plyproof.chain.arena.tracker import Snapshot
from plyproof.chain.contracts.records import Bot, Match
from plyproof.chain.marks import is_too_deep
from plyproof.dispute.challenger import Charge, charge_of
from plyproof.engines.judge import Judge
from plyproof.engines.scheduler import Alarm, Job, Scheduler

T = TypeVar("T")

_TOO_DEEP_SHARE = 1 / 1000
"""Of the time that a bot would get if its searches could be expected to finish."""


class Findings(NamedTuple):
    match: Match
    charges: list[Charge]
    """For the claims that have been checked so far."""
    failure: BaseException | None
    seed: bytes
    """The history hash of ply 0, which the records of one signed match share."""


class _Check(NamedTuple):
    """One match at one history."""

    match: Match
    claims: Job[tuple[bytes, dict[bytes, Job[Charge]]]]
    """It reads the moves, starts a job for each claim, and gives the match's seed and those jobs."""


class ClaimChecks:
    def __init__(self, chain: Connection, judge: Judge, alarm: Alarm) -> None:
        self._chain, self._seconds = chain, judge.seconds
        self._replays = ReplayReader(chain.arena)
        self.searches = Scheduler(judge, alarm, every_core=True)
        self._checks: dict[int, _Check] = {}
        self._keys: dict[int, set[bytes]] = {}
        """By match id, the keys of its claims' jobs."""
        self._keys_lock = Lock()
        self._settled: dict[int, bytes] = {}
        """The history at which each match needed nothing more."""

    def follow(self, snapshot: Snapshot) -> None:
        """Start on what is new in the snapshot's matches, and drop those that can no longer be challenged."""
        wanted = {}
        for match in snapshot.matches:
            bot = snapshot.bots[match.bot_id]
            closed = snapshot.head.timestamp >= match.challenges_close(bot)
            if match.bot_has_moved and not closed and self._settled.get(match.id) != match.history:
                wanted[match.id] = self._check(bot, match)
        for match_id in self._checks.keys() - wanted.keys():
            self._drop(match_id)
        self._checks = wanted

    def findings(self) -> Iterator[Findings]:
        """What is known of each match. One whose claims are all true, or that is won, is given only once."""
        for check in self._checks.values():
            match = check.match
            if not check.claims.done():
                continue
            if failure := check.claims.exception():
                yield Findings(match, [], failure, match.history)
                continue
            seed, jobs = check.claims.result()
            done = [job for job in jobs.values() if job.done() and not job.cancelled()]
            charges = [job.result() for job in done if not job.exception()]
            yield Findings(match, charges, next(filter(None, (job.exception() for job in done)), None), seed)
            if len(charges) == len(jobs) and (match.ending.by_dispute or not any(c.false for c in charges)):
                self._settled[match.id] = match.history

    def _check(self, bot: Bot, match: Match) -> _Check:
        earlier = self._checks.get(match.id)
        if earlier and earlier.match.history != match.history:
            self.searches.forget(match.id)
        return _Check(match, self._job(bot, match, match.id, partial(self._start_claims, bot, match)))

    def _start_claims(self, bot: Bot, match: Match, _: Judge) -> tuple[bytes, dict[bytes, Job[Charge]]]:
        replay = self._replays.of_match(self._chain.game_of(bot), bot, match)
        jobs = {}
        for ply in replay.claims(match):
            key = match.id.to_bytes(4) + ply.previous + ply.link
            jobs[key] = self._job(bot, match, key, partial(self._charge, bot, match, ply))
        with self._keys_lock:
            self._keys.setdefault(match.id, set()).update(jobs)
        return replay.plies[0].previous, jobs

    def _charge(self, bot: Bot, match: Match, ply: Ply, judge: Judge) -> Charge:
        return charge_of(judge, self._chain.game_of(bot), bot, match.id, ply)

    def _job(self, bot: Bot, match: Match, key: int | bytes, work: Callable[[Judge], T]) -> Job[T]:
        weight = float(max(reward(bot.terms) if bot.holds_bond else 0, 1))
        if is_too_deep(self._chain.game_of(bot), bot.terms):
            weight *= _TOO_DEEP_SHARE
        deadline = match.challenges_close(bot)
        return self.searches.job(
            key, work, group=bot.id, weight=weight, deadline=deadline, limit=self._seconds
        )

    def _drop(self, match_id: int) -> None:
        with self._keys_lock:
            keys = self._keys.pop(match_id, set())
        for key in (match_id, *keys):
            self.searches.forget(key)
