"""A seat with a key, and perhaps with the bot running in the same process."""

from collections.abc import Callable

from plyproof._util.reporting import Confirm, Report, agree, silent
from plyproof.bot.player import BotPlayer
from plyproof.chain import Connection
from plyproof.chain.contracts.records import Bot, Dispute, Match
from plyproof.chain.matches import Action, Channel, ClaimTime, Open
from plyproof.chain.matches.channel import MOVED_ON
from plyproof.chain.rpc.node import Receipt
from plyproof.dispute import challenge
from plyproof.engines.judge import Judge
from plyproof.errors import InputError, Reverted
from plyproof.play.seat import Reply, Seat


class Session(Seat):
    """The player's side of one match, played with the player's key.

    An action returns once it stands, with its receipt if it was a transaction.
    """

    def __init__(
        self,
        chain: Connection,
        bot: Bot,
        match: Match | None = None,
        *,
        bot_first: bool = False,
        judge: Judge | None = None,
        local_bot: BotPlayer | None = None,
        report: Report = silent,
        channel: Channel | None = None,
    ) -> None:
        super().__init__(chain, bot, match, bot_first=bot_first, judge=judge, channel=channel)
        self.local_bot, self.report = local_bot, report

    @property
    def opening_sent(self) -> bool:
        """Whether the match's opening may have gone out. It can be mined after an interruption."""
        return self.channel.opening_sent

    @property
    def bot_runs_here(self) -> bool:
        return self.local_bot is not None

    def play(self, move: str) -> Reply | None:
        """Make a move and return the bot's reply, or None if the match ends first."""
        self.move(move)
        return self.await_bot()

    def move(self, text: str) -> Receipt | None:
        return self._submit(self.move_action(text))

    def open(self) -> Match:
        """Open the match now. Otherwise that waits for the first move, which saves a transaction."""
        if self.match is None:
            self._submit(Open())
        assert self.match
        return self.match

    def await_bot(self, waiting: Callable[[int], None] | None = None, *, check: bool = True) -> Reply | None:
        """The bot's move, if one is due. A bot that misses its clock loses on time.

        `waiting` is told the seconds left on the clock of a bot that runs elsewhere. Without `check`, a
        bonded claim comes back at once as unverified: see `check_later`.
        """
        if not self.bot_to_move:
            return None
        due = (self.match.ply if self.match else 0) + 1
        self.open()
        while self.bot_to_move:
            if self.local_bot:
                self._run_local_bot(self.local_bot)
            else:
                self._wait_a_moment(waiting)
            self.refresh()
        return self.reply(due, check=check) if self.open().ply >= due else None

    def resign(self) -> Receipt | None:
        self.open()
        return self._submit(self.resign_action())

    def claim_time(self) -> Receipt | None:
        return self._submit(self.time_action())

    def claim_repetition(self) -> Receipt | None:
        return self._submit(self.repetition_action())

    def challenge(self, ply: int, *, force: bool = False, confirm: Confirm = agree) -> Dispute:
        """Dispute one of the bot's claims, and play the dispute to its end."""
        if self.match is None:
            raise InputError("The bot has made no claim yet.")
        try:
            defend = self.local_bot is not None
            return challenge(
                self.chain,
                self.match.id,
                ply,
                force=force,
                defend=defend,
                judge=self.judge,
                confirm=confirm,
                report=self.report,
            )
        finally:
            self.refresh()

    def _submit(self, action: Action) -> Receipt | None:
        return self.channel.submit("player", action, self.report)

    def _run_local_bot(self, player: BotPlayer) -> None:
        def refused(words: str) -> None:
            self.report(f"The bot tried {words}, and the contract refused it as not optimal.")

        if refusal := player.take_turn(self.channel, refused):
            raise refusal

    def _wait_a_moment(self, waiting: Callable[[int], None] | None) -> None:
        left = self.seconds_left() or 0
        if waiting:
            waiting(max(left, 0))
        if left < 0:
            try:
                self._submit(ClaimTime())
                return
            except Reverted as revert:
                if revert.name not in MOVED_ON:
                    raise
        self.channel.wait()
