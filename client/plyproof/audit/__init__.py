"""Checking a bot's moves from the ledger, with no key."""

from plyproof.audit.auditing import audit, audit_export
from plyproof.audit.exporting import write_export
from plyproof.audit.judging import Judge
from plyproof.audit.reports import Audit, BotSummary, DisputeReport, MatchReport, MoveReport
from plyproof.audit.verifying import Verification, verify

__all__ = [
    "Audit",
    "BotSummary",
    "DisputeReport",
    "Judge",
    "MatchReport",
    "MoveReport",
    "Verification",
    "audit",
    "audit_export",
    "verify",
    "write_export",
]
