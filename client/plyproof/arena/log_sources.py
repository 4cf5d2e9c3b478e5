"""Fetching moves from whichever of a chain's nodes still has them. The stored hashes prove them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from plyproof.arena.binding import Arena
from plyproof.arena.logs import LogReader, Trail
from plyproof.contracts.records import LogPosition
from plyproof.errors import NodeError


class LogSources:
    """A node that refuses is left by the transport. This is for one that answers with no logs."""

    def __init__(self, arena: Arena) -> None:
        self._arena, self._usual = arena, LogReader(arena)
        self._archive: LogReader | None = None
        """Another node that has had what the usual one lacked. It is asked first from then on."""

    def follow(self, event: str, trails: Sequence[Trail]) -> None:
        for reader in self._readers():
            trails = [trail for trail in trails if not trail.complete]
            if reader is self._usual:
                reader.follow(event, trails)
            else:
                with suppress(NodeError):
                    reader.follow(event, trails)
                if any(trail.complete for trail in trails):
                    self._archive = reader
            if all(trail.complete for trail in trails):
                return

    def first_log(
        self, event: str, subject: int, first: int, last: int, fits: Callable[[int], bool] = lambda _: True
    ) -> LogPosition | None:
        """As `LogReader.first_log`, from the first node that has one."""
        for reader in self._readers():
            try:
                if found := reader.first_log(event, subject, first, last, fits):
                    return found
            except NodeError:
                if reader is self._usual:
                    raise
        return None

    def _readers(self) -> Iterator[LogReader]:
        arena = self._arena
        yield from filter(None, (self._archive, self._usual))
        yield from (LogReader(Arena(node, arena.address, arena.release)) for node in arena.node.others())
