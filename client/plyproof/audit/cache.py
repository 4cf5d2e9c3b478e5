"""Events and contract answers from earlier audits. It saves requests, and no verdict rests on it.

Cached moves are used only if they lead to the history hash that the chain holds now, and a cached answer
only if the search agrees with it.
"""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from plyproof._util.database import Database, RebuildableDatabase
from plyproof.chain.arena.replays import Known
from plyproof.chain.contracts.records import Ending, LogPosition, Opening, Record, Step
from plyproof.chain.rpc.node import Block, Node

FORMAT = 1
_SCHEMA = (
    # `block` is the last block that the row depends on.
    """CREATE TABLE IF NOT EXISTS rows (kind TEXT, key TEXT, block INTEGER NOT NULL, value TEXT NOT NULL,
       checksum INTEGER NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID""",
)
_CHECKPOINTS = ("head", "final")


class Cache:
    def __init__(self, path: Path) -> None:
        self._database = RebuildableDatabase(path, lambda: Database(path, "audit cache", FORMAT, _SCHEMA))

    def move_to(self, node: Node, head: Block, final: Block | None) -> None:
        """Drop the events that a reorg may have moved since the last audit, and note the new checkpoints."""
        seen = {number: digest for number, digest, *_ in self.read("checkpoint", _CHECKPOINTS).values()}
        # A node that has pruned a block shows no reorg by that, and the cache may be all that is left.
        sound = node.common_ancestor(seen, head, if_missing=True) or 0
        blocks = zip(_CHECKPOINTS, (head, final), strict=True)
        rows = [(name, 0, astuple(block)) for name, block in blocks if block]
        self._change("DELETE FROM rows WHERE block > ? OR kind = 'checkpoint'", [(sound,)])
        self.write("checkpoint", rows)

    def steps(self, kind: str, ids: Iterable[int]) -> Known:
        rows = self.read(kind, map(str, ids))
        return {int(key): [Step(*step) for step in steps] for key, steps in rows.items()}

    def save_steps(self, kind: str, before: Mapping[int, Sequence[Step]], now: Known) -> None:
        changed = ((key, steps) for key, steps in now.items() if steps and steps != before.get(key))
        self.write(kind, [(str(key), steps[-1].block, steps) for key, steps in changed])

    def records(self, ids: Iterable[int]) -> dict[int, Record]:
        records = {}
        for key, (fields, plies, ending) in self.read("record", map(str, ids)).items():
            opening = Opening(*fields)._replace(
                terms_hash=bytes.fromhex(fields[1]), salt=bytes.fromhex(fields[4])
            )
            records[int(key)] = Record(opening, plies, Ending(ending))
        return records

    def save_records(self, records: Mapping[int, Record]) -> None:
        saved, rows = self.records(records), []
        for key, record in records.items():
            fields = [value.hex() if isinstance(value, bytes) else value for value in record.opening]
            if saved.get(key) != record:
                rows.append((str(key), 0, (fields, record.plies, record.ending)))
        self.write("record", rows)

    def endings(self, ids: Iterable[int]) -> dict[int, LogPosition]:
        """Where a node said that these matches ended. No hash covers that, so a reorg must drop it."""
        return {int(key): LogPosition(*at) for key, at in self.read("ending", map(str, ids)).items()}

    def save_endings(self, endings: Mapping[int, LogPosition]) -> None:
        self.write("ending", [(str(key), at.block, at) for key, at in endings.items()])

    def read(self, kind: str, keys: Iterable[str]) -> dict[str, Any]:
        query = (
            "SELECT key, value, checksum FROM rows WHERE kind = ? AND key IN (SELECT value FROM json_each(?))"
        )
        rows = self._database.select(query, kind, json.dumps(list(keys)))
        return {key: json.loads(text) for key, text, checksum in rows if _checksum(key, text) == checksum}

    def write(self, kind: str, rows: Iterable[tuple[str, int, Any]]) -> None:
        texts = [(key, block, json.dumps(value)) for key, block, value in rows]
        if texts:
            values = [(kind, key, block, text, _checksum(key, text)) for key, block, text in texts]
            self._change("REPLACE INTO rows VALUES (?, ?, ?, ?, ?)", values)

    def _change(self, statement: str, values: Sequence[tuple[Any, ...]]) -> None:
        self._database.write(lambda db: db.executemany(statement, values))


def _checksum(key: str, text: str) -> int:
    return zlib.crc32(f"{key} {text}".encode())
