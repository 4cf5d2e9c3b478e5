"""The daemon, with signed play beside its matches on chain."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Event

from plyproof.arena.game_contract import GameContract
from plyproof.arena.tracker import Snapshot
from plyproof.bot import Daemon, DaemonLimits
from plyproof.bot.governor import DEFENCES_IN_RESERVE, Funds
from plyproof.bot.lifecycle import pause_marker
from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Match, Status
from plyproof.errors import InconclusiveError
from plyproof.host.answers import Host, Offer, Offers
from plyproof.host.recorder import Recorder
from plyproof.judge import Judge
from plyproof.reporting import Report, silent
from plyproof.rpc.node import Block
from plyproof.signed.costs import RecordGas, record_gas
from plyproof.signed.protocol import LIFETIME
from plyproof.signed.recording import chain_time, domain_of

TOO_LONG = "The longest match of bot {} would not fit in one transaction, so it plays only on chain."


@dataclass(frozen=True)
class Vitals:
    """What the last round found, for a monitor."""

    taken_at: float
    balance: int
    reserve: int
    paused: int
    seconds_left: dict[str, int]
    """For the most urgent "dispute" and "move" that the operator owes, if it owes any."""


class HostDaemon(Daemon):
    """Its `host` answers signed moves from any thread, and its rounds record them."""

    def __init__(
        self,
        chain: Connection,
        bots: Sequence[int] = (),
        *,
        limits: DaemonLimits | None = None,
        seed: int | None = None,
        blunder: float = 0,
        algorithm: str | None = None,
        report: Report = silent,
    ) -> None:
        domain_of(chain)
        super().__init__(
            chain, bots, limits=limits, seed=seed, blunder=blunder, algorithm=algorithm, report=report
        )
        self._record_gas: dict[int, RecordGas] = {}
        self._offers: Offers | None = None
        self._offered_at = 0.0
        self.vitals: Vitals | None = None
        self.is_cut_off, self.failure_count = False, 0
        """Whether the last round failed as a whole, and how many of its parts did."""
        self.ready = Event()
        """Set once a round has found what the host can offer."""

    def _prepare(self) -> None:
        self.host = Host(self._chain, self._player, Judge(), self._current_offers, self._on_finished)
        self._recorder = Recorder(self._chain, self.host, self._outbox, self._report)

    def run(self, stop: Event | None = None, *, once: bool = False) -> None:
        try:
            super().run(stop, once=once)
        finally:
            self.host.searches.close()

    def queue_lengths(self) -> dict[str, int]:
        schedulers = {
            "signed": self.host.searches,
            "moves": self._searches,
            "disputes": self._defence.turns.searches,
        }
        return {name: scheduler.unfinished for name, scheduler in schedulers.items()}

    def _on_finished(self) -> None:
        if not self._recorder.can_wait:
            self._alarm.ring()

    def _round(self, stop: Event, *, patient: bool) -> bool:
        try:
            hurry = super()._round(stop, patient=patient)
        except Exception:
            self.is_cut_off = True
            raise
        self.is_cut_off, self.failure_count = False, len(self._failures.lines)
        return hurry

    def _take_vitals(self, funds: Funds, now: int) -> Vitals:
        deadlines = {
            "dispute": [
                dispute.deadline for _, _, dispute in self._defence.open if not dispute.challenger_to_move
            ],
            "move": [match.deadline(bot) for bot, match in funds.live if match.bot_to_move],
        }
        paused = sum(bot.status is Status.PAUSED for bot in filter(self._serves, funds.own))
        seconds_left = {kind: min(times) - now for kind, times in deadlines.items() if times}
        return Vitals(
            time.monotonic(), funds.balance, funds.reserve(DEFENCES_IN_RESERVE), paused, seconds_left
        )

    def _current_offers(self) -> Offers:
        if self._offers is None:
            raise InconclusiveError("The bot has not reached its node yet. Try again in a moment.")
        idle = 0 if self._chain.traits.mines_on_demand else int(time.monotonic() - self._offered_at)
        return replace(self._offers, now=self._offers.now + idle)

    def _matters(self, match: Match, bot: Bot, head: Block) -> bool:
        if self._serves(bot):
            self._recorder.notice(match, bot, head.timestamp)
        return super()._matters(match, bot, head)

    def _has_work(self) -> bool:
        return super()._has_work() or self._recorder.busy

    def _further_duties(self, snapshot: Snapshot, funds: Funds) -> Funds:
        store, now = self.host.store, chain_time(self._chain, snapshot.head)
        served, spare_gas = list(filter(self._serves, funds.own)), self._governor.spare_gas(funds)
        self.vitals = self._take_vitals(funds, now)
        with self._failures.of("Signed play"):
            self._offers = Offers(now, {bot.id: self._offer(bot) for bot in served}, spare_gas)
            self._offered_at = time.monotonic()
            self.ready.set()
            for bot in served:
                store.abandon(bot.id, min(bot.terms.move_clock, LIFETIME) if bot.live else 0, now)
            store.prune(now)
        with self._failures.of("Following records"):
            self._recorder.follow_ledger()
        with self._failures.of("Recording"):
            self._recorder.record_due(spare_gas)
            # What has been promised to players is not there for new matches on chain.
            return replace(funds, in_flight=self._outbox.budgeted + store.promised_gas() * funds.price)
        return funds

    def _offer(self, bot: Bot) -> Offer:
        if bot.id not in self._record_gas:
            contract = GameContract(self._chain.node, bot.terms.game, self._chain.game_of(bot))
            self._record_gas[bot.id] = record_gas(contract, bot.terms)
        gas, refusal = self._record_gas[bot.id], None
        # The daemon's own pause saves gas, which a match that is not recorded does not cost.
        by_daemon = bot.status is Status.PAUSED and pause_marker(self._chain, bot).exists()
        if not gas.fits:
            refusal = TOO_LONG.format(bot.id)
        elif bot.status is not Status.ACTIVE and not by_daemon:
            refusal = f"Bot {bot.id} is {bot.status.label}, so it takes no new matches."
        return Offer(bot, refusal, gas.likely)
