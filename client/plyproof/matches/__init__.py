"""A match as both sides reach it: the actions that they take, and the channel that carries them."""

from plyproof.matches.actions import Action, Claim, ClaimRepetition, ClaimTime, Move, Open, Refund, Resign
from plyproof.matches.channel import Channel
from plyproof.matches.on_chain import OnChain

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
