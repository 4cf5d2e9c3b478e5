"""The contract of chess-nn against games/chess/network.py, with the shipped weights and with extreme ones."""

import random
from array import array
from itertools import islice

import chess
import pytest

from plyproof.engines.chess.engine import NeuralEngine
from plyproof.games import WIN, Outcome, get_game
from plyproof.games.chess import evaluation, network
from plyproof.games.chess.network import BUCKETS, ROWS, UNITS
from plyproof.games.chess.packing import pack_move, pack_position
from plyproof.search import reference
from scripts import solidity_constants
from tests.support.chess_contract import (
    ChessContract,
    lopsided_boards,
    neural_contract,
    played_boards,
    scattered_boards,
)
from tests.support.gas.chess_calls import gas_of
from tests.support.terminal import cli

GAME = get_game("chess-nn")
INPUTS, OUTPUTS = ROWS * UNITS, 2 * BUCKETS * UNITS
DEAREST = "1Rq3q1/3b3Q/RN1Qqk2/3b1PpP/qqrqB1K1/1QN1Q3/n2BQ1Q1/n1Qq1rq1 w - g6 95 1"
"""Of those that hill climbing found for `evaluate`. Pins and en passant make its word dear to read."""
sweep = pytest.mark.sweep


@pytest.fixture(scope="module")
def contract(shared_anvil):
    return neural_contract(shared_anvil)


def boards(seed, count):
    """Two fifths from games, as many scattered, and a fifth with extreme material."""
    sources = [(played_boards, 2), (scattered_boards, 2), (lopsided_boards, 1)]
    return [board for source, fifths in sources for board in islice(source(seed), fifths * count // 5)]


def assert_same_estimates(contract, sample):
    scores = contract.numbers("evaluate", [(pack_position(board),) for board in sample])
    pairs = zip(sample, scores, strict=True)
    assert [board.fen() for board, score in pairs if score != GAME.evaluate(board)] == []


def test_the_constants_are_fresh():
    assert solidity_constants.TARGET.read_text("utf-8") == solidity_constants.source(), (
        "Run `make contracts`."
    )


@pytest.mark.parametrize("count", [1_000, pytest.param(20_000, marks=sweep)])
def test_the_contract_python_and_the_kernel_agree_on_the_evaluation(contract, count):
    sample, kernel = boards(count, count * 5 // 4), NeuralEngine(GAME, threads=1)
    assert_same_estimates(contract, sample)
    # The kernel never evaluates a finished position.
    unfinished = [board for board in sample if GAME.outcome(board) is Outcome.ONGOING]
    assert len(unfinished) >= count
    assert [board.fen() for board in unfinished if kernel.value(board, 0) != GAME.evaluate(board)] == []


def drawn_from(choices, count):
    return array("b", random.Random(count).choices(choices, k=count))


@pytest.mark.parametrize("count", [100, pytest.param(2_000, marks=sweep)])
@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ([127], [127]),
        ([127], [-128]),
        ([-128], [-128]),
        ([-128, 127], [-128, 127]),
        (range(-128, 128), range(-128, 128)),
        (range(-12, 20), range(-128, 128)),
    ],
    ids=str,
)
def test_no_weights_overflow_a_lane(shared_anvil, monkeypatch, inputs, outputs, count):
    first, second = drawn_from(inputs, INPUTS), drawn_from(outputs, OUTPUTS)
    monkeypatch.setattr(network, "INPUT_WEIGHTS", [first[at:][:UNITS] for at in range(0, INPUTS, UNITS)])
    monkeypatch.setattr(
        network, "OUTPUT_WEIGHTS", [second[at:][: 2 * UNITS] for at in range(0, OUTPUTS, 2 * UNITS)]
    )
    assert_same_estimates(neural_contract(shared_anvil, (first + second).tobytes()), boards(1, count))


def test_no_estimate_can_pass_for_a_win():
    """The arena assumes this, and not all weights would give it."""
    pull = max(
        sum(max(sign * w, 0) for w in weights) for weights in network.OUTPUT_WEIGHTS for sign in (1, -1)
    )
    correction = max((pull * network.CLIP**2 >> network.SHIFT) + 1, network.BARE)
    most = {kind: max(worth) for kind, worth in evaluation.WORTH.items()}
    army = 9 * most[chess.QUEEN] + 2 * (most[chess.ROOK] + most[chess.BISHOP] + most[chess.KNIGHT])
    # The kings' squares and the hunt come to less than 1,000.
    assert army + 1_000 + correction < WIN - GAME.limits.max_extension


@pytest.mark.parametrize(
    ("depth", "extension", "most_pieces", "count"),
    [
        (1, 0, 32, 8),
        (1, 3, 16, 4),
        (2, 1, 10, 3),
        pytest.param(1, 3, 32, 40, marks=sweep),
        pytest.param(2, 0, 32, 20, marks=sweep),
        pytest.param(2, 8, 8, 20, marks=sweep),
        pytest.param(3, 1, 6, 6, marks=sweep),
    ],
)
def test_the_search_equals_the_reference(contract, depth, extension, most_pieces, count):
    sample = [b for b in boards(depth, 25 * count) if b.occupied.bit_count() <= most_pieces]
    for board in random.Random(extension).sample(sample, count):
        value = reference.value(GAME, board, depth, extension)
        assert contract.numbers("value", [(pack_position(board), depth, extension)]) == [value], board.fen()


def test_the_rules_are_those_of_chess(shared_anvil, contract):
    plain, sample, rng = ChessContract(shared_anvil), boards(2, 300), random.Random(2)
    words = [(pack_position(board) ^ (rng.random() < 0.1) << rng.randrange(256),) for board in sample]
    moves = [rng.choice([0, *map(pack_move, board.pseudo_legal_moves)]) for board in sample]
    plays = [(word, move) for (word,), move in zip(words, moves, strict=True)]
    questions = {"outcome": words, "repetitionKey": words, "moves": words, "play": plays, "isNoisy": plays}
    for name, rows in questions.items():
        ours, theirs = ([(a.ok, a.data) for a in each.call(name, rows)] for each in (contract, plain))
        assert ours == theirs, name


def test_without_its_weights_it_gives_no_score_and_no_limits(shared_anvil):
    empty, start = ChessContract(shared_anvil, GAME.artifact), pack_position(GAME.start)
    calls = [("evaluate", (start,)), ("value", (start, 1, 0)), ("limits", ())]
    for name, row in calls:
        [answer] = empty.call(name, [row])
        assert (answer.ok, answer.data) == (False, empty.error("NotInstalled")), name


def test_an_evaluation_takes_at_most_40000_gas(shared_anvil):
    """Each is asked alone, so that it pays for the first reading of the weights. No unit is idle."""
    contract = neural_contract(shared_anvil, bytes([127]) * (INPUTS + OUTPUTS))
    crowded = (b for source in (played_boards, lopsided_boards) for b in islice(source(3), 300))
    words = [pack_position(b) for b in (chess.Board(DEAREST), *crowded) if b.occupied.bit_count() == 32]
    assert len(words) > 20
    assert max(gas_of(contract, "evaluate", [(word,)])[0] for word in words) <= 40_000


@pytest.mark.parametrize("options", [("--samples", 4, "--searches", 1), pytest.param((), marks=sweep)])
def test_it_conforms(options):
    assert "chess-nn conforms" in cli("conform", "chess-nn", *options).out
