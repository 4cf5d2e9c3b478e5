"""Running bots for strangers.

The daemon remembers nothing that matters. Each round it reads what it owes from the chain, and the sender's
journal stops it from paying for anything twice. So a restart or a reorg is a round like any other.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from threading import Event

from plyproof.arena.tracker import Snapshot, Tracker
from plyproof.audit.words import DISPUTE_ENDS
from plyproof.bot.governor import DaemonLimits, Funds, Governor
from plyproof.bot.lifecycle import own_bots, pause_marker
from plyproof.bot.player import BotPlayer
from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Dispute, DisputeVerdict, Ending, Match, Status
from plyproof.dispute import DisputePlayer
from plyproof.errors import InconclusiveError, InputError, PlyproofError
from plyproof.judge import Judge
from plyproof.reporting import Notices, Report, counted, silent
from plyproof.rpc.node import Block
from plyproof.tx.fees import read_market
from plyproof.tx.journal import idempotency_key
from plyproof.tx.outbox import Outbox, PreparedTransaction
from plyproof.units import format_time

_SLICE = 3
"""Seconds of ordinary moves, after which the daemon looks for disputes and nearer deadlines."""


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
        judge = Judge()
        self._player = BotPlayer(chain, judge, seed=seed, blunder=blunder, algorithm=algorithm)
        self._defender = DisputePlayer(chain, "operator", judge)
        self._chain, self._named, self._report = chain, set(bots), report
        self._outbox = Outbox(chain.sender("operator"), report)
        self._governor = Governor(chain, limits or bounds or DaemonLimits())
        self._tracker = Tracker(chain.arena, self._matters)
        self._notices = Notices(report)
        self._snapshot: Snapshot | None = None
        self._live: set[int] = set()
        self._disputes: set[int] = set()
        self._failed_at: dict[int, float] = {}
        """By match id, for those whose last move could not be sent."""
        self._undone: list[str] = []
        """What the last round owed and could not send."""
        own = own_bots(chain, bots)
        for bot in own if bots else ():
            chain.game_of(bot)
        self.bots = [bot for bot in own if self._serves(bot)]
        if not self.bots:
            raise InputError("This account has no bot to run. Register one with `plyproof bot register`.")

    def run(self, stop: Event | None = None, *, once: bool = False) -> None:
        """Serve until `stop` is set. With `once`, end when all is sent, or raise if it cannot be."""
        stop = stop or Event()
        self._report(
            f"Serving bot {', '.join(str(bot.id) for bot in self.bots)} as {self._outbox.sender.address}."
        )
        while not stop.is_set():
            try:
                hurry = self.round(stop)
                self._notices.forget("round")
            except PlyproofError as error:
                if once:
                    raise
                self._notices.say("round", f"{error} Trying again.")
                hurry = False
            if once and not (hurry or self._outbox.busy):
                break
            stop.wait(0 if hurry else self._chain.policy.poll)
        for line in self.duties():
            self._report(line)
        self._report("Stopped.")
        if once and self._undone:
            raise InconclusiveError(f"Not all that is owed could be sent. {self._undone[-1]}")

    def round(self, stop: Event) -> bool:
        """Send all that is owed, most urgent first. Returns whether time ran out before the end."""
        self._undone = []
        self._outbox.poll()
        self._snapshot = snapshot = self._tracker.refresh()
        live = [(snapshot.bots[m.bot_id], m) for m in snapshot.matches]
        live = [(bot, match) for bot, match in live if match.standing(bot) is Ending.NONE]
        self._note_changes(snapshot, {match.id for _, match in live})
        self._defend(snapshot)

        node, sender = self._chain.node, self._outbox.sender
        own = [bot for bot in snapshot.bots.values() if bot.operator == sender.address]
        funds = Funds(read_market(node).price, node.balance(sender.address), self._outbox.spent, live, own)
        for bot in filter(self._serves, own):
            self._guarded(f"Bot {bot.id}", partial(self._govern, bot, funds))

        # A match that fails goes to the back, or one that failed slowly would use up every slice.
        give_way, failed_at = time.monotonic() + _SLICE, self._failed_at
        live.sort(key=lambda pair: (failed_at.get(pair[1].id, 0), pair[1].deadline(pair[0])))
        for bot, match in live:
            if stop.is_set() or time.monotonic() > give_way:
                return True
            failed_at.pop(match.id, None)
            if not self._guarded(
                f"Match {match.id}", partial(self._attend, bot, match, funds, snapshot.head)
            ):
                failed_at[match.id] = time.monotonic()
        return False

    def duties(self) -> list[str]:
        """What is at risk while the daemon is down."""
        snapshot, lines = self._snapshot, []
        if snapshot is None:
            return []
        if self._live:
            lines.append(
                f"{counted(len(self._live), 'match')} unfinished: an unanswered move can lose on time."
            )
        for bot in filter(self._serves, snapshot.bots.values()):
            if line := _exposure(bot, snapshot):
                lines.append(line)
        lines += [
            f"Dispute {dispute.id} is open. The bot must be online by {format_time(dispute.deadline)}."
            for dispute in snapshot.disputes
            if dispute.id in self._disputes
        ]
        return lines

    def _serves(self, bot: Bot) -> bool:
        chosen = bot.operator == self._outbox.sender.address and (not self._named or bot.id in self._named)
        return chosen and self._chain.game_at(bot.terms.game) is not None

    def _matters(self, match: Match, bot: Bot, head: Block) -> bool:
        challengeable = bot.bonded and head.timestamp < match.challenges_close(bot)
        return self._serves(bot) and (match.standing(bot) is Ending.NONE or challengeable)

    def _guarded(self, subject: str, work: Callable[[], None]) -> bool:
        """A failure in one match must not hold up the others. Returns whether there was none."""
        try:
            work()
        except PlyproofError as error:
            self._undone.append(f"{subject}: {error}")
            self._notices.say(subject, self._undone[-1])
            return False
        return True

    def _note_changes(self, snapshot: Snapshot, live: set[int]) -> None:
        for match in snapshot.matches:
            if match.id in live and match.id not in self._live:
                self._report(f"Match {match.id}: {match.player} plays bot {match.bot_id}.")
        ended = sorted(match_id for match_id in self._live - live if match_id <= snapshot.counts.matches)
        for match in self._chain.arena.matches_by_id(ended, snapshot.head.number):
            self._player.forget(match.id)
            self._failed_at.pop(match.id, None)
            self._report(f"Match {match.id}: {match.standing(snapshot.bots[match.bot_id]).words}.")
        self._live = live

    def _defend(self, snapshot: Snapshot) -> None:
        ids = sorted({dispute.match_id for dispute in snapshot.disputes})
        bots = {
            m.id: snapshot.bots[m.bot_id] for m in self._chain.arena.matches_by_id(ids, snapshot.head.number)
        }
        for dispute in sorted(snapshot.disputes, key=lambda dispute: dispute.deadline):
            # Every bond of the account is defended, whichever bots were named.
            bot = bots[dispute.match_id]
            if bot.operator == self._outbox.sender.address:
                self._guarded(
                    f"Dispute {dispute.id}", partial(self._argue, bot, dispute, snapshot.head.timestamp)
                )

    def _argue(self, bot: Bot, dispute: Dispute, now: int) -> None:
        subject = f"Dispute {dispute.id}"
        if dispute.verdict is not DisputeVerdict.OPEN:
            self._disputes.discard(dispute.id)
            self._notices.say(f"{subject} ends", f"{subject}: {DISPUTE_ENDS[dispute.verdict]}.")
            return
        if dispute.id not in self._disputes:
            self._disputes.add(dispute.id)
            self._report(
                f"{subject}: {dispute.challenger} challenges ply {dispute.ply} of match {dispute.match_id}."
            )
        if key := self._defender.owed(dispute, now):
            self._outbox.post(key, subject, partial(self._defender.turn, bot, dispute, now))

    def _govern(self, bot: Bot, funds: Funds) -> None:
        if not bot.live:
            return
        reason, marker = self._governor.reason_to_pause(bot, funds), pause_marker(self._chain, bot)
        pause, resume = (self._chain.arena.set_paused(bot, paused) for paused in (True, False))
        post = partial(self._outbox.post, subject=f"Bot {bot.id}", budgeted=True)
        if bot.status is Status.PAUSED:
            if not reason and marker.exists():
                post(idempotency_key(resume), prepare=lambda: PreparedTransaction(resume, "resumed"))
        elif reason:
            marker.touch()
            post(idempotency_key(pause), prepare=lambda: PreparedTransaction(pause, f"paused by {reason}"))
        elif not self._outbox.has(idempotency_key(pause)):
            marker.unlink(missing_ok=True)

    def _attend(self, bot: Bot, match: Match, funds: Funds, head: Block) -> None:
        arena, subject = self._chain.arena, f"Match {match.id}"
        abandoned = not match.bot_to_move and head.timestamp > match.deadline(bot)
        if not (match.bot_to_move or (abandoned and self._governor.pays_to_close(bot, match, funds))):
            return
        if any(
            self._outbox.has(arena.idempotency_key(name, match))
            for name in ("claim", "claimRepetition", "claimTime")
        ):
            return
        self._governor.require_a_move(bot, funds, self._outbox)
        if abandoned:
            self._outbox.submit(
                PreparedTransaction(arena.claim_time(match), "closed on time"), subject, budgeted=True
            )
        else:
            self._move(bot, match, f"{subject}, ply {match.ply + 1}")

    def _move(self, bot: Bot, match: Match, subject: str) -> None:
        def refused(words: str) -> None:
            self._report(f"{subject}: the contract refused {words}.")

        self._player.move(bot, match, partial(self._outbox.submit, subject=subject, budgeted=True), refused)


def _exposure(bot: Bot, snapshot: Snapshot) -> str | None:
    """How long a bot's bond can still be lost by absence."""
    if not bot.bonded or bot.status is Status.SLASHED:
        return None
    now = snapshot.head.timestamp
    matches = [match for match in snapshot.matches if match.bot_id == bot.id]
    unfinished = any(match.standing(bot) is Ending.NONE and match.ply for match in matches)
    closes = max((match.challenges_close(bot) for match in matches if match.bot_has_moved), default=0)
    sentences = []
    if closes > now:
        sentences += [
            f"Bot {bot.id} can be challenged until {format_time(closes)}, and must be online until then to "
            f"keep its bond. A challenge made now must be answered by "
            f"{format_time(now + bot.terms.dispute_clock)}."
        ]
    if unfinished:
        sentences += [
            f"Bot {bot.id} must stay online while a match is unfinished, since any move starts its window "
            f"again. `plyproof bot retire` ends that."
        ]
    return " ".join(sentences) or None
