"""A line of moves as a record packs it. contracts/Plies.sol is its twin."""

import struct
from collections.abc import Iterable

from plyproof.contracts.records import Step

_PLY = struct.Struct(">Ih")


def pack_plies(steps: Iterable[Step]) -> bytes:
    return b"".join(_PLY.pack(step.move, step.score) for step in steps)


def unpack_plies(packed: bytes, block: int = 0, tx: str | None = None) -> list[Step]:
    """Raises ValueError for a length that no line has."""
    if len(packed) % _PLY.size:
        raise ValueError("not a whole number of plies")
    return [Step(move, score, block, tx) for move, score in _PLY.iter_unpack(packed)]
