"""Nodes, keys, transactions, events, typed contract wrappers and the compiled artifacts."""

from plyproof.chain.connection import Connection, Options, connect

__all__ = ["Connection", "Options", "connect"]
