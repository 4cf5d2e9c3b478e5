"""A signed match in the terminal."""

import shlex

from plyproof.bot.terms import terms_in_words
from plyproof.cli.match_screen import RESULTS, MatchScreen
from plyproof.cli.target import Target
from plyproof.contracts.records import Ending, Match
from plyproof.errors import Declined, InputError
from plyproof.ether import format_ether
from plyproof.marks import marks_on
from plyproof.matches import Open
from plyproof.play import Reply, SignedSession
from plyproof.signed.protocol import NoAnswer, Unreachable
from plyproof.units import format_time


class SignedScreen(MatchScreen):
    _session: SignedSession

    def __init__(self, session: SignedSession, target: Target, *, stderr: bool) -> None:
        super().__init__(session, target, stderr=stderr)
        self.on_ledger: Match | None = None
        """The match's record or continuation, if this run made one."""
        self._closed = False
        """Whether the host has refused to go on."""

    def run(self) -> None:
        session = self._session
        if not session.signed.bot_signature:
            session.channel.submit("player", Open())
        elif session.signed.ending:
            # The run that ended it may have been killed before the host heard.
            session.channel.deliver()
        super().run()

    def _play(self) -> None:
        session = self._session
        try:
            super()._play()
        except NoAnswer as silence:
            self._say(str(silence), "yellow")
            self._closed = not isinstance(silence, Unreachable)
            if not self._offer_to_continue():
                raise
        if session.ending is Ending.BOT_RETIRED and not self.on_ledger:
            self._offer_to_continue()
        elif session.signed.ending and session.bot_runs_here and session.signed.ply and not self.on_ledger:
            self.on_ledger = session.record()

    def _introduce(self) -> None:
        session, bot, game = self._session, self._session.bot, self._session.game
        self._say(
            f"{game.title} against bot {bot.id}, by signed moves. You play {game.sides[session.bot_first]}.",
            "bold",
        )
        self._say(terms_in_words(bot.terms)[0])
        if not session.bot_runs_here:
            self._say(
                f"Its operator is {bot.operator}. Your node confirms its terms, and that the code is known."
            )
            for mark in marks_on(session.chain, bot):
                self._say(f"Warning: {mark.words}", "yellow")
            if (hosted := session.channel.hosted) and not hosted.will_record:
                self._say(
                    "The operator will not pay to record this match. You can, with `plyproof record`.",
                    "yellow",
                )
        if session.signed.ply > session.bot_first:
            self._say(f"Resuming at ply {session.signed.ply}, from {session.path}.", "dim")
        self._say(f"{game.instructions} Type `help` for more.", "dim")

    def _offer_to_continue(self) -> bool:
        session = self._session
        if not session.signed.ply:
            return False
        try:
            self.on_ledger = session.continue_on_chain(confirm=self._target.confirm)
        except Declined:
            self._say(f"It can be continued on chain until {format_time(session.signed.opening.expires)}.")
        return self.on_ledger is not None

    def _offer_challenge(self, reply: Reply) -> None:
        session = self._session
        if session.ending.by_dispute:
            return
        stake = f"Record it and challenge, staking {format_ether(session.bot.terms.stake)}?"
        if self._target.confirm(
            stake if session.bot.bonded else "Record it, so that the contract refutes it?"
        ):
            try:
                self.on_ledger, _ = session.refute(reply.ply)
                return
            except InputError as error:
                self._say(str(error), "red")
        self._suggest("Anyone with the transcript can refute it", f"challenge --file {self._kept_path()}")

    def _challenge(self, ply: int) -> None:
        confirm = self._target.confirm_on(self._session.chain)
        self.on_ledger, _ = self._session.refute(ply, confirm=confirm)

    def _kept_path(self) -> str:
        return shlex.quote(str(self._session.path))

    def _conclude(self) -> None:
        session, hosted = self._session, self._session.channel.hosted
        if not session.signed.ply:
            self._say("No move was made, so there is no transcript.", "dim")
            return
        if session.over:
            self._draw()
            result, style = RESULTS[session.ending.result]
            self._say(f"{result}. The match is over: {session.ending.words}.", style)
        if session.over or self.on_ledger or self._closed:
            session.put_away()
        if self.on_ledger and self.on_ledger.continued:
            return
        if session.over and not self.on_ledger:
            if hosted and hosted.will_record and hosted.state == "over":
                self._say("The operator says that it will record the match within a minute.")
            else:
                self._suggest("To put it on the ledger", f"record {self._kept_path()}")
        if not session.signed.ending and not self.on_ledger:
            where = f"--url {session.site}" if session.site else f"--signed --bot {session.bot.id}"
            self._suggest("Resume with", f"play {where} --save {self._kept_path()}")
        self._suggest("Check the transcript", f"audit --file {self._kept_path()}")
