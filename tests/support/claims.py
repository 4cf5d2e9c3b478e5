"""Every position of a small game, and the claims, true and false, that can be made in it."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from plyproof.engines import Engine, engine_for
from plyproof.engines.hints import hints_for
from plyproof.games import Game, Outcome, get_game

TICTACTOE: Game[int, int] = get_game("tictactoe")
FINGERS: Game[int, int] = get_game("fingers")


class Claim(NamedTuple):
    """The arguments of `check`. The small games' positions and moves are their own words."""

    position: int
    move: int
    score: int
    depth: int
    extension: int = 0
    hints: int = 0


@cache
def engine(game: Game[int, int]) -> Engine[int, int]:
    return engine_for(game)


@cache
def positions(game: Game[int, int]) -> list[int]:
    """Every position that play can reach, shallowest first."""
    found, seen = [game.start], {game.start}
    for position in found:
        if game.outcome(position) is Outcome.ONGOING:
            fresh = {game.play(position, move) for move in game.moves(position)} - seen
            seen |= fresh
            found += sorted(fresh)
    return found


def unfinished(game: Game[int, int]) -> list[int]:
    return [position for position in positions(game) if game.outcome(position) is Outcome.ONGOING]


def openings(stones: int) -> list[int]:
    """The tic-tac-toe positions with up to this many stones, where the searches are largest."""
    return [position for position in unfinished(TICTACTOE) if position.bit_count() <= stones]


def true_claims(game: Game[int, int], among: Iterable[int], depth: int) -> Iterator[Claim]:
    for position in among:
        value, moves = engine(game).best_moves(position, depth)
        yield from (Claim(position, move, value, depth) for move in moves)


def near_claims(game: Game[int, int], among: Iterable[int], depth: int) -> Iterator[tuple[Claim, bool]]:
    """Each move with its own score, one more, one less and the best score, and whether that is true."""
    for position in among:
        scores = engine(game).scores(position, depth)
        best = max(scores.values())
        for move, score in scores.items():
            for claimed in sorted({score - 1, score, score + 1, best}):
                yield Claim(position, move, claimed, depth), claimed == score == best


def hinted(game: Game[int, int], claim: Claim) -> Claim:
    return claim._replace(hints=hints_for(engine(game), claim.position, claim.move, claim.depth))


def misled(game: Game[int, int], claim: Claim) -> Claim:
    """The claim with hints that name the worst legal reply to every move."""
    before = _worst_replies(game, claim.position, claim.depth)
    after = _worst_replies(game, game.play(claim.position, claim.move), claim.depth - 1)
    return claim._replace(hints=before | after << 128)


@cache
def _worst_replies(game: Game[int, int], position: int, depth: int) -> int:
    if depth < 2 or game.outcome(position) is not Outcome.ONGOING:
        return 0
    word = 0
    for move in game.moves(position):
        child = game.play(position, move)
        if game.outcome(child) is Outcome.ONGOING:
            scores = engine(game).scores(child, depth - 1)
            word |= min(scores, key=scores.__getitem__) + 1 << 8 * move
    return word
