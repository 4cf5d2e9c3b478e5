"""Holds what an audit works from, whether it came from a node or from an export."""

from dataclasses import dataclass, field

from plyproof.chain.arena.history import Replay
from plyproof.chain.contracts.records import Bot, Dispute, LogPosition, Match, Step
from plyproof.games import AnyGame


@dataclass(frozen=True)
class Origin:
    """The arena, and the block at which it was read."""

    chain_id: int
    arena: str
    block: int
    block_hash: str
    timestamp: int


@dataclass(slots=True)
class Case:
    """One match and its disputes."""

    match: Match
    bot: Bot
    game: AnyGame | None
    """None for unknown code."""
    replay: Replay | None = None
    """None unless the moves were proved against the history hash."""
    unproved: list[Step] = field(default_factory=list)
    """The events of a match under unknown rules."""
    disputes: list[tuple[Dispute, Replay | None]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    ended_at: LogPosition | None = None
    """As an export gives it."""
