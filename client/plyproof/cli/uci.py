"""`plyproof uci`."""

import sys


def uci() -> None:
    """Be the engine of a chess GUI or match runner, with no chain."""
    from plyproof.engines.uci_server import serve_uci

    serve_uci(sys.stdin, sys.stdout)
