"""Checking every claim of chosen bots, and challenging the false ones."""

import time
from collections.abc import Sequence
from functools import partial
from threading import Event

from plyproof.arena.tracker import Snapshot, Tracker
from plyproof.audit.words import DISPUTE_ENDS
from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Dispute, DisputeVerdict, Ending, Match
from plyproof.dispute.challenger import Challenger, Charge, reminder
from plyproof.dispute.player import lapsed
from plyproof.errors import InconclusiveError, InputError, PlyproofError
from plyproof.ether import ETHER, format_ether
from plyproof.judge import Judge
from plyproof.reporting import Notices, Report, counted, silent
from plyproof.rpc.node import Block
from plyproof.tx.outbox import Outbox

DEFAULT_BUDGET = ETHER // 10
_SLICE = 30
"""Seconds of searching, after which open disputes are seen to. Deep claims must not run down their clocks."""


class Watcher:
    """It keeps nothing that the chain does not hold, so a restart takes up its open disputes.

    It opens one dispute a match, since one refutation gives the match to the player. Other people's disputes
    do not deter it: they may be lost on purpose.
    """

    def __init__(
        self,
        chain: Connection,
        bots: Sequence[int] = (),
        *,
        budget: int = DEFAULT_BUDGET,
        dry_run: bool = False,
        judge: Judge | None = None,
        report: Report = silent,
    ) -> None:
        """With no `bots` it watches every bonded one. `budget` caps the stakes that are open or lost."""
        for bot in map(chain.arena.bot, bots):
            chain.game_of(bot)
            if not bot.bonded:
                raise InputError(f"Bot {bot.id} is enforced: the contract checks each claim as it is made.")
        self._chain, self._bots, self._budget, self._report = chain, set(bots), budget, report
        self._challenger = Challenger(chain, judge, report)
        self._tracker = Tracker(chain.arena, self._is_open_to_challenge)
        self._outbox = None if dry_run else Outbox(chain.sender("player"), report)
        self._notices = Notices(report)
        self._settled: dict[int, bytes] = {}
        """The history at which each match needed nothing more."""
        self._stakes: dict[int, int] = {}
        """By dispute id, for those of ours that are open or were lost during this run."""
        self._open: dict[int, str] = {}
        """By match id, what to say of our open dispute on stopping."""
        self._uncollected = not dry_run
        self._give_way = 0.0
        self.claims: dict[tuple[int, int], bool] = {}
        """Whether each claim that was checked is true, by match and ply."""
        self.standing: set[int] = set()
        """The matches with a false claim that the bot has not lost a dispute over."""
        self.troubled = False
        """Whether the last round left a claim unchecked."""

    def run(self, stop: Event | None = None, *, once: bool = False) -> None:
        """Watch until `stop` is set. With `once`, end when the present claims and disputes are dealt with."""
        stop = stop or Event()
        while not stop.is_set():
            try:
                busy = self.round(stop)
            except PlyproofError as error:
                if once and not self._open:
                    raise
                self._notices.say("round", str(error))
                busy = True
            if once and not busy:
                break
            stop.wait(self._chain.policy.poll)
        false = sum(not true for true in self.claims.values())
        self._report(f"Checked {counted(len(self.claims), 'claim')}: {false} false.")
        for line in self._open.values():
            self._report(line)

    def round(self, stop: Event) -> bool:
        """One pass. Returns whether there is more to wait for."""
        if self._outbox:
            self._outbox.poll()
        snapshot, self.troubled = self._tracker.refresh(), False
        if self._outbox:
            self._argue(self._outbox, snapshot)
        self._give_way, broke_off = time.monotonic() + _SLICE, False
        for match in sorted(snapshot.matches, key=lambda m: m.challenges_close(snapshot.bots[m.bot_id])):
            bot = snapshot.bots[match.bot_id]
            closed = snapshot.head.timestamp >= match.challenges_close(bot)
            if closed or self._settled.get(match.id) == match.history:
                continue
            try:
                if broke_off := self._check(bot, match, stop):
                    break
            except PlyproofError as error:
                self._notices.say(f"match {match.id}", str(error))
                self.troubled = True
        if self._uncollected and not (self._open or broke_off):
            self._challenger.collect()
            self._uncollected = False
        return broke_off or bool(self._open)

    def _is_open_to_challenge(self, match: Match, bot: Bot, head: Block) -> bool:
        if not bot.bonded or (self._bots and bot.id not in self._bots):
            return False
        if self._chain.game_at(bot.terms.game) is None:
            self._notices.say(f"bot {bot.id}", f"Bot {bot.id} is left alone: its rules are unknown code.")
            return False
        return match.standing(bot) is Ending.NONE or head.timestamp < match.challenges_close(bot)

    def _argue(self, outbox: Outbox, snapshot: Snapshot) -> None:
        arena, now, me = self._chain.arena, snapshot.head.timestamp, outbox.sender.address
        ours = [dispute for dispute in snapshot.disputes if dispute.challenger == me]
        going = [d for d in ours if d.verdict is DisputeVerdict.OPEN and not lapsed(d, now)]
        matches = arena.matches_by_id([dispute.match_id for dispute in going], snapshot.head.number)
        bots = {match.id: snapshot.bots[match.bot_id] for match in matches}
        self._open = {d.match_id: reminder(d, bots[d.match_id], now) for d in going}
        for dispute in ours:
            if dispute.id in self._stakes and dispute not in going:
                self._close(dispute)
        for dispute in sorted(going, key=lambda dispute: dispute.deadline):
            bot, player = bots[dispute.match_id], self._challenger.player
            self._stakes[dispute.id] = bot.terms.stake
            if self._chain.traits.holds_all_keys:
                self._challenger.play_out(dispute.id)
            elif key := player.owed(dispute, now):
                outbox.post(key, f"Dispute {dispute.id}", partial(player.turn, bot, dispute, now))

    def _close(self, dispute: Dispute) -> None:
        verdict = DisputeVerdict.ABANDONED if dispute.verdict is DisputeVerdict.OPEN else dispute.verdict
        if not self._chain.traits.holds_all_keys:
            self._notices.say(f"dispute {dispute.id}", f"Dispute {dispute.id}: {DISPUTE_ENDS[verdict]}.")
        if verdict in (DisputeVerdict.REFUTED, DisputeVerdict.FORFEITED):
            del self._stakes[dispute.id]
            self.standing.discard(dispute.match_id)
            self._uncollected = True

    def _check(self, bot: Bot, match: Match, stop: Event) -> bool:
        """Judge a match's claims. Returns True to end the round, so that disputes get their turn."""
        replay = self._challenger.replays.of_match(self._chain.game_of(bot), bot, match)
        false, failure = None, None
        for ply in replay.claims(match):
            # The judge remembers its findings, so the next round soon gets back to this ply.
            if stop.is_set() or (self._open and time.monotonic() > self._give_way):
                return True
            try:
                charge = self._challenger.charge(bot, match, ply)
            except InconclusiveError as error:
                failure = failure or error
                continue
            self.claims[match.id, ply.number] = not charge.false
            if charge.false:
                self._notices.say(f"claim {match.id} {ply.number}", charge.words)
                false = false or charge
        if match.ending.by_dispute:
            self.standing.discard(match.id)
        elif false:
            self.standing.add(match.id)
            if self._outbox:
                return stop.is_set() or self._challenge(false, match)
        if failure:
            raise failure
        self._settled[match.id] = match.history
        return False

    def _challenge(self, charge: Charge, match: Match) -> bool:
        stake = charge.bot.terms.stake
        if match.id in self._open:
            return False
        if sum(self._stakes.values()) + stake > self._budget:
            self._notices.say(
                f"budget {match.id}",
                f"Match {match.id} is not challenged: its stake of {format_ether(stake)} does not fit in "
                f"what is left of the budget of {format_ether(self._budget)}.",
            )
            return False
        if not self._challenger.own_dispute(match.id, charge.ply.number):
            dispute_id = self._challenger.open(charge)
            self._stakes[dispute_id] = stake
            # If the watcher is stopped now, no later round will say this.
            dispute, now = self._challenger.read(dispute_id), self._chain.node.head().timestamp
            if dispute.verdict is DisputeVerdict.OPEN:
                self._open[match.id] = reminder(dispute, charge.bot, now)
        return True
