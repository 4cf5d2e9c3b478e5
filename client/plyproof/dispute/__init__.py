"""Testing a bonded bot's claim by playing out one line on chain."""

from plyproof.dispute.challenger import Challenger, Charge, challenge, challenge_transcript
from plyproof.dispute.player import DisputePlayer
from plyproof.dispute.watcher import Watcher

Advocate = DisputePlayer
"""Its name in 0.1.0."""

__all__ = [
    "Advocate",
    "Challenger",
    "Charge",
    "DisputePlayer",
    "Watcher",
    "challenge",
    "challenge_transcript",
]
