"""The transposition table."""

import sys
from collections.abc import Hashable
from itertools import islice
from typing import Any, Generic

from plyproof.games.base import M

MEGABYTE = 1 << 20
DEFAULT_TABLE_BYTES = 64 * MEGABYTE

UPPER, EXACT, LOWER = -1, 0, 1
"""What a score says about the value: that it is at most, exactly or at least that."""

Entry = tuple[int, tuple[M, ...], int, int]
"""A score, its line, its kind of bound and its remaining depth. Past its first move, only an EXACT line
means anything."""

# A dictionary's cost for each entry just after it has grown, when it is emptiest.
_SLOT_BYTES = 120
_SAMPLE = 16


class Table(Generic[M]):
    """Entries by key, within a memory limit.

    The search reads and writes `entries` itself, which saves a call at every node. In return it calls
    `make_room` whenever it holds more than `room` entries.
    """

    def __init__(self, limit: int = DEFAULT_TABLE_BYTES) -> None:
        self.limit = limit
        self.entries: dict[Hashable, Entry[M]] = {}
        self.room = 0

    def make_room(self) -> None:
        """Weigh the newest entries, since keys are any size. At the limit, keep only the deepest half."""
        entries = self.entries
        sample = list(islice(reversed(entries.items()), _SAMPLE))
        capacity = self.limit // (_SLOT_BYTES + sum(map(_weigh, sample)) // len(sample))
        if len(entries) > capacity:
            keys = sorted(entries, key=lambda key: entries[key][3])
            for key in islice(keys, len(keys) - capacity // 2):
                del entries[key]
        self.room = min(capacity, 8 * len(entries) + 8)


def _weigh(thing: Any) -> int:
    parts = thing if isinstance(thing, tuple | frozenset) else ()
    return sys.getsizeof(thing) + sum(map(_weigh, parts))
