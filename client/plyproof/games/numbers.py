"""A textbook's game tree, written as nested lists: [[4, 3], [2, 1]].

The side at the root maximises, and every number is from its point of view. There is no contract.
"""

import json
from collections.abc import Sequence
from typing import TypeAlias

from plyproof.errors import InvalidPosition, quote
from plyproof.games.base import Outcome, Rules, clean

Branch: TypeAlias = "int | tuple[Branch, ...]"
Position = tuple[Branch, int]
"""A subtree, with 1 if the maximiser is to move and -1 if the minimiser is."""

MAX_TEXT = 100_000
MAX_HEIGHT = 32
MAX_NUMBER = 9_999

PASS = -1
"""The one move from a leaf. It carries a leaf that ends early down to the depth where a search scores it."""

_AS_JSON = str.maketrans("()\N{MINUS SIGN}\N{EN DASH}", "[]--", "+")


class NumberTree(Rules[Position, int]):
    """Search `start` at a depth of `height`."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TEXT:
            raise InvalidPosition(f"A tree is at most {MAX_TEXT:,} characters, not {len(text):,}.")
        try:
            lists = json.loads(clean(text).translate(_AS_JSON))
        except RecursionError:
            raise InvalidPosition(f"A tree has at most {MAX_HEIGHT} levels.") from None
        except ValueError:
            lists = None
        if not isinstance(lists, list):
            raise InvalidPosition(f"A tree is nested lists, as in [[4,3],[2,1]], not {quote(clean(text))}.")
        root = _branch(lists, 0)
        self.start: Position = (root, 1)
        self.height = _height(root)

    def outcome(self, position: Position) -> Outcome:
        return Outcome.ONGOING

    def moves(self, position: Position) -> Sequence[int]:
        branch, _ = position
        return (PASS,) if isinstance(branch, int) else range(len(branch))

    def play(self, position: Position, move: int) -> Position:
        branch, side = position
        return branch if isinstance(branch, int) else branch[move], -side

    def evaluate(self, position: Position) -> int:
        branch, side = position
        return side * branch if isinstance(branch, int) else 0

    def format_position(self, position: Position) -> str:
        return json.dumps(position[0], separators=(",", ":"))

    def format_move(self, move: int) -> str:
        return str(move + 1)


def _branch(item: object, level: int) -> Branch:
    if isinstance(item, list):
        if level == MAX_HEIGHT:
            raise InvalidPosition(f"A tree has at most {MAX_HEIGHT} levels.")
        if not item:
            raise InvalidPosition("A list in a tree needs at least one branch.")
        return tuple(_branch(child, level + 1) for child in item)
    if type(item) is not int or abs(item) > MAX_NUMBER:
        shown = "{...}" if isinstance(item, dict) else json.dumps(item)
        raise InvalidPosition(
            f"A leaf is a whole number from -{MAX_NUMBER} to {MAX_NUMBER}, not {quote(shown)}."
        )
    return item


def _height(branch: Branch) -> int:
    return 0 if isinstance(branch, int) else 1 + max(map(_height, branch))
