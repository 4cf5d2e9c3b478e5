"""What the judges of one process have found, or are searching now, in front of any store."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from plyproof.engines.searches.result import Searched
from plyproof.engines.searches.store import Key, SearchStore
from plyproof.search.deepening import check_time

_REMEMBERED = 100_000
_POLL_SECONDS = 0.02


class Memory:
    """Any thread may call it."""

    def __init__(self, store: SearchStore | None) -> None:
        self.store = store
        self.searched: dict[Key, Searched] = {}
        self.timeouts: set[tuple[Key, int]] = set()
        """The positions and moves that had all of the time, in vain. They never reach the store."""
        self._searching: set[Key] = set()
        self._changed = threading.Condition()

    def read(self, key: Key, move: int) -> Searched | None:
        known = self.searched.get(key)
        if self.store and (known is None or known.score(move) is None) and (kept := self.store.read(key)):
            return self._remember(key, kept)
        return known

    def write(self, key: Key, move: int, searched: Searched) -> None:
        known = self.searched.get(key)
        if known is None or known.score(move) is None:
            searched = self._remember(key, searched)
            if self.store:
                self.store.write(key, searched)

    @contextmanager
    def turn(self, key: Key, deadline: float) -> Iterator[None]:
        """Wait for any other thread that is searching the position, whose result will save the work."""
        while not self._take(key):
            check_time(deadline)
        try:
            yield
        finally:
            with self._changed:
                self._searching.remove(key)
                self._changed.notify_all()

    def _take(self, key: Key) -> bool:
        with self._changed:
            free = self._changed.wait_for(lambda: key not in self._searching, _POLL_SECONDS)
            if free:
                self._searching.add(key)
            return free

    def _remember(self, key: Key, searched: Searched) -> Searched:
        with self._changed:
            if len(self.searched) + len(self.timeouts) >= _REMEMBERED:
                self.searched.clear()
                self.timeouts.clear()
            if known := self.searched.get(key):
                searched = searched._replace(scores=known.scores | searched.scores)
            self.searched[key] = searched
        return searched
