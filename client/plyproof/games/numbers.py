"""A textbook's game tree, written as nested lists: [[4, 3], [2, 1]].

The side at the root maximises, and every number is from its point of view. There is no contract.
"""

import json
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, TypeAlias

from plyproof.errors import InvalidPosition, quote
from plyproof.games.base import Outcome, Rules, clean

Branch: TypeAlias = "int | tuple[Branch, ...]"
Position = tuple[Branch, int]
"""A subtree, with 1 if the maximiser is to move and -1 if the minimiser is."""

MAX_TEXT = 100_000
MAX_HEIGHT = 32

PASS = -1
"""The one move from a leaf. It carries a leaf that ends early down to the depth where a search scores it."""

_LEAF = re.compile(r"-?[0-9]{1,4}")
_AS_JSON = str.maketrans("()\N{MINUS SIGN}\N{EN DASH}", "[]--", "+")


class NumberTree(Rules[Position, int]):
    """Search `start` at a depth of `height`."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TEXT:
            raise InvalidPosition(f"A tree is at most {MAX_TEXT:,} characters, not {len(text):,}.")
        root = _read(clean(text))
        self.start: Position = (root, 1)
        self.height = _height(root)

    def is_leaf(self, position: Position) -> bool:
        return isinstance(position[0], int)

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


def _read(text: str) -> Branch:
    lists = text.translate(_AS_JSON)
    malformed = InvalidPosition(f"A tree is nested lists, as in [[4,3],[2,1]], not {quote(text)}.")
    if not lists.startswith("["):
        raise malformed
    for leaf in re.findall(r"[^\[\], ]+", lists):
        if not _LEAF.fullmatch(leaf):
            raise InvalidPosition(f"A leaf is a whole number from -9999 to 9999, not {quote(leaf)}.")
    # The JSON parser recurses in C, and py-evm lifts the recursion limit that would otherwise protect it.
    if max(accumulate((mark == "[") - (mark == "]") for mark in lists)) > MAX_HEIGHT:
        raise InvalidPosition(f"A tree has at most {MAX_HEIGHT} levels.")
    try:
        return _branch(json.loads(lists))
    except json.JSONDecodeError:
        raise malformed from None


def _branch(item: int | list[Any]) -> Branch:
    if item == []:
        raise InvalidPosition("A list in a tree needs at least one branch.")
    return item if isinstance(item, int) else tuple(map(_branch, item))


def _height(branch: Branch) -> int:
    return 0 if isinstance(branch, int) else 1 + max(map(_height, branch))
