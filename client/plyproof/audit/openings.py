"""Giving each signed match one result, however often it has been recorded."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from plyproof.arena.openings import RecordedLine, results_by_match
from plyproof.audit.reports import MatchReport


def judge_openings(reports: Sequence[MatchReport], others: Iterable[RecordedLine] = ()) -> list[MatchReport]:
    """The reports, each recorded one with its opening's result.

    `others` are records that were not audited.
    """
    lines = {line.match.id: line for line in others}
    for report in reports:
        if report.record:
            steps = [move.step for move in report.moves]
            lines[report.id] = RecordedLine(report.match, report.bot, report.record, steps)
    results = results_by_match(lines.values())
    return [replace(report, opening=results[report.id]) if report.record else report for report in reports]
