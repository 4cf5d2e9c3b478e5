"""A match as both sides reach it: the actions that they take, and the channel that carries them."""

from plyproof.chain.matches.channel import (
    Action,
    Channel,
    Claim,
    ClaimRepetition,
    ClaimTime,
    Move,
    Open,
    Refund,
    Resign,
)
from plyproof.chain.matches.on_chain import OnChain

__all__ = [
    "Action",
    "Channel",
    "Claim",
    "ClaimRepetition",
    "ClaimTime",
    "Move",
    "OnChain",
    "Open",
    "Refund",
    "Resign",
]
