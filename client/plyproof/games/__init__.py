"""Rules, notation, and the packing of positions and moves into words."""

from plyproof.games.base import (
    WIN,
    AnyGame,
    Game,
    Level,
    Limits,
    Outcome,
    Rules,
    final_score,
    read_move,
    search_terms,
)
from plyproof.games.grid import Cell, Grid, Piece
from plyproof.games.levels import at_level, levels_of
from plyproof.games.registry import game_names, get_game, listed_names

__all__ = [
    "WIN",
    "AnyGame",
    "Cell",
    "Game",
    "Grid",
    "Level",
    "Limits",
    "Outcome",
    "Piece",
    "Rules",
    "at_level",
    "final_score",
    "game_names",
    "get_game",
    "levels_of",
    "listed_names",
    "read_move",
    "search_terms",
]
