"""Walking the tree that defines `value`: the choices at a node, and best play down to a leaf."""

from plyproof.engines import Engine
from plyproof.games.base import Game, M, Outcome, P


def is_leaf(game: Game[P, M], position: P, depth: int, extension: int) -> bool:
    if game.outcome(position) is not Outcome.ONGOING or depth <= -extension:
        return True
    return depth <= 0 and not game.noisy_moves(position)


def choices(engine: Engine[P, M], position: P, depth: int, extension: int) -> dict[M | None, int]:
    """The score of each choice with `depth` left, best first. None is to stop, at the evaluation."""
    game = engine.game
    scores: dict[M | None, int] = {} if depth > 0 else {None: game.evaluate(position)}
    for move in game.moves(position) if depth > 0 else game.noisy_moves(position):
        scores[move] = engine.score(position, move, depth, extension)
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def best_line(engine: Engine[P, M], position: P, first: M, depth: int, extension: int) -> list[M]:
    """A move, and then best play by both sides as far as the leaf that gives the move its score."""
    game, line = engine.game, []
    move: M | None = first
    while move is not None:
        line.append(move)
        position, depth = game.play(position, move), depth - 1
        if is_leaf(game, position, depth, extension):
            break
        if depth > 0:
            move = engine.search(position, depth, extension).move
        else:
            move = next(iter(choices(engine, position, depth, extension)))
    return line
