"""Fetches the moves of matches and disputes, through nodes that cap, lag and prune.

The arena stores the block of a last move, and each event names the block of the move before. The reader
walks those pointers backwards, so its requests grow with the number of moves and not with the chain.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from eth_abi.abi import decode
from eth_abi.exceptions import DecodingError

from plyproof._util.units import checksummed
from plyproof.chain.arena.binding import Arena
from plyproof.chain.arena.history import unpack_plies
from plyproof.chain.contracts.abi import Member
from plyproof.chain.contracts.records import Ending, LogPosition, Match, Opening, Record, Step
from plyproof.chain.rpc.transport import RpcError, attempts, is_pruned
from plyproof.errors import InconclusiveError, NodeError

FIRST_SPAN = 2048
SCAN_REQUESTS = 1000
"""The most requests spent searching the chain when the pointers lead nowhere."""
_PROBE_AFTER = 8
_WALKS = 5
_INDEXED = 3
"""The arguments of MatchRecorded that are topics."""


@dataclass
class Trail:
    """The moves of one match or dispute that are still to be found, from the last one backwards."""

    id: int
    number: int
    """The latest move that is missing."""
    block: int
    """Where the pointers say that it is."""
    known: Sequence[Step] = ()
    """The first moves, which need no fetching."""
    found: list[Step] = field(default_factory=list)
    refusal: str | None = None
    pruned: bool = False
    """Whether a node has said that it has discarded the block."""
    searched_to: int | None = None
    """The lowest block that was searched, where the pointers lead nowhere."""
    recorded: bool = False
    """Whether the first moves share one event, MatchRecorded."""
    one_block: bool = False
    record: Record | None = None

    @classmethod
    def of_match(cls, match: Match, known: Sequence[Step] = (), record: Record | None = None) -> "Trail":
        usable = known[: match.ply] if record or not match.recorded else ()
        trail = cls(match.id, match.ply, match.last_block, usable, recorded=match.recorded)
        if match.recorded:
            trail.record, trail.one_block = record, not match.continued
        return trail

    @property
    def complete(self) -> bool:
        return self.number <= len(self.known)

    @property
    def steps(self) -> list[Step]:
        return [*self.known, *reversed(self.found)]

    @property
    def lowest_block(self) -> int:
        """No missing move is in an earlier block."""
        if self.one_block or self.number == len(self.known) + 1:
            return self.block
        return min(self.known[-1].block, self.block) if self.known else 0


class LogReader:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._span = FIRST_SPAN
        self._refused_span: int | None = None
        self._successes = 0
        self._pointers_work: bool | None = None

    def follow(self, event: str, trails: Sequence[Trail]) -> None:
        """Complete the trails as far as the node allows. `event` is "Moved" or "DisputeMoved"."""
        for last in attempts(_WALKS):
            trails = [trail for trail in trails if not trail.complete]
            if self._pointers_work is not False:
                # A node may cut a long answer short without a word, so the last walk goes block by block.
                self._walk(event, trails, narrow=last)
            if all(trail.complete for trail in trails):
                return
            if not self._trusts_pointers():
                self._scan(event, trails)
                return

    def first_log(
        self, event: str, subject: int, first: int, last: int, fits: Callable[[int], bool]
    ) -> LogPosition | None:
        """Search forwards through these blocks for an event about a match or a bot.

        `fits` takes the first word of the event's data.
        """
        topics = [self._arena.events[event].topic, f"{subject:#066x}"]
        for _ in range(SCAN_REQUESTS):
            if first > last:
                break
            end = min(first + self._span - 1, last)
            query = {"address": self._arena.address, "fromBlock": hex(first), "toBlock": hex(end)}
            try:
                found = self._arena.node.ask(
                    partial(_positions, fits), "eth_getLogs", query | {"topics": topics}
                )
            except RpcError:
                if first == end:
                    break
                self._shrink(end - first + 1)
                continue
            if found:
                return min(found)
            self._grow(end - first + 1)
            first = end + 1
        return None

    def _trusts_pointers(self) -> bool:
        if self._pointers_work is None:
            try:
                self._pointers_work = self._arena.node.has_own_numbers
            except InconclusiveError:
                return False
            if not self._pointers_work:
                # What was refused may only have been blocks that this chain does not have.
                self._span, self._refused_span = FIRST_SPAN, None
        return self._pointers_work

    def _walk(self, event: str, trails: Sequence[Trail], *, narrow: bool) -> None:
        while trails:
            last = max(trail.block for trail in trails)
            lowest = max(min(trail.lowest_block for trail in trails), self._arena.deployment_block)
            first = last if narrow else min(max(last - self._span + 1, lowest), last)
            group = [trail for trail in trails if trail.block >= first]
            if self._fetch(event, group, first, last):
                # A trail that still points into this range has gone cold.
                trails = [trail for trail in trails if not trail.complete and trail.block < first]

    def _scan(self, event: str, trails: Sequence[Trail]) -> None:
        """Search back from the head: on Arbitrum, a contract's block numbers are another chain's."""
        last = self._arena.node.head().number
        for trail in trails:
            trail.searched_to = last
        for _ in range(SCAN_REQUESTS):
            trails = [trail for trail in trails if not trail.complete]
            if not trails or last < 0:
                return
            first = max(last - self._span + 1, 0)
            if self._fetch(event, trails, first, last):
                if any(trail.refusal for trail in trails):
                    return
                last = first - 1
                for trail in trails:
                    trail.searched_to = first

    def _fetch(self, event: str, trails: Sequence[Trail], first: int, last: int) -> bool:
        """Advance the trails through a range of blocks. False means: ask again for fewer blocks."""
        topic = self._arena.events[event].topic
        recorded = self._arena.events["MatchRecorded"] if any(trail.recorded for trail in trails) else None
        query = {
            "address": self._arena.address,
            "fromBlock": hex(first),
            "toBlock": hex(last),
            "topics": [
                [topic, recorded.topic] if recorded else topic,
                [f"{trail.id:#066x}" for trail in trails],
            ],
        }
        try:
            events, records = self._arena.node.ask(partial(_decode, recorded), "eth_getLogs", query)
        except RpcError as error:
            # Providers word their caps in many ways, so any refusal is taken as "too much".
            if first < last:
                self._shrink(last - first + 1)
                return False
            for trail in trails:
                trail.refusal, trail.pruned = error.message, trail.pruned or is_pruned(error)
            if len(trails) > 1:
                self._fetch_halves(event, trails, last)
            return True
        self._grow(last - first + 1)
        for trail in trails:
            trail.refusal, trail.record = None, records.get(trail.id, trail.record)
            while not trail.complete and (trail.id, trail.number) in events:
                step, previous_block = events[trail.id, trail.number]
                trail.found.append(step)
                trail.number, trail.block = trail.number - 1, previous_block
        return True

    def _fetch_halves(self, event: str, trails: Sequence[Trail], block: int) -> None:
        """One block holds too many results. If even one trail's are refused, the cause is another."""
        self._fetch(event, trails[:1], block, block)
        if trails[0].refusal is None:
            middle = len(trails) // 2 + 1
            for half in filter(None, (trails[1:middle], trails[middle:])):
                self._fetch(event, half, block, block)

    def _shrink(self, refused: int) -> None:
        self._refused_span, self._successes, self._span = refused, 0, refused // 2

    def _grow(self, span: int) -> None:
        self._successes += 1
        if self._successes >= _PROBE_AFTER:
            self._refused_span = None
        if span == self._span and (self._refused_span is None or 2 * span < self._refused_span):
            self._span *= 2


def _positions(fits: Callable[[int], bool], logs: list[dict[str, Any]] | None) -> list[LogPosition]:
    # The embedded chain has one transaction to a block, and does not number its logs.
    return [
        LogPosition(int(log["blockNumber"], 16), int(log.get("logIndex", "0x0"), 16))
        for log in logs or ()
        if not log.get("removed") and fits(int(log["data"][:66], 16))
    ]


def _decode(
    recorded: Member | None, logs: list[dict[str, Any]] | None
) -> tuple[dict[tuple[int, int], tuple[Step, int]], dict[int, Record]]:
    """Each move with the block of the one before, by id and move number. And each record, by id.

    A move's data is: number, move, a match's score, previous block.
    The words are sliced out directly, since a general ABI decoder would be most of an audit's time.
    """
    events: dict[tuple[int, int], tuple[Step, int]] = {}
    records: dict[int, Record] = {}
    for log in logs or ():
        if log.get("removed"):
            continue
        words, subject, block = log["data"], int(log["topics"][1], 16), int(log["blockNumber"], 16)
        tx = "0x" + bytes.fromhex(log["transactionHash"][2:]).hex()
        if recorded and log["topics"][0].lower() == recorded.topic:
            records[subject], steps = _record(recorded, bytes.fromhex(words[2:]), block, tx)
            events |= {(subject, number): (step, block) for number, step in enumerate(steps, 1)}
            continue
        score = int.from_bytes(bytes.fromhex(words[190:194]), signed=True) if len(words) > 194 else 0
        events[subject, int(words[2:66], 16)] = (
            Step(int(words[66:130], 16), score, block, tx),
            int(words[-64:], 16),
        )
    return events, records


def _record(event: Member, data: bytes, block: int, tx: str) -> tuple[Record, list[Step]]:
    try:
        opening, plies, ending = decode(event.inputs[_INDEXED:], data)
    except (DecodingError, OverflowError) as error:
        raise ValueError("not a record") from error
    steps, opening = unpack_plies(plies, block, tx), Opening(*opening)
    return Record(opening._replace(player=checksummed(opening.player)), len(steps), Ending(ending)), steps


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
