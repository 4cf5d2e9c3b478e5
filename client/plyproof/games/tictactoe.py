"""Tic-tac-toe. A position is the contract's word: x's cells in bits 0-8 and o's in bits 9-17."""

from collections.abc import Sequence

from plyproof.errors import IllegalMove, InvalidPosition, MalformedMove, quote
from plyproof.games.base import ARTIFACTS, Game, Limits, Outcome, clean

_BOARD = 0o777
_LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
_CENTRE_CORNERS_EDGES = (4, 0, 2, 6, 8, 1, 3, 5, 7)
_NAMES = {str(cell + 1): cell for cell in range(9)}
_NAMES |= {f"{'abc'[cell % 3]}{3 - cell // 3}": cell for cell in range(9)}

# Facts about a set of cells, by its bits.
_HAS_LINE = [any(cells & line == line for line in _LINES) for cells in range(512)]
_LINES_MISSED = [sum(not cells & line for line in _LINES) for cells in range(512)]
_EMPTY = [tuple(cell for cell in range(9) if not cells >> cell & 1) for cells in range(512)]
_EMPTY_ORDERED = [tuple(sorted(empty, key=_CENTRE_CORNERS_EDGES.index)) for empty in _EMPTY]


class TicTacToe(Game[int, int]):
    name = "tictactoe"
    title = "Tic-tac-toe"
    instructions = (
        "Three in a row wins, and x starts. Name a cell by its number, 1 to 9 from the top left, "
        "or as a1 to c3 from the bottom left."
    )
    sides = ("x", "o")
    start = 0
    limits = Limits(max_depth=9, max_extension=0, enforced_depth=9, enforced_extension=0)
    default_depth = 9
    artifact = ARTIFACTS / "TicTacToe.json"

    def outcome(self, position: int) -> Outcome:
        x, o = position & _BOARD, position >> 9
        if _HAS_LINE[x] or _HAS_LINE[o]:
            return Outcome.LOST
        return Outcome.DRAWN if x | o == _BOARD else Outcome.ONGOING

    def moves(self, position: int) -> Sequence[int]:
        return _EMPTY[(position | position >> 9) & _BOARD]

    def ordered_moves(self, position: int) -> Sequence[int]:
        return _EMPTY_ORDERED[(position | position >> 9) & _BOARD]

    def play(self, position: int, move: int) -> int:
        return position | (512 if position.bit_count() & 1 else 1) << move

    def evaluate(self, position: int) -> int:
        for_x = _LINES_MISSED[position >> 9] - _LINES_MISSED[position & _BOARD]
        return -for_x if position.bit_count() & 1 else for_x

    def plies_left(self, position: int) -> int:
        return 9 - position.bit_count()

    def describe_ending(self, position: int) -> str:
        return "the board is full" if self.outcome(position) is Outcome.DRAWN else "three in a row"

    def parse_position(self, text: str) -> int:
        cells = clean(text).lower().replace(" ", "").replace("/", "")
        if len(cells) != 9 or set(cells) - set("xo."):
            raise InvalidPosition(f"A board is 9 of x, o and '.', row by row, not {quote(clean(text))}.")
        bit = {"x": 1, "o": 512, ".": 0}
        return self.unpack_position(sum(bit[mark] << cell for cell, mark in enumerate(cells)))

    def format_position(self, position: int) -> str:
        return "".join("x" if position >> c & 1 else "o" if position >> c & 512 else "." for c in range(9))

    def parse_move(self, position: int, text: str) -> int:
        cell = _NAMES.get(clean(text).lower().replace(" ", ""))
        if cell is None:
            raise MalformedMove(f"{quote(clean(text))} is not a cell. Use 1 to 9, or a1 to c3.")
        if cell not in self.moves(position):
            raise IllegalMove(f"Cell {cell + 1} is already taken.")
        return cell

    def format_move(self, move: int) -> str:
        return str(move + 1)

    def pack_position(self, position: int) -> int:
        return position

    def unpack_position(self, word: int) -> int:
        x, o = word & _BOARD, word >> 9
        if not 0 <= o <= _BOARD or x & o:
            raise InvalidPosition(f"{word:#x} is not a tic-tac-toe board.")
        lead = x.bit_count() - o.bit_count()
        if lead not in (0, 1):
            cause = f"it has {x.bit_count()} x and {o.bit_count()} o, but x starts and the sides alternate"
        elif _HAS_LINE[x] and _HAS_LINE[o]:
            cause = "both sides have won"
        elif _HAS_LINE[o if lead else x]:
            cause = f"play went on after {'o' if lead else 'x'} had won"
        else:
            return word
        raise InvalidPosition(f"The board {self.format_position(word)} is impossible: {cause}.")

    def pack_move(self, move: int) -> int:
        return move

    def draw(self, position: int, viewer: int) -> str:
        marks = {"x": "[bold cyan]X[/]", "o": "[bold magenta]O[/]"}
        text = self.format_position(position)
        cells = [marks.get(mark, f"[dim]{number}[/]") for number, mark in enumerate(text, 1)]
        return "\n───┼───┼───\n".join(" " + " │ ".join(cells[row : row + 3]) for row in (0, 3, 6))
