"""Connecting to a chain, and the records that its arena returns."""

from plyproof.arena.binding import Arena
from plyproof.chain.connection import Connection, connect
from plyproof.chain.deployments import Deployment
from plyproof.chain.options import Options
from plyproof.contracts.records import (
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
from plyproof.rpc.node import Call, Receipt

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
