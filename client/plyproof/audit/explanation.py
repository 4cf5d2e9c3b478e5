"""Why one ply scores what it does, all from the bot's own search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from plyproof.analysis.tree import best_line, choices, is_leaf
from plyproof.analysis.words import Scale
from plyproof.chain.arena.history import Ply
from plyproof.chain.contracts.records import Terms
from plyproof.engines.judge import Finding, Judge
from plyproof.errors import InputError, SearchTimeout
from plyproof.games import AnyGame, read_move


class Line(NamedTuple):
    moves: list[Any]
    score: int
    """Of its end, from the side that moves at the ply."""


class Branch(NamedTuple):
    move: Any
    """None is to stop, which a side may do once the depth is used up."""
    score: int
    """From the side that moves at the ply."""
    leaf: bool


@dataclass(frozen=True)
class Explanation:
    game: AnyGame
    terms: Terms
    ply: Ply
    by_bot: bool
    finding: Finding
    judge: Judge

    @classmethod
    def of(cls, game: AnyGame, terms: Terms, ply: Ply, by_bot: bool, judge: Judge) -> "Explanation":
        finding = judge.finding(game, ply.position, ply.move, terms.depth, terms.extension)
        if finding is None:
            raise SearchTimeout(f"The search of ply {ply.number} did not finish in {judge.seconds:g} s.")
        return cls(game, terms, ply, by_bot, finding, judge)

    @property
    def scale(self) -> Scale:
        return Scale(self.game, self.ply.position, self.terms.depth, self.ply.number, self.by_bot)

    def lines(self) -> list[Line]:
        """Best play after the move that was played, and then after a better move if there is one."""
        engine, terms, found = self.judge.engine(self.game), self.terms, self.finding
        return [
            Line(best_line(engine, self.ply.position, move, terms.depth, terms.extension), score)
            for move, score in ((self.ply.move, found.score), (found.better, found.value))
            if move is not None
        ]

    def branches(self, path: Sequence[str]) -> tuple[Any, list[Branch]]:
        """The position that some moves lead to in the bot's tree, and its branches, best first."""
        game, position, depth, extension = (
            self.game,
            self.ply.position,
            self.terms.depth,
            self.terms.extension,
        )
        for text in path:
            position, depth = game.play(position, read_move(game, position, text)), depth - 1
            if is_leaf(game, position, depth, extension):
                raise InputError("The bot's search goes no deeper on this line.")
        sign = -1 if len(path) % 2 else 1
        return position, [
            Branch(
                move,
                sign * score,
                move is None or is_leaf(game, game.play(position, move), depth - 1, extension),
            )
            for move, score in choices(self.judge.engine(game), position, depth, extension).items()
        ]
