"""Deployed contracts: their views and calls, and matches rebuilt from their events."""
