"""How to win a dispute. Both sides simply play the best move of the tree that defines `value`."""

from typing import Any

from plyproof.contracts.records import Attack
from plyproof.engines import Engine
from plyproof.games.base import M, P
from plyproof.judge import Finding


def winning_attack(finding: Finding, move: Any, claimed: int) -> tuple[Attack, Any] | None:
    """The attack that refutes a claim, and the line's first move. None if the claim is true."""
    if finding.score < claimed:
        return Attack.WORSE, move
    if finding.value > claimed:
        return Attack.BETTER, move if finding.better is None else finding.better
    return None


def best_argument(engine: Engine[P, M], position: P, depth: int, extension: int) -> M | None:
    """The best move with `depth` left, or None to stop the line at its evaluation."""
    if depth > 0:
        return engine.search(position, depth, extension).move
    game = engine.game
    best, choice = game.evaluate(position), None
    for move in game.noisy_moves(position):
        if (score := engine.score(position, move, depth, extension)) > best:
            best, choice = score, move
    return choice
