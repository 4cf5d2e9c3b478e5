"""Monte Carlo tree search with UCT. It is inexact: its move may be wrong, and its scores are estimates."""

import math
import time
from dataclasses import dataclass, field
from random import Random
from typing import Generic

from plyproof.errors import InputError
from plyproof.games.base import M, Outcome, P, Rules
from plyproof.search.base import Result

DEFAULT_PLAYOUTS = 2_000
MAX_PLAYOUTS = 1_000_000

_EXPLORATION = math.sqrt(2)
# Past this many nodes, playouts go on but the tree stops growing.
_MAX_TREE = 100_000
_REWARDS = {Outcome.WON: 1.0, Outcome.LOST: -1.0, Outcome.DRAWN: 0.0}


@dataclass(slots=True)
class _Node(Generic[P, M]):
    position: P
    untried: list[M] | None = None
    """None until the node is first expanded."""
    children: dict[M, "_Node[P, M]"] = field(default_factory=dict)
    visits: int = 0
    reward: float = 0.0
    """The sum over all visits, for the side that moved here."""


class MonteCarlo(Generic[P, M]):
    """Random playouts to the end of the game or to the depth, whichever comes first. There is no extension.

    A score is the mean reward in percent: +100 if every playout was won and -100 if every one was lost.
    """

    def __init__(self, rules: Rules[P, M], rng: Random, playouts: int = DEFAULT_PLAYOUTS) -> None:
        self.rules = rules
        self.rng = rng
        self.playouts = playouts
        self.estimates: dict[M, int] = {}
        """The score of each move that the last search tried."""
        self.interrupted = False
        """Whether Ctrl-C ended the last search."""
        self._nodes = self._size = self._evaluations = self._magnitudes = 0

    def search(self, position: P, depth: int, seconds: float | None = None) -> Result[M]:
        """The most visited move after `playouts`, or with `seconds`, when they pass or Ctrl-C comes."""
        if depth < 1:
            raise InputError(f"A search for a move needs a depth of at least 1, not {depth}.")
        if self.rules.outcome(position) is not Outcome.ONGOING:
            raise InputError("The game is over: there is no move to make.")
        began, self.interrupted = time.perf_counter(), False
        self._nodes = self._size = 1
        self._evaluations = self._magnitudes = 0
        root: _Node[P, M] = _Node(position)
        self._grow(root, depth)
        if seconds is None:
            for _ in range(self.playouts - 1):
                self._grow(root, depth)
        else:
            try:
                while time.perf_counter() - began < seconds:
                    self._grow(root, depth)
            except KeyboardInterrupt:
                self.interrupted = True
        self.estimates = {
            move: round(100 * child.reward / child.visits)
            for move, child in root.children.items()
            if child.visits
        }
        line = _most_visited(root)
        elapsed = time.perf_counter() - began
        return Result(line[0], self.estimates[line[0]], depth, line, self._nodes, elapsed, exact=False)

    def _grow(self, node: _Node[P, M], depth: int) -> None:
        """One round: select a path, add a node at its end, play out, and credit the path."""
        rules = self.rules
        path = [node]
        while depth:
            if node.untried is None:
                ongoing = rules.outcome(node.position) is Outcome.ONGOING
                node.untried = list(rules.moves(node.position)) if ongoing else []
                self.rng.shuffle(node.untried)
            if node.untried and self._size < _MAX_TREE:
                move = node.untried.pop()
                child = node.children[move] = _Node(rules.play(node.position, move))
                self._size += 1
            elif node.children:
                child = _select(node)
            else:
                break
            node, depth = child, depth - 1
            path.append(node)
            if not node.visits:
                break
        self._nodes += len(path) - 1
        reward = self._play_out(node.position, depth)
        for node in reversed(path):
            reward = -reward
            node.reward += reward
            node.visits += 1

    def _play_out(self, position: P, depth: int) -> float:
        """A reward from -1 to 1 for the side to move."""
        rules, sign = self.rules, 1
        while (outcome := rules.outcome(position)) is Outcome.ONGOING and depth:
            position = rules.play(position, self.rng.choice(rules.moves(position)))
            depth, sign = depth - 1, -sign
            self._nodes += 1
        if outcome is not Outcome.ONGOING:
            return sign * _REWARDS[outcome]
        # Each game has its own unit, so an evaluation is judged against the size of those seen so far.
        score = rules.evaluate(position)
        self._evaluations += 1
        self._magnitudes += abs(score)
        return sign * score / (abs(score) + 1 + self._magnitudes / self._evaluations)


def _select(node: _Node[P, M]) -> _Node[P, M]:
    doubt = _EXPLORATION * math.sqrt(math.log(node.visits))
    return max(node.children.values(), key=lambda c: c.reward / c.visits + doubt / math.sqrt(c.visits))


def _most_visited(node: _Node[P, M]) -> tuple[M, ...]:
    line = []
    while node.children:
        move, node = max(node.children.items(), key=lambda item: (item[1].visits, item[1].reward))
        line.append(move)
    return tuple(line)
