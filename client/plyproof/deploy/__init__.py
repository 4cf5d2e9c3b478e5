"""Putting the contracts on a chain, and publishing their source."""

from plyproof.deploy.contracts import deploy, game_contract
from plyproof.deploy.publication import publish

__all__ = ["deploy", "game_contract", "publish"]
