"""The definition of `value`, as plain as it can be written. Every faster search is tested against it."""

from plyproof.games.base import M, Outcome, P, Rules, final_score


def value(rules: Rules[P, M], position: P, depth: int, extension: int = 0) -> int:
    outcome = rules.outcome(position)
    if outcome is not Outcome.ONGOING:
        return final_score(outcome, depth)
    if depth == -extension:
        return rules.evaluate(position)
    scores = [
        -value(rules, rules.play(position, move), depth - 1, extension)
        for move in rules.moves(position)
        if depth > 0 or rules.is_noisy(position, move)
    ]
    return max(scores) if depth > 0 else max([rules.evaluate(position), *scores])
