"""Connecting to a chain, and the records that its arena returns."""

from plyproof.chain.accounts import Options
from plyproof.chain.arena.binding import Arena
from plyproof.chain.connection import Connection, connect
from plyproof.chain.contracts.records import (
    Attack,
    Bot,
    Dispute,
    DisputeVerdict,
    Ending,
    Match,
    Mode,
    Status,
    Step,
    Terms,
)
from plyproof.chain.deployments import Deployment
from plyproof.chain.rpc.node import Call, Receipt

__all__ = [
    "Arena",
    "Attack",
    "Bot",
    "Call",
    "Connection",
    "Deployment",
    "Dispute",
    "DisputeVerdict",
    "Ending",
    "Match",
    "Mode",
    "Options",
    "Receipt",
    "Status",
    "Step",
    "Terms",
    "connect",
]
