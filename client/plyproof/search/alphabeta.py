"""Minimax, fail-soft alpha-beta, and its null-window refinement NegaScout."""

from collections.abc import Sequence

from plyproof.games.base import WIN, M, Outcome, P, Rules, final_score
from plyproof.search.base import INFINITY, Searcher
from plyproof.search.table import DEFAULT_TABLE_BYTES, EXACT, LOWER, UPPER, Entry, Table

_ONGOING = Outcome.ONGOING


class Minimax(Searcher[P, M]):
    """Prunes nothing: the baseline that the other algorithms' node counts are measured against."""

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


class AlphaBeta(Searcher[P, M]):
    """With `ordering` off and no table, this is the textbook's algorithm, node for node.

    `ordering` tries the table's move first and then the game's likeliest, and stops at an immediate win.
    A `table_bytes` of zero means no table.
    """

    scouts = False

    def __init__(
        self, rules: Rules[P, M], *, ordering: bool = True, table_bytes: int = DEFAULT_TABLE_BYTES
    ) -> None:
        super().__init__(rules)
        self.ordering = ordering
        self.table: Table[M] | None = Table(table_bytes) if table_bytes else None
        self._moves = rules.ordered_moves if ordering else rules.moves

    def set_extension(self, extension: int) -> None:
        super().set_extension(extension)
        if self.table:
            self.table.entries.clear()

    def visit(self, position: P, depth: int, alpha: int, beta: int) -> Entry[M]:
        self.nodes += 1
        rules, table = self.rules, self.table
        reach = depth + self.extension
        known = None
        if table is not None and reach:
            key = rules.key(position, reach)
            known = table.entries.get(key)
            if known is not None:
                score, _, bound, known_depth = known
                # A value belongs to its depth: an entry from another one can only suggest a move.
                if known_depth == depth and (
                    not bound or (score >= beta if bound == LOWER else score <= alpha)
                ):
                    return known

        outcome = rules.outcome(position)
        if outcome is not _ONGOING:
            return final_score(outcome, depth), (), EXACT, depth
        if depth > 0:
            best = -INFINITY
            moves = self._moves(position)
        else:
            best = rules.evaluate(position)
            if not reach:
                return best, (), EXACT, depth
            if best >= beta:
                return best, (), LOWER, depth
            moves = self._noisy_moves(position)
        if self.nodes >= self.next_look:
            self.check_clock()

        ceiling = INFINITY
        if self.ordering:
            ceiling = WIN + depth - 1
            if known is not None and known[1]:
                moves = promote(known[1][0], moves)

        line: tuple[M, ...] = ()
        low = max(best, alpha)
        scout = False
        for move in moves:
            child = rules.play(position, move)
            if scout:
                reply = self.visit(child, depth - 1, -low - 1, -low)
                if reply[2] and low < -reply[0] < beta:
                    reply = self.visit(child, depth - 1, -beta, -low)
            else:
                reply = self.visit(child, depth - 1, -beta, -low)
                scout = self.scouts
            score = -reply[0]
            if score > best:
                best, line = score, (move, *reply[1])
                if score > low:
                    low = score
                    if score >= beta or score == ceiling:
                        break

        entry = best, line, UPPER if best <= alpha else EXACT if best < beta else LOWER, depth
        if table is not None:
            table.entries[key] = entry
            if len(table.entries) > table.room:
                table.make_room()
        return entry

    def _noisy_moves(self, position: P) -> Sequence[M]:
        rules = self.rules
        if self.ordering:
            return rules.noisy_moves(position)
        return [move for move in rules.moves(position) if rules.is_noisy(position, move)]


class NegaScout(AlphaBeta[P, M]):
    """Each move after the first gets a null window, and a full one only if it proves better."""

    scouts = True


def promote(move: M, moves: Sequence[M]) -> Sequence[M]:
    """`moves` with this one first, if it is among them: a deeper search's move may not be noisy."""
    if move not in moves or moves[0] == move:
        return moves
    return [move, *(other for other in moves if other != move)]
