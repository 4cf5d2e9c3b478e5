"""Nim with heaps of 2, 3 and 4."""

import re
from pathlib import Path

from plyproof.errors import IllegalMove, InvalidPosition, MalformedMove, quote
from plyproof.games.base import Game, Limits, Outcome, clean
from plyproof.games.grid import Cell, Grid, Piece

Heaps = tuple[int, ...]
Take = tuple[int, int]
"""A heap, and how many stones to take from it."""

NAMES = "abc"
STONE = Piece("stone", "#2a9d8f")


class Nim(Game[Heaps, Take]):
    name = "nim"
    title = "Nim"
    instructions = "Take any number of stones from one heap: b2 takes two from b. The last stone wins."
    sides = ("first", "second")
    start = (2, 3, 4)
    limits = Limits(max_depth=9, max_extension=0, enforced_depth=4, enforced_extension=0)
    default_depth = 4
    artifact = Path(__file__).with_name("Nim.json")

    # The rules.

    def outcome(self, position: Heaps) -> Outcome:
        return Outcome.ONGOING if any(position) else Outcome.LOST

    def moves(self, position: Heaps) -> list[Take]:
        return [(heap, taken) for heap, size in enumerate(position) for taken in range(size, 0, -1)]

    def play(self, position: Heaps, move: Take) -> Heaps:
        heap, taken = move
        return (*position[:heap], position[heap] - taken, *position[heap + 1 :])

    def evaluate(self, position: Heaps) -> int:
        a, b, c = position
        return 1 if a ^ b ^ c else -1

    # The text that people read and type.

    def parse_position(self, text: str) -> Heaps:
        found = re.fullmatch(r"([0-9]),([0-9]),([0-9])", clean(text).replace(" ", ""))
        if not found:
            raise InvalidPosition(f"A position is three heaps, as in 2,3,4, not {quote(clean(text))}.")
        return self.unpack_position(self.pack_position(tuple(map(int, found.groups()))))

    def format_position(self, position: Heaps) -> str:
        return ",".join(map(str, position))

    def parse_move(self, position: Heaps, text: str) -> Take:
        found = re.fullmatch(r"([abc]) ?([1-9])", clean(text).lower())
        if not found:
            raise MalformedMove(f"{quote(clean(text))} is not a move. Give a heap and a number, as in b2.")
        heap, taken = NAMES.index(found[1]), int(found[2])
        if taken > position[heap]:
            raise IllegalMove(f"Heap {NAMES[heap]} has only {position[heap]}.")
        return heap, taken

    def format_move(self, move: Take) -> str:
        return f"{NAMES[move[0]]}{move[1]}"

    def draw(self, position: Heaps, viewer: int) -> str:
        return "\n".join(f"{NAMES[heap]} [cyan]{' o' * size}[/]" for heap, size in enumerate(position))

    def describe_board(self, position: Heaps, viewer: int) -> Grid:
        # A click takes that stone and those to its right.
        rows = [
            [Cell(f"{name}, place {place + 1}", STONE if place < size else None) for place in range(most)]
            for name, size, most in zip(NAMES, position, self.start, strict=True)
        ]
        clicks = {
            (heap, taken): [f"{NAMES[heap]}, place {position[heap] - taken + 1}"]
            for heap, taken in self.moves(position)
        }
        return Grid(rows, clicks)

    # The numbers that the contract uses.

    def pack_position(self, position: Heaps) -> int:
        return sum(size << 4 * heap for heap, size in enumerate(position))

    def unpack_position(self, word: int) -> Heaps:
        position = (word & 0xF, word >> 4 & 0xF, word >> 8)
        if not all(0 <= size <= most for size, most in zip(position, self.start, strict=True)):
            raise InvalidPosition("The heaps hold at most 2, 3 and 4 stones.")
        return position

    def pack_move(self, move: Take) -> int:
        return 4 * move[0] + move[1] - 1
