"""Testing a bonded bot's claim by playing out one line on chain."""

from plyproof.dispute.arguing import Advocate
from plyproof.dispute.challenger import Challenger, Charge, challenge
from plyproof.dispute.watcher import Watcher

__all__ = ["Advocate", "Challenger", "Charge", "Watcher", "challenge"]
