"""Matches between two players, off the chain but under the arena's rules for draws."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from random import Random
from typing import Any, Literal

from plyproof.analysis.players import Player, read_player
from plyproof.errors import InputError
from plyproof.games import AnyGame, Outcome
from plyproof.games.base import MAX_PLIES
from plyproof.games.registry import as_game

MAX_MATCHES = 100_000
MAX_OPENING = 20

Side = Literal["a", "b"]


@dataclass(frozen=True)
class Bout:
    """One match of a duel."""

    number: int
    first: Side
    winner: Side | None
    ending: Literal["rules", "repetition", "length"]
    """What ended it: the game's own rules, a threefold repetition, or reaching ply 1,000."""
    moves: tuple[str, ...]
    seconds: dict[Side, float]
    """Each side's thinking time."""


@dataclass(frozen=True)
class Duel:
    """Wins, draws, losses and the score are A's."""

    game: str
    a: str
    b: str
    seed: int
    matches: tuple[Bout, ...]

    @property
    def wins(self) -> int:
        return sum(bout.winner == "a" for bout in self.matches)

    @property
    def losses(self) -> int:
        return sum(bout.winner == "b" for bout in self.matches)

    @property
    def draws(self) -> int:
        return len(self.matches) - self.wins - self.losses

    @property
    def score(self) -> float:
        """A's share of the points, with a draw as half."""
        return (self.wins + self.draws / 2) / len(self.matches)

    def to_json(self) -> dict[str, Any]:
        totals = {"wins": self.wins, "draws": self.draws, "losses": self.losses, "score": self.score}
        return totals | asdict(self)


def duel(
    game: str | AnyGame,
    a: str,
    b: str,
    *,
    matches: int = 10,
    seed: int = 0,
    opening: int = 0,
    on_match: Callable[[Bout], None] | None = None,
) -> Duel:
    """Play A against B, with A first in the odd matches. See `players` for how to describe them.

    Each pair of matches starts with the same `opening` random plies. The seed fixes every choice except a
    UCI engine's and those made against a clock.
    """
    game = as_game(game)
    if not 1 <= matches <= MAX_MATCHES:
        raise InputError(f"A duel has from 1 to {MAX_MATCHES:,} matches, not {matches}.")
    if not 0 <= opening <= MAX_OPENING:
        raise InputError(f"An opening has from 0 to {MAX_OPENING} plies, not {opening}.")
    bouts = []
    with ExitStack() as stack:
        players: dict[Side, Player] = {
            "a": stack.enter_context(closing(read_player(game, a))),
            "b": stack.enter_context(closing(read_player(game, b))),
        }
        for index in range(matches):
            book = _opening(game, opening, Random(f"{seed} opening {index // 2}"))
            bouts.append(_play(game, players, index + 1, book, Random(f"{seed} match {index}")))
            if on_match:
                on_match(bouts[-1])
    return Duel(game.name, a, b, seed, tuple(bouts))


def _opening(game: AnyGame, plies: int, rng: Random) -> list[Any]:
    """Random moves, stopping short of any that would end the game."""
    position, moves = game.start, []
    for _ in range(plies):
        move = rng.choice(game.moves(position))
        position = game.play(position, move)
        if game.outcome(position) is not Outcome.ONGOING:
            break
        moves.append(move)
    return moves


def _play(game: AnyGame, players: dict[Side, Player], number: int, book: Sequence[Any], rng: Random) -> Bout:
    order: tuple[Side, Side] = ("a", "b") if number % 2 else ("b", "a")
    seconds: dict[Side, float] = {"a": 0.0, "b": 0.0}
    position = game.start
    history: list[Any] = []
    seen: Counter[int] = Counter()
    for player in players.values():
        player.new_match()

    def bout(winner: Side | None, ending: Literal["rules", "repetition", "length"]) -> Bout:
        return Bout(number, order[0], winner, ending, tuple(map(game.format_move, history)), seconds)

    while True:
        ply = len(history)
        mover, other = order[ply % 2], order[1 - ply % 2]
        outcome = game.outcome(position)
        if outcome is not Outcome.ONGOING:
            return bout({Outcome.WON: mover, Outcome.LOST: other}.get(outcome), "rules")
        if key := game.repetition_key(position):
            seen[key] += 1
            if seen[key] == 3:
                return bout(None, "repetition")
        if ply == MAX_PLIES:
            return bout(None, "length")
        began = time.perf_counter()
        move = book[ply] if ply < len(book) else players[mover].move(position, history, seen, rng)
        seconds[mover] += time.perf_counter() - began
        history.append(move)
        position = game.play(position, move)
