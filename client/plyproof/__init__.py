"""Board games on Ethereum against an AI that cannot cheat unseen. docs/api.md lists the public names."""

from plyproof import aliases

aliases.install()
