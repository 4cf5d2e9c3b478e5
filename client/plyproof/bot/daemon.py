"""Running bots for strangers.

Each round the daemon reads what it owes from the chain, and the sender's journal stops it from paying for
anything twice. So a restart or a reorg is a round like any other. Searches run in workers, and a round sends
the results that are ready.
"""

from collections.abc import Sequence
from functools import partial
from threading import Event

from plyproof.arena.tracker import Snapshot, Tracker
from plyproof.bot.books import Books
from plyproof.bot.defence import Defence
from plyproof.bot.exposure import exposure_of
from plyproof.bot.governor import DaemonLimits, Funds, Governor
from plyproof.bot.lifecycle import own_bots, pause_marker
from plyproof.bot.player import BotPlayer
from plyproof.bot.presence import present
from plyproof.bot.replies import Replies
from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Ending, Match, Status
from plyproof.errors import InconclusiveError, InputError
from plyproof.judge import Judge
from plyproof.reporting import Failures, Notices, Report, counted, never_failing, silent
from plyproof.rpc.node import Block
from plyproof.scheduler import Alarm, Scheduler
from plyproof.tx.journal import idempotency_key
from plyproof.tx.outbox import Outbox, PreparedTransaction
from plyproof.tx.quotes import forecast_price
from plyproof.units import format_time


class Daemon:
    """Answers the matches of an account's bots, and defends their claims."""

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
        bounds: DaemonLimits | None = None,
    ) -> None:
        """With no `bots` it serves all of the account's, including those registered later.

        `bounds` is the name that `limits` had in 0.1.0.
        """
        judge, report = Judge(), never_failing(report)
        self._player = BotPlayer(chain, judge, seed=seed, blunder=blunder, algorithm=algorithm)
        self._chain, self._named, self._report = chain, set(bots), report
        self._alarm, self._notices = Alarm(), Notices(report)
        self._failures = Failures(self._notices)
        self._outbox = Outbox(chain.sender("operator"), report)
        self._governor = Governor(chain, limits or bounds or DaemonLimits())
        self._searches = Scheduler(judge, self._alarm)
        self._replies = Replies(chain, self._player, self._searches, self._governor, self._outbox, report)
        self._defence = Defence(chain, self._outbox, judge, self._alarm, report)
        self._tracker = Tracker(chain.arena, self._matters, self._outbox.sender.address)
        self._books = Books(chain)
        self._fees: dict[int, int] = {}
        """By match id, each entry fee that the account has earned."""
        self._snapshot: Snapshot | None = None
        self._live: set[int] = set()
        self._told_budget: set[int] = set()
        self._prepare()
        own = own_bots(chain, bots) if bots else list(self._tracker.refresh().bots.values())
        for bot in own if bots else ():
            chain.game_of(bot)
        self.bots = [bot for bot in own if self._serves(bot)]
        if not self.bots:
            raise InputError("This account has no bot to run. Register one with `plyproof bot register`.")

    def _prepare(self) -> None:
        """For a subclass to build what its `_matters` needs, before the chain is first read."""

    def run(self, stop: Event | None = None, *, once: bool = False) -> None:
        """Serve until `stop` is set. With `once`, end when all is sent, or raise if it cannot be."""
        stop = stop or Event()
        self._report(
            f"Serving bot {', '.join(str(bot.id) for bot in self.bots)} as {self._outbox.sender.address}."
        )
        if self._books.damage:
            self._report(f"Warning: {self._books.damage}")
        try:
            with present(self._chain):
                self._loop(stop, once=once)
        finally:
            self._searches.close()
            self._defence.turns.searches.close()
        for line in self.duties():
            self._report(line)
        self._report("Stopped.")
        if once and self._failures.lines:
            raise InconclusiveError(f"Not all that is owed could be sent. {self._failures.lines[-1]}")

    def round(self, stop: Event) -> bool:
        """Send all that is owed, most urgent first. Unlike `run`, this waits for the searches.

        Returns whether it was stopped before the end.
        """
        return self._round(stop, patient=True)

    def duties(self) -> list[str]:
        """What is at risk while the daemon is down."""
        snapshot, lines = self._snapshot, []
        if snapshot is None:
            return []
        if self._live:
            lines.append(
                f"{counted(len(self._live), 'match')} unfinished: an unanswered move can lose on time."
            )
        now = snapshot.head.timestamp
        for bot in filter(self._serves, snapshot.bots.values()):
            if exposure := exposure_of(self._chain, bot, snapshot.matches, now):
                lines.append(exposure.words(now))
        lines += [
            f"Dispute {dispute.id} is open. The bot must be online by {format_time(dispute.deadline)}."
            for _, _, dispute in self._defence.open
        ]
        return lines

    def _loop(self, stop: Event, *, once: bool) -> None:
        while not stop.is_set():
            hurry = False
            with self._failures.of("Trying again", raising=once):
                hurry = self._round(stop, patient=False)
            searching = self._alarm.expects(self._searches, self._defence.turns.searches)
            if once and not (hurry or searching or self._outbox.busy):
                break
            rest, poll = partial(self._alarm.rest, stop=stop), self._chain.policy.poll
            if hurry or searching or self._has_work():
                rest(0 if hurry else poll)
            else:
                self._tracker.await_news(rest, poll)

    def _has_work(self) -> bool:
        """Whether anything may need doing before the arena next changes."""
        if self._snapshot is None or self._failures.lines or self._outbox.busy or self._defence.open:
            return True
        return any(match.bot_to_move for match in self._snapshot.matches if match.id in self._live)

    def _round(self, stop: Event, *, patient: bool) -> bool:
        failures = self._failures
        failures.start_round()
        self._alarm.start_round()
        with failures.of("Pending transactions"):
            self._outbox.poll()
        self._snapshot = snapshot = self._tracker.refresh()
        self._defence.attend(snapshot, failures, stop if patient else None)

        funds = self._further_duties(snapshot, self._funds(snapshot))
        self._note_changes(snapshot, {match.id for _, match in funds.live})
        for bot in filter(self._serves, funds.own):
            with failures.of(f"Bot {bot.id}"):
                self._govern(bot, funds)
        return self._replies.attend(funds, snapshot.head.timestamp, failures, stop, patient=patient)

    def _further_duties(self, snapshot: Snapshot, funds: Funds) -> Funds:
        """For a subclass to add to each round. Returns the funds that it leaves for matches on chain."""
        return funds

    def _serves(self, bot: Bot) -> bool:
        chosen = bot.operator == self._outbox.sender.address and (not self._named or bot.id in self._named)
        return chosen and self._chain.known_game(bot) is not None

    def _matters(self, match: Match, bot: Bot, head: Block) -> bool:
        """The tracker shows every match here at least once, so this is also where fees are counted."""
        if bot.operator == self._outbox.sender.address and bot.terms.fee:
            self._fees[match.id] = bot.terms.fee if match.fee_earned else 0
        challengeable = bot.bonded and head.timestamp < match.challenges_close(bot)
        return self._serves(bot) and (match.standing(bot) is Ending.NONE or challengeable)

    def _funds(self, snapshot: Snapshot) -> Funds:
        node, operator, fees = self._chain.node, self._outbox.sender.address, sum(self._fees.values())
        self._books.update()
        self._books.set_budget(self._governor.limits.budget, fees)
        self._books.save()
        pairs = [(snapshot.bots[match.bot_id], match) for match in snapshot.matches]
        return Funds(
            price=forecast_price(node),
            balance=node.balance(operator),
            loss=self._books.loss(fees),
            live=[(bot, match) for bot, match in pairs if match.standing(bot) is Ending.NONE],
            own=[bot for bot in snapshot.bots.values() if bot.operator == operator],
            in_flight=self._outbox.budgeted,
        )

    def _note_changes(self, snapshot: Snapshot, live: set[int]) -> None:
        for match in snapshot.matches:
            if match.id in live and match.id not in self._live:
                self._report(f"Match {match.id}: {match.player} plays bot {match.bot_id}.")
        ended = sorted(match_id for match_id in self._live - live if match_id <= snapshot.counts.matches)
        for match in self._chain.arena.matches_by_id(ended, snapshot.head.number):
            self._player.forget(match.id)
            self._report(f"Match {match.id}: {match.standing(snapshot.bots[match.bot_id]).words}.")
        self._live = live

    def _govern(self, bot: Bot, funds: Funds) -> None:
        if not bot.live:
            return
        if self._governor.limits.budget is not None and bot.id not in self._told_budget:
            self._report(self._governor.budget_in_words(bot, funds))
            self._told_budget.add(bot.id)
        reason, marker = self._governor.reason_to_pause(bot, funds), pause_marker(self._chain, bot)
        if bot.status is Status.PAUSED:
            if not reason and marker.exists():
                self._set_paused(bot, False, "resumed")
        elif reason:
            marker.touch()
            self._set_paused(bot, True, f"paused by {reason}")
        elif not self._outbox.has(idempotency_key(self._chain.arena.set_paused(bot, True))):
            marker.unlink(missing_ok=True)

    def _set_paused(self, bot: Bot, paused: bool, words: str) -> None:
        prepared = PreparedTransaction(self._chain.arena.set_paused(bot, paused), words)
        self._outbox.post(idempotency_key(prepared.call), f"Bot {bot.id}", lambda: prepared, budgeted=True)
