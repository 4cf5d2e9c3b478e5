"""Every way to play against a full-depth bot, whichever of its tied moves the bot picks."""

from functools import cache

import pytest

from plyproof.games import Outcome
from tests.support.claims import FINGERS, TICTACTOE, engine

FOR_THE_OTHER = {Outcome.WON: Outcome.LOST, Outcome.LOST: Outcome.WON, Outcome.DRAWN: Outcome.DRAWN}


def bot_results(game, depth, bot_first):
    @cache
    def walk(position, bot_to_move):
        outcome = game.outcome(position)
        if outcome is not Outcome.ONGOING:
            return {outcome if bot_to_move else FOR_THE_OTHER[outcome]}
        moves = engine(game).best_moves(position, depth)[1] if bot_to_move else game.moves(position)
        return set().union(*(walk(game.play(position, move), not bot_to_move) for move in moves))

    return walk(game.start, bot_first)


@pytest.mark.parametrize("bot_first", [True, False])
def test_the_bot_never_loses_tictactoe(bot_first):
    assert bot_results(TICTACTOE, 9, bot_first) == {Outcome.WON, Outcome.DRAWN}


def test_the_bot_always_wins_fingers_as_second_mover():
    assert bot_results(FINGERS, 4, bot_first=False) == {Outcome.WON}


def test_a_shallow_bot_can_be_beaten():
    assert Outcome.LOST in bot_results(TICTACTOE, 1, bot_first=False)
