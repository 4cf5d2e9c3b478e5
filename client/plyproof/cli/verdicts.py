"""The verdict on each of the bot's claims, in a terminal match. A slow check is shown when it ends."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Lock

from plyproof._util.reporting import counted
from plyproof.audit.words import search_in_words
from plyproof.play import Reply, Session

_MOMENT = 0.5
"""Seconds for which the prompt is held back, so that a quick verdict stands beside its move."""
_ON_LEAVING = 10
"""Seconds for the last checks, if the player leaves a match whose clock still runs."""


class Verdicts:
    def __init__(self, session: Session, say: Callable[[str, str], None]) -> None:
        self._session, self._say = session, say
        self._search = search_in_words(session.bot.terms)
        self._unfinished: dict[Future[Reply], Reply] = {}
        self._false: deque[Reply] = deque()
        self._lock = Lock()

    def show(self, reply: Reply) -> None:
        session = self._session
        gas = f" ({reply.gas:,} gas)" if reply.gas else ""
        if session.checked_by_contract:
            self._say(f"The contract accepted it as optimal at {self._search}{gas}.", "green")
            return
        arrival = f"Bonded claim recorded{gas}." if reply.tx else "The claim is signed."
        if reply.verdict == "unverified" and not session.bot_runs_here:
            check = session.check_later(reply)
            if not wait([check], _MOMENT).done:
                self._say(f"{arrival} It is being checked in the background.", "dim")
                self._unfinished[check] = reply
                check.add_done_callback(self._show_late)
                return
            reply = reply if check.exception() else check.result()
        self._show(arrival, reply)

    def next_false(self) -> Reply | None:
        """Each false claim, once."""
        return self._false.popleft() if self._false else None

    def finish(self) -> None:
        """Wait for the checks that still run, and name those that take too long."""
        session = self._session
        done, late = wait(list(self._unfinished), session.judge.seconds if session.over else _ON_LEAVING)
        for check in done:
            self._show_late(check)
        with self._lock:
            self._unfinished.clear()
        for check in late:
            check.cancel()
        if late:
            self._say(f"The check of {counted(len(late), 'claim')} did not finish: unverified.", "yellow")

    def _show_late(self, check: Future[Reply]) -> None:
        with self._lock:
            if reply := self._unfinished.pop(check, None):
                reply = reply if check.exception() else check.result()
                self._show(f"\nPly {reply.ply}, {reply.spoken}.", reply)

    def _show(self, lead: str, reply: Reply) -> None:
        if reply.verdict == "optimal":
            self._say(f"{lead} Recomputed locally: optimal at {self._search}.", "green")
        elif reply.verdict == "unverified":
            self._say(f"{lead} The local check did not finish: unverified.", "yellow")
        else:
            fault = f"{reply.better} is better" if reply.better else "that is not its score"
            self._say(f"{lead} It is FALSE at {self._search}: {fault}.", "bold red")
            self._false.append(reply)
