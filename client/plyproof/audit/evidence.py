"""Holds what an audit works from, whether it came from a node or from an export."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace

from plyproof.audit.reports import MatchReport
from plyproof.chain.arena.history import Replay
from plyproof.chain.arena.openings import RecordedLine, results_by_match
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


def lines_in(reports: Iterable[MatchReport]) -> list[RecordedLine]:
    return [line for report in reports if (line := report.line)]


def judge_openings(
    reports: Sequence[MatchReport],
    lines: Sequence[RecordedLine],
    among: Iterable[Match] = (),
    so_far: Container[int] = (),
) -> list[MatchReport]:
    """The reports, each recorded one with its opening's result.

    `lines` are the reports' own, and any other records. `among` are other matches whose lines were looked
    for. `so_far` are the ids of reports whose openings may have more records in any case.
    """
    results = results_by_match(lines, [*among, *(report.match for report in reports)])
    ended_at = {line.match.id: line.ended_at for line in lines}

    def judged(report: MatchReport) -> MatchReport:
        opening = replace(results[report.id], so_far=True) if report.id in so_far else results[report.id]
        return replace(report, opening=opening, ended_at=ended_at[report.id])

    return [judged(report) if report.record else report for report in reports]
