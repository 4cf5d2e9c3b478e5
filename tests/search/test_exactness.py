"""Every exact algorithm, with every option, against the definition of `value`."""

from contextlib import closing
from functools import partial

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from plyproof.errors import InputError
from plyproof.games import WIN, Outcome, get_game
from plyproof.search import EXACT_ALGORITHMS, reference
from plyproof.search.alphabeta import AlphaBeta, Minimax, NegaScout
from plyproof.search.pvsplit import PVSplit
from plyproof.search.settings import Settings
from tests.search.graphs import Graph, assert_optimal, graphs, questions

TABLES = {"no table": 0, "tiny table": 2_000, "table": 1 << 20}


def variants(algorithm, **options):
    return [
        pytest.param(
            partial(algorithm, ordering=ordering, table_bytes=size, **options),
            id=f"{algorithm.__name__}, {table}, {'ordered' if ordering else 'unordered'}",
        )
        for table, size in TABLES.items()
        for ordering in (True, False)
    ]


SERIAL = [pytest.param(Minimax, id="Minimax"), *variants(AlphaBeta), *variants(NegaScout)]
PARALLEL = variants(PVSplit, workers=2, split_depth=2)


def check(make, graph, asked, offset, width):
    with closing(make(graph)) as searcher:
        for number, depth, extension in asked:
            position = number % len(graph.edges)
            # The bounds that a narrow window leaves in the table must not mislead the next search.
            for remaining in (depth, -extension // 2):
                value = reference.value(graph, position, remaining, extension)
                alpha, beta = value + offset, value + offset + width
                found = searcher.value(position, remaining, extension, alpha, beta)
                if value <= alpha:
                    assert value <= found <= alpha
                elif value >= beta:
                    assert beta <= found <= value
                else:
                    assert found == value
            if graph.outcome(position) is Outcome.ONGOING:
                assert_optimal(graph, position, depth, extension, searcher.search(position, depth, extension))


def examples(count):
    # A graph grows from a seed, so shrinking would take minutes and simplify nothing.
    return settings(max_examples=count, phases=[Phase.generate])


cases = given(graph=graphs, asked=questions, offset=st.integers(-4, 2), width=st.integers(1, 3))


@pytest.mark.parametrize("make", SERIAL)
@examples(100)
@cases
def test_serial_searches_match_the_reference(make, graph, asked, offset, width):
    check(make, graph, asked, offset, width)


@pytest.mark.parametrize("make", PARALLEL)
@examples(10)
@cases
def test_pvsplit_matches_the_reference(make, graph, asked, offset, width):
    check(make, graph, asked, offset, width)


@pytest.mark.sweep
@pytest.mark.parametrize("make", SERIAL + PARALLEL)
@examples(400)
@cases
def test_many_more_graphs(make, graph, asked, offset, width):
    check(make, graph, asked, offset, width)


@pytest.mark.parametrize("make", SERIAL + PARALLEL)
def test_a_win_in_two_plies_does_not_hide_a_win_in_one(make):
    outcomes = [Outcome.ONGOING, Outcome.ONGOING, Outcome.LOST, Outcome.WON]
    graph = Graph(outcomes, [0, 0, 1, 0], [[(1, False), (2, False)], [(3, False)], [], []])
    with closing(make(graph)) as searcher:
        result = searcher.search(0, 3)
    assert (result.line, result.score) == ((1,), WIN + 2)


def test_the_reference_follows_the_definition():
    going, lost = Outcome.ONGOING, Outcome.LOST
    # 0 -quiet-> 1 -noisy-> 2 -noisy-> 3, where the side to move has lost. 1 also has a quiet way to 3.
    edges = [[(1, False)], [(2, True), (3, False)], [(3, True)], []]
    graph = Graph([going, going, going, lost], [0, 5, -7, 99], edges)
    assert reference.value(graph, 0, 1) == -5
    assert reference.value(graph, 0, 1, extension=1) == -7
    assert reference.value(graph, 0, 1, extension=2) == -5
    assert reference.value(graph, 2, -1, extension=2) == WIN - 2
    assert reference.value(graph, 0, 2) == -WIN
    assert reference.value(graph, 0, 5) == -(WIN + 3)


@pytest.mark.parametrize("algorithm", EXACT_ALGORITHMS)
@pytest.mark.parametrize(
    ("fen", "depth", "extension"),
    [
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 2, 2),
        ("7k/5K2/6P1/8/8/8/8/8 w - - 96 90", 4, 1),
    ],
)
def test_chess_on_the_python_rules(algorithm, fen, depth, extension):
    chess = get_game("chess")
    position = chess.parse_position(fen)
    with closing(Settings(algorithm).searcher(chess)) as searcher:
        assert_optimal(chess, position, depth, extension, searcher.search(position, depth, extension))


@pytest.mark.parametrize("algorithm", EXACT_ALGORITHMS)
def test_impossible_searches_are_refused(algorithm):
    game = get_game("tictactoe")
    with closing(Settings(algorithm).searcher(game)) as searcher:
        with pytest.raises(InputError, match="at least 1"):
            searcher.search(game.start, 0)
        with pytest.raises(InputError, match="game is over"):
            searcher.search(game.parse_position("xxxoo...."), 3)
        with pytest.raises(InputError, match="at least 0"):
            searcher.search(game.start, 1, -1)
        with pytest.raises(InputError, match="no search has depth -2"):
            searcher.value(game.start, -2, 1)
