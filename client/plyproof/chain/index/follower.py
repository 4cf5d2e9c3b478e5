"""Bringing the index up to the chain's head, by reading only what may have changed.

The arena's events say which records to read again, and the views say what they are. Where the events cannot
be had, and now and then in case a node left some out, every record that can still change is read instead.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plyproof._util.database import Database
from plyproof.chain.arena.binding import Arena
from plyproof.chain.arena.openings import RecordedLine, results_by_match
from plyproof.chain.arena.replays import ReplayReader
from plyproof.chain.contracts.records import HOUR, Bot, Counts, DisputeVerdict, Match, Status
from plyproof.chain.index import rows
from plyproof.chain.rpc.node import Block
from plyproof.chain.rpc.transport import RpcError
from plyproof.errors import NodeError

CHECKPOINTS = 64
SWEEP_SECONDS = HOUR
_MOST_BLOCKS = 2000
"""In one query for events."""
_REORGS = 3
_LINES_AT_ONCE = 250

_SUBJECTS = {
    "BotStatusChanged": "bots",
    "Moved": "matches",
    "MatchEnded": "matches",
    "DisputeMoved": "disputes",
    "DisputeEnded": "disputes",
}
"""The table of each event's first indexed argument."""
_CAN_CHANGE = {
    "bots": f"status < {Status.RELEASED.value}",
    "matches": "ended = 0",
    "disputes": f"verdict = {DisputeVerdict.OPEN.value}",
}


class Checkpoint(NamedTuple):
    block: int
    hash: str
    counts: Counts
    swept_at: int
    """The chain's time when everything that can change was last read."""


@dataclass
class _Stale:
    """Ids by table."""

    ids: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def add(self, db: sqlite3.Connection, table: str, condition: str, *values: object) -> None:
        self.ids[table].update(
            key for (key,) in db.execute(f"SELECT id FROM {table} WHERE {condition}", values)
        )


class Follower:
    def __init__(self, arena: Arena, database: Database) -> None:
        self._arena, self._database = arena, database

    def checkpoints(self) -> list[Checkpoint]:
        """Newest first."""
        with self._database.reading() as db:
            found = db.execute("SELECT * FROM checkpoints ORDER BY block DESC").fetchall()
        return [
            Checkpoint(block, digest, Counts(*json.loads(counts)), at) for block, digest, counts, at in found
        ]

    def is_at(self, head: Block) -> bool:
        with self._database.reading() as db:
            latest = db.execute("SELECT hash FROM checkpoints ORDER BY block DESC LIMIT 1").fetchone()
        return bool(latest and latest[0] == head.hash)

    def follow(self, head: Block) -> Block:
        """Returns the block that the index is now at, which is later than `head` after a reorg."""
        for _ in range(_REORGS):
            if self.is_at(head) or self._move_to(head):
                return head
            head = self._arena.node.head()
        raise NodeError(f"The chain was reorganised during each of {_REORGS} attempts to list it. Try again.")

    def read_lines(self) -> None:
        """Count each signed match once. One whose events the node has lost counts alone, so far."""
        reader, lost = ReplayReader(self._arena), False
        while due := self._lines_due():
            matches, bots = [match for match, _ in due], {bot.id: bot for _, bot in due}
            # They come newest first, so a node that has none of these has none of the rest.
            lines = [] if lost else reader.recorded_lines(matches, bots)
            lost = not lines
            with self._database.writing() as db:
                for line in lines:
                    rows.save_line(db, line)
                lines = rows.lines_with(db, [match.id for match in matches])
            lines = reader.ordered(lines)
            with self._database.writing() as db:
                _recount(db, lines)
                db.executemany("UPDATE matches SET line_is_due = 0 WHERE id = ?", [(m.id,) for m in matches])

    def _lines_due(self) -> list[tuple[Match, Bot]]:
        query = """SELECT m.fields, b.fields FROM matches m JOIN bots b ON b.id = m.bot
                   WHERE line_is_due = 1 ORDER BY m.id DESC LIMIT ?"""
        with self._database.reading() as db:
            return [(rows.match_in(m), rows.bot_in(b)) for m, b in db.execute(query, (_LINES_AT_ONCE,))]

    def _move_to(self, head: Block) -> bool:
        """False if the chain was reorganised meanwhile."""
        arena, block, base = self._arena, head.number, self._ancestor(head)
        counts, before = arena.counts(block), base.counts if base else Counts(0, 0, 0, 0)
        stale = self._from_events(base, head) if base else _Stale()
        swept_at = base.swept_at if base and stale is not None else head.timestamp
        with self._database.reading() as db:
            if stale is None:
                stale = _Stale()
                for table, condition in _CAN_CHANGE.items():
                    stale.add(db, table, condition)
            for table in _CAN_CHANGE:
                # What changed after the last common block may have been undone.
                stale.add(db, table, "changed > ?", base.block if base else -1)

        def wanted(table: str) -> set[int]:
            old, new = getattr(before, table), getattr(counts, table)
            return {key for key in stale.ids[table] if key <= old} | set(range(old + 1, new + 1))

        # A dispute changes its match and its bot, and no event need name those.
        disputes = arena.disputes_by_id(wanted("disputes"), block)
        disputed = {dispute.match_id for dispute in disputes} | self._disputed_in(stale.ids["disputes"])
        stale.ids["matches"] |= disputed
        old_matches = sorted(key for key in wanted("matches") if key <= before.matches)
        matches = arena.matches_by_id(old_matches, block)
        matches += arena.matches(first=before.matches + 1, last=counts.matches, block=block)
        bots = arena.bots_by_id(wanted("bots") | {m.bot_id for m in matches if m.id in disputed}, block)
        if not arena.node.is_canonical(head):
            return False

        with self._database.writing() as db:
            _roll_back(db, before, base.block if base else -1)
            changed = [bot for bot in bots.values() if rows.save_bot(db, block, bot)]
            # A bot that stops gives its unfinished matches to their players.
            unfinished = "SELECT fields FROM matches WHERE bot = ? AND +ended = 0"
            stopped = [bot for bot in changed if bot.id <= before.bots]
            others = [
                rows.match_in(fields) for bot in stopped for (fields,) in db.execute(unfinished, (bot.id,))
            ]
            latest = {match.id: match for match in (*others, *matches)}
            bots |= _bots_in(db, {match.bot_id for match in latest.values()} - bots.keys())
            for match in latest.values():
                rows.save_match(db, block, match, bots[match.bot_id])
            for dispute in disputes:
                rows.save_dispute(db, block, dispute)
            db.execute("DELETE FROM checkpoints WHERE block > ?", (base.block if base else -1,))
            db.execute(
                "REPLACE INTO checkpoints VALUES (?, ?, ?, ?)",
                (block, head.hash, json.dumps(counts), swept_at),
            )
            db.execute(
                "DELETE FROM checkpoints WHERE block NOT IN (SELECT block FROM checkpoints ORDER "
                "BY block DESC LIMIT ?)",
                (CHECKPOINTS,),
            )
        return True

    def _ancestor(self, head: Block) -> Checkpoint | None:
        """A recent checkpoint that is still on the chain."""
        saved = self.checkpoints()
        number = self._arena.node.common_ancestor({each.block: each.hash for each in saved}, head)
        return next((each for each in saved if each.block == number), None)

    def _from_events(self, base: Checkpoint, head: Block) -> _Stale | None:
        """None if it is time for a sweep, or the events cannot be had."""
        arena, stale = self._arena, _Stale()
        due = head.timestamp >= base.swept_at + SWEEP_SECONDS
        if due or head.number - base.block > _MOST_BLOCKS:
            return None
        tables = {arena.events[name].topic: table for name, table in _SUBJECTS.items()}

        def note(logs: list[dict[str, Any]]) -> None:
            for log in logs:
                stale.ids[tables[log["topics"][0].lower()]].add(int(log["topics"][1], 16))

        query = {"address": arena.address, "fromBlock": hex(base.block + 1), "toBlock": hex(head.number)}
        try:
            if head.number > base.block:
                arena.node.ask(note, "eth_getLogs", query | {"topics": [list(tables)]})
        except RpcError:
            return None
        return stale

    def _disputed_in(self, dispute_ids: Iterable[int]) -> set[int]:
        query = "SELECT match FROM disputes WHERE id IN (SELECT value FROM json_each(?))"
        with self._database.reading() as db:
            return {match_id for (match_id,) in db.execute(query, (json.dumps(list(dispute_ids)),))}


def _roll_back(db: sqlite3.Connection, counts: Counts, block: int) -> None:
    """After a reorg to this block, the ids past its counts may be other records.

    And later endings may have changed places, though the views are as they were.
    """
    later = "SELECT opening FROM matches CROSS JOIN lines ON match = id WHERE changed > ?"
    siblings = f"SELECT match FROM lines WHERE opening IN ({later})"
    db.execute(f"UPDATE matches SET line_is_due = 1 WHERE id IN ({siblings})", (block,))
    for table in _CAN_CHANGE:
        db.execute(f"DELETE FROM {table} WHERE id > ?", (getattr(counts, table),))


def _bots_in(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, Bot]:
    query = "SELECT id, fields FROM bots WHERE id IN (SELECT value FROM json_each(?))"
    return {key: rows.bot_in(fields) for key, fields in db.execute(query, (json.dumps(list(ids)),))}


def _recount(db: sqlite3.Connection, lines: Sequence[RecordedLine]) -> None:
    for line in lines:
        if line.ended_at:
            rows.save_line(db, line)
    results = [
        (found.result, found.result if found.counted == key else "", found.so_far, key)
        for key, found in results_by_match(lines).items()
    ]
    db.executemany("UPDATE matches SET result = ?, counts_as = ?, so_far = ? WHERE id = ?", results)
