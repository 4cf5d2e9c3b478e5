"""The options that `plyproof uci` offers."""

from dataclasses import dataclass, replace

from plyproof.engines.uci_limits import read_number
from plyproof.errors import InputError, quote
from plyproof.games import AnyGame, Level, get_game
from plyproof.games.chess.neural import NeuralChess
from plyproof.search.settings import MAX_TABLE_MB

_BY_THE_CLOCK = Level("", NeuralChess.name, NeuralChess.limits.max_depth, NeuralChess.default_extension)
_LEVELS = (_BY_THE_CLOCK, *NeuralChess.levels)
_SPINS = {"Level": (0, len(_LEVELS) - 1), "Threads": (1, 64), "Hash": (1, MAX_TABLE_MB)}


@dataclass(frozen=True)
class Options:
    """What a search depends on. Each spin sets the field of its name."""

    level: int = 0
    threads: int = 1
    hash: int = 128
    """In megabytes."""

    @property
    def game(self) -> AnyGame:
        return get_game(_LEVELS[self.level].game)

    @property
    def depth(self) -> int:
        return _LEVELS[self.level].depth

    @property
    def extension(self) -> int:
        return _LEVELS[self.level].extension

    def declarations(self) -> list[str]:
        return [
            f"option name {name} type spin default {getattr(self, name.lower())} min {least} max {most}"
            for name, (least, most) in _SPINS.items()
        ]

    def changed(self, name: str, text: str) -> "Options":
        if name.title() not in _SPINS:
            raise InputError(f"There is no option {quote(name)}. The options are {', '.join(_SPINS)}.")
        name = name.title()
        (least, most), number = _SPINS[name], read_number(name, text)
        if not least <= number <= most:
            raise InputError(f"{name} is from {least} to {most}, not {number}.")
        return replace(self, **{name.lower(): number})
