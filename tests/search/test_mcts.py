from random import Random

import pytest
from hypothesis import given, settings

from plyproof.errors import InputError
from plyproof.games import get_game
from plyproof.search import mcts
from plyproof.search.mcts import MonteCarlo
from plyproof.search.settings import Settings
from tests.search.graphs import graphs

GAME = get_game("tictactoe")


def search(board, seed=0, playouts=500, depth=9):
    return MonteCarlo(GAME, Random(seed), playouts).search(GAME.parse_position(board), depth)


@pytest.mark.parametrize("seed", range(3))
def test_it_wins_and_it_blocks(seed):
    win = search("xx.oo....", seed)
    assert (win.move, win.score, win.exact) == (2, 100, False)
    assert search("xx..o....", seed).move == 2


def test_short_of_the_end_it_follows_the_evaluation():
    assert search(".........", depth=1).move == 4


def test_the_seed_fixes_the_search():
    first, again, other = (search(".........", seed) for seed in (1, 1, 2))
    assert (first.line, first.nodes, first.score) == (again.line, again.nodes, again.score)
    assert first.nodes != other.nodes


@settings(max_examples=30)
@given(graphs)
def test_its_line_is_legal_in_any_game(graph):
    result = MonteCarlo(graph, Random(0), 40).search(0, 4)
    assert 1 <= len(result.line) <= 4
    assert -100 <= result.score <= 100
    position = 0
    for move in result.line:
        assert move in graph.moves(position)
        position = graph.play(position, move)


def test_its_tree_is_bounded(monkeypatch):
    monkeypatch.setattr(mcts, "_MAX_TREE", 10)
    assert len(search(".........").line) == 1


def test_it_never_passes_for_an_exact_search():
    with pytest.raises(InputError, match="inexact"):
        Settings("mcts").searcher(GAME)
