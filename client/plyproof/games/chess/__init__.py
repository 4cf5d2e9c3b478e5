"""Chess: python-chess's rules behind the Game protocol."""

from plyproof.games.chess.game import Chess

__all__ = ["Chess"]
