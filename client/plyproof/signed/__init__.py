"""Signed matches: their transcripts, and putting them on the ledger."""

from plyproof.signed.files import read_transcript, write_transcript
from plyproof.signed.recording import continue_on_chain, record
from plyproof.signed.transcript import BadTranscript, Transcript

__all__ = [
    "BadTranscript",
    "Transcript",
    "continue_on_chain",
    "read_transcript",
    "record",
    "write_transcript",
]
