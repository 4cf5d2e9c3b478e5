"""The protocol as a game of its own, solved without any use of `value`."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyproof.chain.contracts.records import Attack
from plyproof.dispute.player import best_argument, winning_attack
from plyproof.engines import engine_for
from plyproof.engines.judge import Finding
from plyproof.games import Outcome, final_score, get_game
from plyproof.search.reference import value
from tests.support.claims import unfinished

STOP = None


class Model:
    """`challenger` and `operator` each give the options that a side considers at a position."""

    def __init__(self, game, depth, extension, challenger=None, operator=None):
        self.game, self.depth, self.extension = game, depth, extension
        self._sides = {True: challenger or self.options, False: operator or self.options}
        self.line_refutes = cache(self._line_refutes)

    def options(self, position, left):
        return self.game.moves(position) if left > 0 else [STOP, *self.game.noisy_moves(position)]

    def opening_refutes(self, position, attack, first, claimed):
        return self.line_refutes(self.game.play(position, first), 1, attack, claimed)

    def can_refute(self, position, move, claimed):
        openings = [(Attack.WORSE, move), *((Attack.BETTER, first) for first in self.game.moves(position))]
        return any(self.opening_refutes(position, attack, first, claimed) for attack, first in openings)

    def _line_refutes(self, position, step, attack, claimed):
        game, left = self.game, self.depth - step

        def leaf(score):
            for_bot = score if step % 2 == 0 else -score
            return for_bot > claimed if attack is Attack.BETTER else for_bot < claimed

        if (outcome := game.outcome(position)) is not Outcome.ONGOING:
            return leaf(final_score(outcome, left))
        if left == -self.extension:
            return leaf(game.evaluate(position))
        challengers = (step % 2 == 0) == (attack is Attack.BETTER)
        return (any if challengers else all)(
            leaf(game.evaluate(position))
            if option is STOP
            else self.line_refutes(game.play(position, option), step + 1, attack, claimed)
            for option in self._sides[challengers](position, left)
        )


def check_every_claim(game, positions, depth, extension=0):
    engine = engine_for(game)
    ours = cache(lambda position, left: [best_argument(engine, position, left, extension)])
    anyone = Model(game, depth, extension)
    our_challenger = Model(game, depth, extension, challenger=ours)
    our_operator = Model(game, depth, extension, operator=ours)
    for position in positions:
        scores = engine.scores(position, depth, extension)
        best = max(scores, key=scores.get)
        for move, score in scores.items():
            finding = Finding(score, scores[best], best if score < scores[best] else None)
            for claimed in {base + offset for base in (score, finding.value) for offset in (-1, 0, 1)}:
                true = claimed == score == finding.value
                assert anyone.can_refute(position, move, claimed) != true
                opening = winning_attack(finding, move, claimed)
                if true:
                    assert opening is None
                    assert not our_operator.can_refute(position, move, claimed)
                else:
                    assert our_challenger.opening_refutes(position, *opening, claimed)


@pytest.mark.parametrize(
    ("name", "depth"),
    [
        *(("fingers", depth) for depth in range(1, 5)),
        *(("tictactoe", depth) for depth in (2, 9)),
        *(pytest.param("tictactoe", depth, marks=pytest.mark.sweep) for depth in (1, 3, 4, 5, 6, 7, 8)),
    ],
)
def test_the_challenger_can_force_a_win_exactly_when_the_claim_is_false(name, depth):
    game = get_game(name)
    check_every_claim(game, unfinished(game), depth)


class NoisyTicTacToe(type(get_game("tictactoe"))):
    """Some cells are noisy, so that lines run into the extension and can stop there."""

    def __init__(self, noisy):
        self._noisy = noisy

    def is_noisy(self, position, move):
        return move in self._noisy

    def plies_left(self, position):
        return None


@given(
    st.frozensets(st.integers(0, 8)),
    st.sampled_from(list(unfinished(get_game("tictactoe")))),
    st.integers(1, 2),
    st.integers(1, 3),
)
def test_it_holds_with_an_extension(noisy, position, depth, extension):
    game = NoisyTicTacToe(noisy)
    assert engine_for(game).value(position, depth, extension) == value(game, position, depth, extension)
    check_every_claim(game, [position], depth, extension)
