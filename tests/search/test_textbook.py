"""The node counts that any textbook gives."""

import json
from math import ceil, floor

import pytest

from plyproof.games import get_game
from plyproof.games.numbers import NumberTree
from plyproof.search.alphabeta import AlphaBeta, Minimax, NegaScout


class Watched(NumberTree):
    def __init__(self, lists):
        super().__init__(json.dumps(lists))
        self.leaves = []

    def evaluate(self, position):
        self.leaves.append(position[0])
        return super().evaluate(position)


def plain(algorithm, rules):
    return algorithm(rules, ordering=False, table_bytes=0)


def uniform(width, depth, step, score=0):
    """Each side's first move is its best if `step` is negative, and its worst if positive."""
    if not depth:
        return score
    return [uniform(width, depth - 1, -step, score + step * n * width ** (depth - 1)) for n in range(width)]


def test_alpha_beta_skips_the_last_of_four_leaves():
    tree = Watched([[4, 3], [2, 1]])
    result = plain(AlphaBeta, tree).search(tree.start, 2)
    assert (result.score, result.line, tree.leaves) == (3, (0, 1), [4, 3, 2])


def test_minimax_skips_nothing():
    tree = Watched([[4, 3], [2, 1]])
    result = Minimax(tree).search(tree.start, 2)
    assert (result.score, result.nodes, tree.leaves) == (3, 7, [4, 3, 2, 1])


def test_a_cut_off_can_come_from_far_above():
    tree = Watched([5, [[[3, 99], 8], 9]])
    assert plain(AlphaBeta, tree).search(tree.start, tree.height).score == 8
    assert 99 not in tree.leaves


@pytest.mark.parametrize("algorithm", [AlphaBeta, NegaScout])
@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(("b", "d"), [(2, 1), (2, 2), (2, 7), (2, 10), (3, 3), (3, 6), (4, 5), (7, 4)])
def test_a_perfectly_ordered_tree_visits_the_minimal_leaves(algorithm, ties, b, d):
    tree = Watched(uniform(b, d, 0 if ties else -1))
    assert plain(algorithm, tree).search(tree.start, d).score == 0
    assert len(tree.leaves) == b ** ceil(d / 2) + b ** floor(d / 2) - 1


def test_the_worst_order_prunes_nothing():
    tree = Watched(uniform(3, 2, 1))
    plain(AlphaBeta, tree).search(tree.start, 2)
    assert len(tree.leaves) == 9


def test_unpruned_tictactoe_visits_549_946_nodes():
    game = get_game("tictactoe")
    result = Minimax(game).search(game.start, 9)
    assert (result.score, result.nodes) == (0, 549_946)


def test_ordering_and_the_table_each_save_nodes():
    game = get_game("tictactoe")

    def nodes(ordering, table_bytes):
        return AlphaBeta(game, ordering=ordering, table_bytes=table_bytes).search(game.start, 9).nodes

    one_of_them = nodes(True, 0), nodes(False, 1 << 22)
    assert nodes(True, 1 << 22) < min(one_of_them)
    assert max(one_of_them) < nodes(False, 0)
