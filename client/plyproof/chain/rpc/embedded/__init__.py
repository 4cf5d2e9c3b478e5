"""The embedded chain: eth-tester's EVM, kept in SQLite and spoken to like any other node."""
