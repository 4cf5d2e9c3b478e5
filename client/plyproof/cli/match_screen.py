"""A match in the terminal: the board, the prompt and the commands."""

import sys
from collections.abc import Callable

from plyproof.audit.words import search_in_words
from plyproof.bot.terms import terms_in_words
from plyproof.chain.reverts import Reverted
from plyproof.chain.sender import Unfunded
from plyproof.chain.units import format_duration, format_ether, format_time
from plyproof.cli.deploy import where
from plyproof.cli.output import console
from plyproof.cli.target import Target
from plyproof.cli.typing_in import typed_lines
from plyproof.errors import InputError, quote
from plyproof.play import Reply, Session
from plyproof.reporting import Declined

_HELP = """\
hint         the best move at the bot's depth
board        draw the board again
draw         claim a draw by threefold repetition
challenge N  dispute a bonded bot's claim at ply N, by default its last
resign       give up
quit         leave, to resume later"""
_RESULTS = {"player": ("You win", "bold green"), "bot": ("You lose", "bold red"), "draw": ("Draw", "bold")}


class MatchScreen:
    def __init__(self, session: Session, target: Target, *, stderr: bool) -> None:
        self._session, self._target = session, target
        self._console = console(stderr=stderr)
        self._lines = typed_lines()

    def run(self) -> None:
        session = self._session
        self._introduce()
        try:
            self._check_earlier_claims()
            while not session.over:
                if session.bot_to_move:
                    self._bot_moves()
                else:
                    self._draw()
                    if not self._player_moves():
                        break
        finally:
            self._conclude()

    def _say(self, text: str = "", style: str | None = None) -> None:
        self._console.print(text, style=style, markup=False)

    def _introduce(self) -> None:
        session, bot, game = self._session, self._session.bot, self._session.game
        side = game.sides[session.bot_first]
        self._say(f"{game.title} against bot {bot.id}. You play {side}.", "bold")
        terms = terms_in_words(bot.terms)
        if session.local_bot:
            self._say(terms[0])
        else:
            for line in terms:
                self._say(line)
            self._say(f"Its operator is {bot.operator}. The arena and the rules are known code.")
        self._say(f"{game.instructions} Type `help` for more.", "dim")
        if session.match is None and bot.terms.fee:
            question = f"Pay the entry fee of {format_ether(bot.terms.fee)}, and gas for each move?"
            if not self._target.confirm_on(session.chain)(question):
                raise Declined

    def _check_earlier_claims(self) -> None:
        """A resumed match may hold claims that arrived while the player was away."""
        match = self._session.match
        if match and not self._session.over and match.bot_has_moved and not match.bot_to_move:
            self._show_reply(self._session.reply(match.ply))

    def _draw(self) -> None:
        session = self._session
        self._console.print(f"\n{session.game.draw(session.position, int(session.bot_first))}\n")

    def _player_moves(self) -> bool:
        """Ask until the match changes. Returns False if the player leaves."""
        session, before = self._session, self._session.match
        if not session.local_bot and (left := session.seconds_left()) is not None:
            self._say(f"Your clock: {format_duration(left)}.", "dim")
        while session.match == before and not session.over:
            self._console.print("Your move: ", end="", style="bold")
            line = next(self._lines, None)
            if line is None or not sys.stdin.isatty():
                self._say("".join(filter(str.isprintable, (line or "")[:40])))
            if line is None or line.lower() in ("quit", "exit"):
                return False
            try:
                self._obey(line)
            except Unfunded:
                raise
            except (InputError, Reverted) as error:
                self._say(str(error), "red")
        return True

    def _obey(self, line: str) -> None:
        session = self._session
        word, _, rest = line.lower().partition(" ")
        commands: dict[str, Callable[[], object]] = {
            "": lambda: None,
            "help": lambda: self._say(f"{session.game.instructions}\n{_HELP}"),
            "hint": lambda: self._say("Try {} ({}).".format(*session.hint())),
            "board": self._draw,
            "draw": session.claim_repetition,
            "resign": session.resign,
        }
        if word == "challenge":
            if rest and not (rest.isdecimal() and len(rest) < 5):
                raise InputError(f"{quote(rest)} is not the number of a ply.")
            self._challenge(int(rest) if rest else session.match.ply if session.match else 0)
        elif line.lower() in commands:
            commands[word]()
        else:
            opening = session.match is None
            session.move(line)
            if opening and session.match:
                self._say(f"This is match {session.match.id}.", "dim")

    def _bot_moves(self) -> None:
        session = self._session
        if session.match is None:
            self._say(f"This is match {session.open().id}.", "dim")
        if session.local_bot:
            reply = session.await_bot()
        else:
            if not self._console.is_terminal:
                self._say(f"Waiting for the bot, which has {format_duration(session.seconds_left() or 0)}.")
            with self._console.status("Waiting for the bot") as status:
                reply = session.await_bot(
                    lambda left: status.update(f"Waiting for the bot: {format_duration(left)} on its clock")
                )
        if reply:
            self._show_reply(reply)

    def _show_reply(self, reply: Reply) -> None:
        session, search = self._session, search_in_words(self._session.bot.terms)
        gas = f" ({reply.gas:,} gas)" if reply.gas else ""
        self._say(f"The bot plays {reply.spoken}: {reply.words}.", "bold")
        if not session.bot.bonded:
            self._say(f"The contract accepted it as optimal at {search}{gas}.", "green")
        elif reply.verdict == "optimal":
            self._say(f"Bonded claim recorded{gas}. Recomputed locally: optimal at {search}.", "green")
        elif reply.verdict == "unverified":
            self._say(f"Bonded claim recorded{gas}. The local check did not finish: unverified.", "yellow")
        else:
            fault = f"{reply.better} is better" if reply.better else "that is not its score"
            self._say(f"Bonded claim recorded{gas}. It is FALSE at {search}: {fault}.", "bold red")
            self._offer_challenge(reply)
        if link := session.chain.link("tx", reply.tx):
            self._say(link, "dim")

    def _offer_challenge(self, reply: Reply) -> None:
        session, match = self._session, self._session.open()
        if self._target.confirm(f"Challenge it, staking {format_ether(session.bot.terms.stake)}?"):
            session.challenge(reply.ply)
        else:
            self._say(
                f"`plyproof challenge {match.id} {reply.ply}` can dispute it until at least "
                f"{format_time(match.challenges_close(session.bot))}.",
                "dim",
            )

    def _challenge(self, ply: int) -> None:
        self._session.challenge(ply, confirm=self._target.confirm_on(self._session.chain))

    def _conclude(self) -> None:
        session = self._session
        if session.match is None:
            self._say("No move was made, so no match was opened.", "dim")
        elif session.over:
            self._draw()
            result, style = _RESULTS[session.ending.result]
            self._say(f"{result}. Match {session.match.id} is over: {session.ending.words}.", style)
            self._say(f"Check it: plyproof audit {session.match.id}{where(session.chain)}", "dim")
            if session.bot.terms.fee and not session.match.bot_has_moved:
                self._say("`plyproof withdraw` returns your entry fee.", "dim")
        else:
            self._say(f"Resume with: plyproof play --match {session.match.id}{where(session.chain)}", "dim")
