"""Plumbing that knows no game and no chain: files, databases, requests, settings, units and output."""
