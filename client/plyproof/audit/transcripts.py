"""Auditing a signed match from its transcript."""

from concurrent.futures import Executor
from dataclasses import replace

from plyproof.audit.contract_checks import ContractChecks
from plyproof.audit.evidence import Case, Origin
from plyproof.audit.reports import Audit, judge_openings, lines_in
from plyproof.audit.runner import Progress, Work, assess, audit
from plyproof.chain import Connection
from plyproof.chain.arena.replays import ReplayReader
from plyproof.engines.judge import Judge
from plyproof.engines.searches.store import SearchStore
from plyproof.signed import Transcript
from plyproof.signed.recording import confirmed

_NO_BLOCK = "0x" + "0" * 64


def audit_transcript(
    transcript: Transcript,
    chain: Connection | None = None,
    *,
    judge: Judge | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Audit:
    """Judge a transcript, which the audit holds as match 0.

    With a chain, also confirm the bot, and add the ledger's records of the same opening. Its result is
    the one that it would have if the transcript were recorded now.
    """
    judge = judge or Judge(store=SearchStore())
    work, replay = Work(judge, executor, progress), replace(transcript.replay, record=transcript.record)
    case = Case(transcript.match, transcript.bot, transcript.game, replay)
    if chain is None:
        reports = assess([[case]], transcript.ply, 0, work)
        note = (
            f"No node was asked, so this shows what {transcript.bot.operator} signed, "
            "and not that it operates such a bot."
        )
        reports = judge_openings(reports, lines_in(reports), so_far={0})
        return Audit(Origin(*transcript.domain, 0, _NO_BLOCK, 0), reports, [note], on_ledger=False)

    chain, case.bot = confirmed(chain, transcript)
    head, contract = chain.node.head(), ContractChecks(chain.node, None, judge)
    reports = assess([[case]], transcript.ply, head.timestamp, work, contract, head.base_fee)
    reader, opening = ReplayReader(chain.arena), transcript.opening
    between = chain.matches_between(case.bot.id, opening.player, head.number)
    candidates = reader.candidates(opening, between, head.number)
    lines = reader.recorded_lines(candidates, {case.bot.id: case.bot})
    ids = [line.match.id for line in lines if line.record.opening == opening]
    recorded = audit(chain, ids, judge=judge, executor=executor).matches if ids else []
    reports += recorded

    lines = list({line.match.id: line for line in (*lines, *lines_in(reports))}.values())
    judged = judge_openings(reports, lines, candidates)
    if {report.result for report in recorded} != {judged[0].result}:
        # The ledger does not show this result until the transcript is recorded.
        judged = judge_openings(reports, lines, candidates, so_far={0, *ids})
    origin = Origin(*transcript.domain, head.number, head.hash, head.timestamp)
    notes = [] if ids else ["The match is not on the ledger. `plyproof record` puts it there."]
    return Audit(origin, judged, notes, on_ledger=bool(ids))
