import tracemalloc

import pytest

from plyproof.games import get_game
from plyproof.search.alphabeta import NegaScout
from plyproof.search.table import EXACT, Table


@pytest.mark.parametrize("key_size", [1, 40])
def test_a_table_stays_within_its_memory_limit(key_size):
    limit = 200_000
    tracemalloc.start()
    try:
        table, most = Table(limit), 0
        for number in range(1_000, 4_000):
            key = tuple(range(number, number + key_size))
            table.entries[key] = (number, (number + 1, number + 2), EXACT, number % 5)
            if len(table.entries) > table.room:
                table.make_room()
            most = max(most, tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert limit / 3 < most < limit * 1.1


def test_a_full_table_keeps_its_deepest_entries():
    table = Table(10_000)
    table.entries.update({key: (0, (), EXACT, key % 10) for key in range(1_000)})
    table.make_room()
    assert {depth for *_, depth in table.entries.values()} == {9}


def test_a_search_evicts_and_still_finds_the_draw():
    game = get_game("tictactoe")
    small, large = NegaScout(game, table_bytes=20_000), NegaScout(game)
    assert small.search(game.start, 9).score == large.search(game.start, 9).score == 0
    assert 0 < len(small.table.entries) < 100 < len(large.table.entries)


def test_a_repeated_search_is_one_table_hit():
    game = get_game("tictactoe")
    searcher = NegaScout(game)
    first, second = searcher.search(game.start, 9), searcher.search(game.start, 9)
    assert (second.nodes, second.line) == (1, first.line)
