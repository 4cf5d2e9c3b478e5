"""What the requests to one site share: the chain, the worker pools, and who signs."""

import asyncio
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from typing import Annotated, Any
from weakref import WeakValueDictionary

from fastapi import Depends, Request

from plyproof._util.units import format_ether, parse_address
from plyproof.chain import Connection
from plyproof.chain.accounts import Role
from plyproof.chain.arena.replays import ReplayReader
from plyproof.chain.contracts.records import Bot
from plyproof.chain.matches import MatchState
from plyproof.chain.rpc.node import Call, quantity
from plyproof.chain.tx.fees import gas_limit
from plyproof.engines.judge import Judge
from plyproof.errors import InputError, NodeError
from plyproof.host import Host
from plyproof.play.credits import Credit, itemize
from plyproof.web.effects import Effect, has_queued
from plyproof.web.feed import Feed
from plyproof.web.fields import Signed
from plyproof.web.pools import WorkerPool
from plyproof.web.profiles import Profile
from plyproof.web.refusals import Refusal

Json = dict[str, Any]

CHECK_SECONDS = 20.0
"""For checking one claim, and for a hint."""
MOVE_SECONDS = 120.0
"""For a local bot's move, and for a move in a dispute."""
_WATCHED_MATCHES = 256


def pending_time(chain: Connection) -> int:
    """The time by which the node would judge a transaction now.

    A development node may mine nothing until it is sent something, while its clock runs on.
    """
    if chain.local and not chain.traits.mines_on_demand:
        with suppress(NodeError):
            return chain.node.ask(
                lambda it: quantity(it["timestamp"]), "eth_getBlockByNumber", "pending", False
            )
    return chain.node.head().timestamp


@dataclass(frozen=True)
class Public:
    """What an operator's public site has, and a local one has not."""

    host: Host
    profiles: Mapping[int, Profile]
    checks_p256: bool
    """Whether the chain can check the signatures of a browser's key."""


class Site:
    def __init__(self, chain: Connection, public: Public | None = None) -> None:
        """Raises at once if the chain has no arena that can be used."""
        self.chain, self.public = chain, public
        self.signs = chain.traits.holds_all_keys and public is None
        """Whether the server signs for its visitor. A public one never does."""
        if not chain.traits.holds_all_keys or chain.has_arena():
            _ = chain.arena
        self.player = chain.sender("player").address if self.signs else None
        """The account that the server signs for. It has none where a wallet signs."""
        judge = Judge(CHECK_SECONDS)
        self.moving, self.checking, self.exploring = WorkerPool(judge), WorkerPool(judge), WorkerPool(judge)
        self.signed_play = ThreadPoolExecutor(3, "signed play")
        """Its requests are short. More threads would only fight the searches for the GIL."""
        self.feed = Feed(chain)
        self.ledger = chain.folder.name
        """Tells this chain from another with the same id."""
        self.credits = lru_cache(_WATCHED_MATCHES)(self._credits)
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._watched = lru_cache(_WATCHED_MATCHES)(lambda _: (ReplayReader(chain.arena), Lock()))

    @property
    def served(self) -> tuple[int, ...] | None:
        """A public site shows these bots only, so that no stranger's terms decide what it searches."""
        return tuple(self.public.host.offers().bots) if self.public else None

    def shows(self, bot_id: int) -> bool:
        return (served := self.served) is None or bot_id in served

    def bot(self, bot_id: int) -> Bot:
        if not self.shows(bot_id):
            raise Refusal(404, f"Bot {bot_id} is not served here.")
        return self.chain.arena.bot(bot_id)

    def bot_of(self, match_id: int) -> Bot:
        return self.bot(self.chain.arena.match(match_id).bot_id)

    def state(self, match_id: int, replays: ReplayReader | None = None) -> MatchState:
        """Its clock is the node's alone, so that every request sees the same one."""
        chain, match = self.chain, self.chain.arena.match(match_id)
        bot, replays = self.bot(match.bot_id), replays or ReplayReader(chain.arena)
        return MatchState.on_ledger(chain.game_of(bot), bot, match, replays, lambda: pending_time(chain))

    def _credits(self, account: str, total: int, nonce: int) -> list[Credit]:
        """The nonce tells a credit from an equal one that has been collected."""
        return itemize(self.chain.arena, account, total)

    @contextmanager
    def watching(self, match_id: int) -> Iterator[MatchState]:
        """Its moves are kept between requests, so that reading again costs the node only new ones."""
        replays, lock = self._watched(match_id)
        with lock:
            yield self.state(match_id, replays)

    def turn(self, match_id: int) -> asyncio.Lock:
        """Held while changing a match, so that of two tabs that act at once the second is told so."""
        return self._turns.setdefault(match_id, asyncio.Lock())

    def viewer(self, given: str | None) -> str | None:
        """None for a visitor with no wallet."""
        return self.player or (None if given is None else parse_address(given))

    def account(self, given: str | None) -> str:
        if self.player:
            return self.player
        if given is None:
            raise InputError("On this chain a wallet signs. Connect one, and name its account.")
        return parse_address(given)

    def require_signer(self) -> None:
        """Refuse a request for a transaction that neither the server nor a wallet could sign."""
        if self.chain.embedded and not self.signs:
            raise Refusal(403, "A public site signs for nobody, and no wallet reaches the embedded chain.")

    def deliver(self, call: Call, request: Signed, effect: Effect, role: Role = "player") -> Json:
        """Send a call if the server signs. Otherwise try it out, and return it for a wallet to sign."""
        self.require_signer()
        chain, sender = self.chain, self.account(request.account)
        answer = {"what": call.what, "effect": effect.model_dump()}
        if self.signs:
            return answer if request.dry_run else answer | {"tx": chain.sender(role).send(call).tx}
        if call.value and has_queued(chain, sender):
            raise Refusal(
                409, "This account has a transaction on its way. Wait for it, so that nothing is paid twice."
            )
        if (balance := chain.node.balance(sender)) <= call.value:
            needed = f"{format_ether(call.value)} and gas" if call.value else "gas"
            raise InputError(f"The account has {format_ether(balance)}, and {call.what} needs {needed}.")
        gas = gas_limit(chain.node.estimate(call, sender), chain.node.head())
        fields = call.fields(sender) | {"gas": hex(gas), "chainId": hex(chain.node.chain_id)}
        return answer | {"sign": fields}


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


SiteDependency = Annotated[Site, Depends(_site_of)]


async def _transacting(site: SiteDependency) -> Site:
    site.require_signer()
    return site


TransactingSite = Annotated[Site, Depends(_transacting)]
"""For a route that makes a transaction. It is refused before any work if nobody could sign that."""
