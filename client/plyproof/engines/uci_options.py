"""The options that `plyproof uci` offers."""

from dataclasses import dataclass, replace

from plyproof.engines.uci_limits import read_number
from plyproof.errors import InputError, quote
from plyproof.games import AnyGame
from plyproof.search.settings import MAX_TABLE_MB

_MAX_THREADS = 64


@dataclass(frozen=True)
class Options:
    """What a search depends on. An option in `spins` sets the field of its name."""

    game: AnyGame
    depth: int
    extension: int
    threads: int = 1
    hash: int = 128
    """In megabytes."""

    @classmethod
    def default(cls, game: AnyGame) -> "Options":
        return cls(game, game.limits.max_depth, game.default_extension)

    def spins(self) -> dict[str, tuple[int, int]]:
        limits = self.game.limits
        return {
            "Depth": (1, limits.max_depth),
            "Extension": (0, limits.max_extension),
            "Threads": (1, _MAX_THREADS),
            "Hash": (1, MAX_TABLE_MB),
        }

    def declarations(self) -> list[str]:
        return [
            f"option name {name} type spin default {getattr(self, name.lower())} min {least} max {most}"
            for name, (least, most) in self.spins().items()
        ]

    def changed(self, name: str, text: str) -> "Options":
        spins = self.spins()
        if name.title() not in spins:
            raise InputError(f"There is no option {quote(name)}. The options are {', '.join(spins)}.")
        name = name.title()
        (least, most), number = spins[name], read_number(name, text)
        if not least <= number <= most:
            raise InputError(f"{name} is from {least} to {most}, not {number}.")
        return replace(self, **{name.lower(): number})  # type: ignore[arg-type]
