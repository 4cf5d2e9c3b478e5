"""Telling whether two processes, or two runs, mean the same rules by a game."""

import hashlib
import inspect
from importlib.metadata import version

from plyproof.chain.contracts.releases import fingerprint, game_release
from plyproof.errors import InconclusiveError
from plyproof.games import AnyGame, get_game

_ids: dict[AnyGame, str] = {}


def rules_id(game: AnyGame) -> str:
    """A hash of the game's contract, and of the Python that searches in its stead.

    The second part is there so that mending a wrong twin also discards what it found.
    """
    if game not in _ids:
        _ids[game] = _hash(game)
    return _ids[game]


def _hash(game: AnyGame) -> str:
    rules = type(game)
    try:
        source = inspect.getsource(inspect.getmodule(rules) or rules)
    except (OSError, TypeError):
        source = ""
    parts = (
        fingerprint(game_release(game).artifact.runtime),
        rules.__qualname__,
        source,
        version("plyproof"),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def same_game(name: str, rules: str) -> AnyGame:
    """This process's game of that name, provided that its `rules_id` is `rules`."""
    game = get_game(name)
    if rules_id(game) != rules:
        raise InconclusiveError(f"Its rules of {name} differ from ours. Install the same versions on both.")
    return game
