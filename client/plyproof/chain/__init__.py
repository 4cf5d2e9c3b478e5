"""Nodes, keys, transactions, events, typed contract wrappers and the compiled artifacts."""

from plyproof.chain.connection import Connection, Options, connect
from plyproof.chain.recursion import restore_recursion_limit

__all__ = ["Connection", "Options", "connect"]

restore_recursion_limit()
