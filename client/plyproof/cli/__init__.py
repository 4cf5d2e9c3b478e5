"""The command line. It parses, calls a role and shows the answer.

Command modules import the roles inside their functions, so that `--help` loads none of them.
"""

from plyproof.cli.entry import main

__all__ = ["main"]
