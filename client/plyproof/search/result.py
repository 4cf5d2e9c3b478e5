"""What a search found."""

from dataclasses import dataclass
from typing import Generic

from plyproof.games.base import M


@dataclass(slots=True)
class Result(Generic[M]):
    move: M
    score: int
    depth: int
    line: tuple[M, ...]
    """The principal line, starting with `move`."""
    nodes: int
    seconds: float
    exact: bool = True
