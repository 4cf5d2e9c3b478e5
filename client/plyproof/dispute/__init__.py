"""Testing a bonded bot's claim by playing out one line on chain."""

from plyproof.dispute.challenger import Challenger, Charge, challenge, challenge_transcript
from plyproof.dispute.player import DisputePlayer
from plyproof.dispute.watcher import Watcher

__all__ = [
    "Challenger",
    "Charge",
    "DisputePlayer",
    "Watcher",
    "challenge",
    "challenge_transcript",
]
