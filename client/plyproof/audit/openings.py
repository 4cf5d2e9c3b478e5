"""Giving each signed match in an audit one result, however often it has been recorded."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from plyproof.arena.openings import RecordedLine, results_by_match
from plyproof.audit.reports import MatchReport
from plyproof.contracts.records import Match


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
