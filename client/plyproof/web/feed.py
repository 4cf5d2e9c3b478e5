"""Telling every open page that the ledger has changed, or that the node has gone, by server-sent events."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from threading import BoundedSemaphore, Thread

from plyproof.chain import Connection
from plyproof.errors import PlyproofError

HEARTBEAT = 2.0
"""A page that hears nothing for three of these says that the site has gone."""
SILENCE = 6.0
"""The seconds without an answer after which the node counts as gone."""
STREAM_SECONDS = 60.0
"""A stream ends by itself, and the page opens another, so that no server waits on one for ever."""
_LEAST_POLL = 0.5
_MOST_PROBES = 32


class Feed:
    """One watch on the node for all pages. It asks nothing while no page is open."""

    def __init__(self, chain: Connection) -> None:
        self._node, self._poll = chain.node, max(chain.traits.poll, _LEAST_POLL)
        self._state: dict[str, str | bool | None] = {"block": None, "node": True}
        self._listeners: set[asyncio.Event] = set()
        self._watch: asyncio.Task[None] | None = None
        self._probes = BoundedSemaphore(_MOST_PROBES)
        self._answered = 0.0
        self._closed = False

    def close(self) -> None:
        """End every stream, since the server is stopping."""
        self._closed = True
        self._wake()

    async def stream(self) -> AsyncIterator[str]:
        changed, end = asyncio.Event(), time.monotonic() + STREAM_SECONDS
        self._listeners.add(changed)
        if self._watch is None or self._watch.done():
            self._watch = asyncio.create_task(self._follow())
        try:
            yield "retry: 500\n\n"
            while not self._closed and time.monotonic() < end:
                changed.clear()
                yield f"data: {json.dumps(self._state)}\n\n"
                with suppress(TimeoutError):
                    async with asyncio.timeout(HEARTBEAT):
                        await changed.wait()
        finally:
            self._listeners.remove(changed)

    async def _follow(self) -> None:
        loop, self._answered = asyncio.get_running_loop(), time.monotonic()
        while self._listeners:
            answered = asyncio.Event()
            # A request to a hung node takes minutes to fail. It is left behind, and a new one sees it return.
            if self._probes.acquire(blocking=False):
                Thread(target=self._probe, args=(loop, answered), daemon=True).start()
            with suppress(TimeoutError):
                await asyncio.wait_for(answered.wait(), SILENCE / 4)
            if time.monotonic() - self._answered > SILENCE:
                self._publish(node=False)
            await asyncio.sleep(self._poll if answered.is_set() else _LEAST_POLL)

    def _probe(self, loop: asyncio.AbstractEventLoop, answered: asyncio.Event) -> None:
        def heard(block: str) -> None:
            self._answered = time.monotonic()
            self._publish(block=block, node=True)
            answered.set()

        # RuntimeError: the loop has closed.
        try:
            with suppress(PlyproofError, RuntimeError):
                loop.call_soon_threadsafe(heard, self._node.head().hash)
        finally:
            self._probes.release()

    def _publish(self, **changes: str | bool) -> None:
        if self._state | changes != self._state:
            self._state |= changes
            self._wake()

    def _wake(self) -> None:
        for listener in self._listeners:
            listener.set()
