"""Auditing a signed match from its transcript."""

from concurrent.futures import Executor
from dataclasses import replace

from plyproof.arena.replays import ReplayReader
from plyproof.audit.contract_checks import ContractChecks
from plyproof.audit.evidence import Case, Origin
from plyproof.audit.openings import judge_openings
from plyproof.audit.reports import Audit
from plyproof.audit.runner import Progress, Work, assess, audit
from plyproof.chain import Connection
from plyproof.judge import Judge
from plyproof.searches.store import SearchStore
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

    With a chain, also confirm the bot, and add the ledger's records of the same opening.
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
        return Audit(
            Origin(*transcript.domain, 0, _NO_BLOCK, 0), judge_openings(reports), [note], on_ledger=False
        )

    chain, case.bot = confirmed(chain, transcript)
    head, contract = chain.node.head(), ContractChecks(chain.node, None, judge)
    reports = assess([[case]], transcript.ply, head.timestamp, work, contract, head.base_fee)
    between = chain.matches_between(case.bot.id, transcript.opening.player, head.number)
    lines = ReplayReader(chain.arena).lines_of(transcript.opening, case.bot, between, head.number)
    if lines:
        reports += audit(chain, [line.match.id for line in lines], judge=judge, executor=executor).matches
    origin = Origin(*transcript.domain, head.number, head.hash, head.timestamp)
    notes = [] if lines else ["The match is not on the ledger. `plyproof record` puts it there."]
    return Audit(origin, judge_openings(reports), notes, on_ledger=bool(lines))
