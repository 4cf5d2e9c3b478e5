"""Nodes, keys, transactions, events and typed contract wrappers."""
