"""Solidity, the Python engine and the unpruned reference, on everything that the small games allow."""

import random
from functools import cache

import pytest

from plyproof.errors import InvalidPosition
from plyproof.games import WIN, Outcome
from plyproof.search import reference
from tests.support.claims import (
    FINGERS,
    TICTACTOE,
    engine,
    hinted,
    misled,
    near_claims,
    openings,
    positions,
    true_claims,
    unfinished,
)

MOVE_COUNTS = {TICTACTOE: 16_167, FINGERS: 48}
BOTH = pytest.mark.parametrize("game", [TICTACTOE, FINGERS], ids=lambda game: game.name)


def searches(game, depths, *marks):
    return [pytest.param(game, depth, id=f"{game.name}-{depth}", marks=marks) for depth in depths]


def accepts(game, word):
    try:
        game.unpack_position(word)
    except InvalidPosition:
        return False
    return True


def random_hints(rng):
    """Mostly bytes that name cells, legal or not, and now and then any word at all."""
    if rng.random() < 0.1:
        return rng.getrandbits(256)
    return int.from_bytes(bytes(rng.choices(range(11), k=32)))


@pytest.mark.parametrize(
    ("game", "depth"),
    searches(TICTACTOE, [1, 2, 3, 9])
    + searches(FINGERS, [1, 2, 3, 4])
    + searches(TICTACTOE, [4, 5, 6, 7, 8], pytest.mark.sweep),
)
def test_every_move_has_one_score(contract, game, depth):
    plain = cache(lambda position, depth: reference.value(game, position, depth))
    values = [plain(position, depth) for position in positions(game)]
    assert [engine(game).value(position, depth) for position in positions(game)] == values
    answers = contract(game).call("value", [(position, depth, 0) for position in positions(game)])
    assert [answer.words[0] for answer in answers] == values

    rows = [(position, move, depth, 0) for position in unfinished(game) for move in game.moves(position)]
    assert len(rows) == MOVE_COUNTS[game]
    for (position, move, _, _), answer in zip(rows, contract(game).call("verify", rows), strict=True):
        score, best = -plain(game.play(position, move), depth - 1), plain(position, depth)
        assert answer.words == (score == best, score, best), (game.format_position(position), move)
        assert engine(game).score(position, move, depth) == score, (game.format_position(position), move)


def assert_verdicts(probe, game, among, depth):
    """`check` is right about each near claim: bare, and with random or misleading hints."""
    rng = random.Random(depth)
    claims, truths = zip(*near_claims(game, among, depth), strict=True)
    assert set(truths) == {True, False}
    scrambled = [claim._replace(hints=random_hints(rng)) for claim in claims]
    for rows in claims, scrambled, [misled(game, claim) for claim in claims]:
        answers = probe.call("check", rows)
        assert not [row for row, a, truth in zip(rows, answers, truths, strict=True) if a.words[0] != truth]


@pytest.mark.parametrize(
    ("game", "depth"), searches(TICTACTOE, range(1, 10)) + searches(FINGERS, range(1, 5))
)
def test_no_hint_changes_a_verdict(contract, game, depth):
    among = unfinished(game)
    if game is TICTACTOE:
        among = openings(1) + random.Random(depth).sample(among, 120)
    assert_verdicts(contract(game), game, among, depth)


@pytest.mark.sweep
@pytest.mark.parametrize("depth", range(1, 10))
def test_no_hint_changes_a_verdict_anywhere(contract, depth):
    assert_verdicts(contract(TICTACTOE), TICTACTOE, unfinished(TICTACTOE), depth)


@BOTH
def test_the_bots_own_claims_pass(contract, game):
    claims = [hinted(game, claim) for claim in true_claims(game, unfinished(game), game.default_depth)]
    assert {answer.words[0] for answer in contract(game).call("check", claims)} == {1}


@BOTH
def test_scores_beyond_any_value_are_false(contract, game):
    scores = [WIN + 10, 2**15 - 2, 2**15 - 1, 2**15, 2**16, 2**128, 2**255 - 1]
    scores += [-score for score in scores] + [-(2**255)]
    rows = [(game.start, 0, score, 4, 0, hints) for score in scores for hints in (0, 2**256 - 1)]
    assert {answer.words[0] for answer in contract(game).call("check", rows)} == {0}


@pytest.mark.parametrize(
    ("game", "bits", "count"), [(TICTACTOE, 18, 5478), (FINGERS, 8, 31)], ids=["tictactoe", "fingers"]
)
def test_exactly_the_reachable_words_are_positions(contract, game, bits, count):
    probe = contract(game)
    stray_bits = [word | 1 << bit for word in positions(game)[:: count // 10] for bit in range(bits, 256)]
    words = [*range(2**bits), *stray_bits, 2**256 - 1]
    reachable = set(positions(game))
    assert len(reachable) == count
    for word, answer in zip(words, probe.call("outcome", zip(words)), strict=True):
        assert answer.ok == accepts(game, word) == (word in reachable), hex(word)
        if answer.ok:
            assert answer.words[0] == game.outcome(word)
        else:
            assert answer.data == probe.error("InvalidPosition", word)


@BOTH
def test_every_move_is_played_or_refused_alike(contract, game):
    probe = contract(game)
    rows = [(position, move) for position in positions(game) for move in (*range(10), 255, 256, 2**256 - 1)]
    for (position, move), played, noisy in zip(
        rows, probe.call("play", rows), probe.call("isNoisy", rows), strict=True
    ):
        if game.unpack_move(position, move) is None:
            assert not played.ok
            assert played.data == noisy.data == probe.error("IllegalMove", position, move)
        else:
            after = game.play(position, move)
            assert played.words[:2] == (after, game.outcome(after))
            assert noisy.words[0] == 0


@BOTH
def test_every_position_has_one_estimate(contract, game):
    answers = contract(game).call("evaluate", zip(positions(game)))
    assert [answer.words[0] for answer in answers] == [game.evaluate(p) for p in positions(game)]


@BOTH
def test_every_function_refuses_a_bad_word(contract, game):
    probe, word = contract(game), 0b11 if game is TICTACTOE else 0b000_111
    tails = {"play": (2,), "isNoisy": (2,), "value": (1, 0), "verify": (2, 1, 0), "check": (2, 0, 1, 0, 0)}
    for function in ("moves", "evaluate", "repetitionKey", *tails):
        (answer,) = probe.call(function, [(word, *tails.get(function, ()))])
        assert (answer.ok, answer.data) == (False, probe.error("InvalidPosition", word)), function


@BOTH
def test_searches_out_of_range_are_refused(contract, game):
    probe = contract(game)
    for terms in (0, 0), (game.limits.max_depth + 1, 0), (257, 0), (2**256 - 1, 0), (1, 1), (1, 2**255):
        rows = {"value": terms, "verify": (0, *terms), "check": (0, 0, *terms, 0)}
        for function, row in rows.items():
            (answer,) = probe.call(function, [(game.start, *row)])
            assert (answer.ok, answer.data) == (False, probe.error("SearchOutOfRange", *terms)), function


@BOTH
def test_no_claim_can_be_made_after_the_end(contract, game):
    probe = contract(game)
    finished = [position for position in positions(game) if game.outcome(position) is not Outcome.ONGOING]
    rows = [(position, move, 0, 1, 0, 0) for position in finished for move in range(9)]
    for row, answer in zip(rows, probe.call("check", rows), strict=True):
        assert (answer.ok, answer.data) == (False, probe.error("IllegalMove", *row[:2]))
