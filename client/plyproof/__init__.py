"""Board games on Ethereum against an AI that cannot cheat unseen. docs/api.md lists the public names."""
