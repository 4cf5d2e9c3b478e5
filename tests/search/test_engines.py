"""The engine and the choice of move that a bot uses."""

from collections import Counter
from functools import cache
from random import Random

import pytest

from plyproof.engines import MovePicker, engine_for, engine_with
from plyproof.engines.base import GenericEngine
from plyproof.games import WIN, Outcome, get_game
from plyproof.games.chess import Chess
from plyproof.games.tictactoe import TicTacToe
from plyproof.search import reference
from plyproof.search.settings import Settings

TICTACTOE, FINGERS = get_game("tictactoe"), get_game("fingers")


class Picks(Random):
    """Takes the first of a choice, and keeps what it was offered."""

    def choice(self, offered):
        self.offered = offered
        return offered[0]


def unfinished(game):
    found, queue = {game.start}, [game.start]
    for position in queue:
        for move in game.moves(position):
            child = game.play(position, move)
            if child not in found and game.outcome(child) is Outcome.ONGOING:
                found.add(child)
                queue.append(child)
    return queue


def endings(game, depth, *, bot_first):
    """How many matches the bot wins, draws and loses, over every player move and every tied bot move."""
    engine, rng = engine_for(game), Picks()

    @cache
    def walk(position, bots_turn):
        outcome = game.outcome(position)
        if outcome is Outcome.DRAWN:
            return Counter(["drawn"])
        if outcome is not Outcome.ONGOING:
            return Counter(["won" if (outcome is Outcome.WON) == bots_turn else "lost"])
        moves = game.moves(position)
        if bots_turn:
            engine.choose(position, depth, 0, rng, {})
            moves = rng.offered
        return sum((walk(game.play(position, move), not bots_turn) for move in moves), Counter())

    return walk(game.start, bot_first)


@pytest.mark.parametrize("bot_first", [True, False])
def test_no_strategy_beats_the_full_depth_bot_at_tictactoe(bot_first):
    assert set(endings(TICTACTOE, 9, bot_first=bot_first)) == {"won", "drawn"}


def test_every_strategy_loses_fingers_to_a_second_mover():
    assert set(endings(FINGERS, 4, bot_first=False)) == {"won"}


def test_a_shallow_bot_does_worse():
    assert endings(TICTACTOE, 1, bot_first=False)["lost"]
    assert endings(FINGERS, 1, bot_first=False)["drawn"]


@pytest.mark.parametrize(
    ("game", "count", "depths"), [(TICTACTOE, 4_520, (9, 1, 2, 3)), (FINGERS, 22, (4, 3, 2, 1))]
)
def test_every_position_of_the_small_games(game, count, depths, monkeypatch):
    # The reference calls itself by name, so this remembers its answers without changing them.
    monkeypatch.setattr(reference, "value", cache(reference.value))
    positions, engine = unfinished(game), engine_for(game)
    assert len(positions) == count
    for depth in depths:
        for position in positions:
            moves = game.moves(position)
            scores = {move: -reference.value(game, game.play(position, move), depth - 1, 0) for move in moves}
            value = max(scores.values())
            best = [move for move in moves if scores[move] == value]
            assert engine.best_moves(position, depth) == (value, best)
            assert engine.scores(position, depth) == scores
            result = engine.search(position, depth)
            assert (result.score, result.depth, result.move in best) == (value, depth, True)


def test_ties_are_broken_at_random_and_the_seed_repeats_it():
    def first_moves(seed):
        engine, rng = engine_for(TICTACTOE), Random(seed)
        return [engine.choose(TICTACTOE.start, 9, 0, rng, {}) for _ in range(80)]

    assert set(first_moves(1)) == {(cell, 0) for cell in range(9)}
    assert first_moves(1) == first_moves(1) != first_moves(2)


def test_only_a_side_that_is_ahead_avoids_repeats():
    class Repeating(TicTacToe):
        def repetition_key(self, position):
            return position

    game, rng = Repeating(), Picks()

    def offered(board, repeated):
        position = game.parse_position(board)
        engine_for(game).choose(position, 9, 0, rng, {game.play(position, repeated): 1})
        return rng.offered

    assert offered("xx.xoo.o.", 2) == [6]
    assert offered("....x....", 0) == [0, 2, 6, 8]


def test_an_mcts_bot_states_its_moves_true_score():
    picker, rng = MovePicker(TICTACTOE, Settings("mcts")), Random(0)

    def claim(position, depth):
        move = picker.pick(position, depth, 0, rng, {})
        return move, picker.engine.score(position, move, depth)

    assert claim(TICTACTOE.parse_position("xx.oo...."), 9) == (2, WIN + 8)
    # After x takes a corner at depth 2, sampling and minimax need not agree, but the score is the move's.
    move, score = claim(1, 2)
    assert score == -reference.value(TICTACTOE, TICTACTOE.play(1, move), 1)


def test_chess_leaves_its_kernel_only_when_it_must():
    class Variant(Chess):
        pass

    chess = get_game("chess")
    assert type(engine_with(chess, Settings(table_mb=1))).__name__ == "ChessEngine"
    for settings in (Settings("alphabeta"), Settings(ordering=False), Settings(table_mb=0)):
        assert isinstance(engine_with(chess, settings), GenericEngine)
    assert isinstance(engine_for(Variant()), GenericEngine)


def test_a_table_size_reaches_the_generic_engine():
    assert engine_with(TICTACTOE, Settings(table_mb=3)).searcher.table.limit == 3 << 20
