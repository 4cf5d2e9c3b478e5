"""Checking a bot's moves from the ledger, with no key."""

from plyproof.audit.contract_checks import Verification, verify
from plyproof.audit.evidence import Origin
from plyproof.audit.export_reader import Export
from plyproof.audit.export_writer import write_export
from plyproof.audit.reports import Assessment, Audit, BotSummary, DisputeReport, MatchReport, MoveReport
from plyproof.audit.runner import audit, audit_export, audit_transcript
from plyproof.engines.judge import Judge, MoveVerdict
from plyproof.engines.store import SearchStore

__all__ = [
    "Assessment",
    "Audit",
    "BotSummary",
    "DisputeReport",
    "Export",
    "Judge",
    "MatchReport",
    "MoveReport",
    "MoveVerdict",
    "Origin",
    "SearchStore",
    "Verification",
    "audit",
    "audit_export",
    "audit_transcript",
    "verify",
    "write_export",
]
