"""When the next block is due, learnt from the blocks that have come."""

import time
from collections import deque

from plyproof.rpc.node import Block

_LONGEST_INTERVAL = 30
"""Seconds. Blocks that are further apart are taken to come on demand."""


class Pace:
    """On a chain with regular blocks it finds their rhythm, so that about one look is spent on each."""

    def __init__(self) -> None:
        self._intervals: deque[float] = deque(maxlen=4)
        self._head: Block | None = None
        self._came_at = 0.0
        """About when the node got the latest block."""
        self._aimed_at: float | None = None

    @property
    def interval(self) -> float:
        """The seconds between blocks, or zero if they keep no rhythm. A missed slot does not count."""
        shortest = min(self._intervals, default=0)
        regular = sum(interval <= shortest + 1 for interval in self._intervals) > 1
        return shortest if regular and shortest <= _LONGEST_INTERVAL else 0

    def note(self, head: Block) -> None:
        """Take in the result of a look."""
        last, aimed_at, self._head, self._aimed_at = self._head, self._aimed_at, head, None
        if last and head.number > last.number:
            self._intervals.append((head.timestamp - last.timestamp) / (head.number - last.number))
            self._came_at = min(aimed_at or float("inf"), time.monotonic())

    def wait(self, poll: float) -> float:
        """Seconds until the next look: until a block is due, and `poll` while one is late."""
        # Each look is a little earlier than the last, until one is too early. So none is ever very late.
        due, now = self._came_at + self.interval - poll / 8, time.monotonic()
        if self.interval <= poll or due <= now:
            return poll
        self._aimed_at = due
        return due - now
