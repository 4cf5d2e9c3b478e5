"""What the requests to one site share: the chain, the worker pools, and who signs."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import Annotated, Any
from weakref import WeakValueDictionary

from fastapi import Depends, Request

from plyproof.chain import Connection
from plyproof.chain.accounts import Role
from plyproof.errors import InputError
from plyproof.ether import format_ether
from plyproof.judge import Judge
from plyproof.play import Seat
from plyproof.rpc.node import Call
from plyproof.tx.fees import gas_limit
from plyproof.units import parse_address
from plyproof.web.pools import WorkerPool

Json = dict[str, Any]

CHECK_SECONDS = 20.0
"""For checking one claim, and for a hint."""
MOVE_SECONDS = 120.0
"""For a local bot's move, and for a move in a dispute."""
_WATCHED_MATCHES = 256


class Site:
    def __init__(self, chain: Connection) -> None:
        """Raises at once if the chain has no arena that can be used."""
        self.chain = chain
        if not chain.traits.holds_all_keys or chain.has_arena():
            _ = chain.arena
        self.player = chain.sender("player").address if chain.traits.holds_all_keys else None
        """The account that the server signs for. It has none where a wallet signs."""
        judge = Judge(CHECK_SECONDS)
        self.moving, self.checking, self.exploring = WorkerPool(judge), WorkerPool(judge), WorkerPool(judge)
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._watched = lru_cache(_WATCHED_MATCHES)(lambda match_id: (self.seat(match_id), Lock()))

    def seat(self, match_id: int, judge: Judge | None = None) -> Seat:
        match = self.chain.arena.match(match_id)
        return Seat(self.chain, self.chain.arena.bot(match.bot_id), match, judge=judge)

    @contextmanager
    def watching(self, match_id: int) -> Iterator[Seat]:
        """A seat that is kept between requests, so that a page which polls costs the node only new moves."""
        kept, lock = self._watched(match_id)
        with lock:
            now = self.seat(match_id)
            # A reorg can give a match's number to another game.
            if now.game is kept.game:
                kept.bot, kept.match, kept.bot_first = now.bot, now.match, now.bot_first
                now = kept
            yield now

    def turn(self, match_id: int) -> asyncio.Lock:
        """Held while changing a match, so that of two tabs that act at once the second is told so."""
        return self._turns.setdefault(match_id, asyncio.Lock())

    def account(self, given: str | None) -> str:
        if self.player:
            return self.player
        if given is None:
            raise InputError("On this chain a wallet signs. Connect one, and name its account.")
        return parse_address(given)

    def deliver(self, call: Call, account: str | None, role: Role = "player") -> Json:
        """Send a call on the embedded chain. Anywhere else, try it out and return it for a wallet to sign."""
        chain, sender = self.chain, self.account(account)
        if chain.traits.holds_all_keys:
            return {"tx": chain.sender(role).send(call).tx}
        if (balance := chain.node.balance(sender)) <= call.value:
            needed = f"{format_ether(call.value)} and gas" if call.value else "gas"
            raise InputError(f"The account has {format_ether(balance)}, and {call.what} needs {needed}.")
        gas = gas_limit(chain.node.estimate(call, sender), chain.node.head())
        fields = call.fields(sender) | {"gas": hex(gas), "chainId": hex(chain.node.chain_id)}
        return {"sign": fields, "what": call.what}


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


SiteDependency = Annotated[Site, Depends(_site_of)]
