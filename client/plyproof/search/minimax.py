"""Minimax with nothing pruned: the baseline that the other algorithms' node counts are measured against."""

from plyproof.games.base import M, Outcome, P, final_score
from plyproof.search.base import INFINITY, Searcher
from plyproof.search.table import EXACT, Entry


class Minimax(Searcher[P, M]):
    def visit(self, position: P, depth: int, alpha: int, beta: int) -> Entry[M]:
        self.nodes += 1
        if self.nodes >= self.next_look:
            self.check_clock()
        rules = self.rules
        outcome = rules.outcome(position)
        if outcome is not Outcome.ONGOING:
            return final_score(outcome, depth), (), EXACT, depth
        best = -INFINITY if depth > 0 else rules.evaluate(position)
        line: tuple[M, ...] = ()
        if depth > -self.extension:
            for move in rules.moves(position):
                if depth > 0 or rules.is_noisy(position, move):
                    score, rest, _, _ = self.visit(rules.play(position, move), depth - 1, -INFINITY, INFINITY)
                    if -score > best:
                        best, line = -score, (move, *rest)
        return best, line, EXACT, depth
