"""The contract's verifier against the unpruned reference."""

import random
from itertools import islice

import chess
import pytest

from plyproof.games.base import WIN, Outcome
from plyproof.games.chess import Chess
from plyproof.games.chess.packing import pack_move, pack_position
from plyproof.search import reference
from tests.support.chess_contract import MOST_MOVES, ChessContract, played_boards, scattered_boards

GAME = Chess()
sweep = pytest.mark.sweep


@pytest.fixture(scope="module")
def contract(shared_anvil):
    return ChessContract(shared_anvil)


def assert_same_search(contract, board, depth, extension):
    """`value`, and `verify` and `check` for the best move, the worst and one between. Gives the value."""
    word = pack_position(board)
    scores = {
        pack_move(move): -reference.value(GAME, GAME.play(board, move), depth - 1, extension)
        for move in GAME.moves(board)
    }
    ranked = sorted(scores, key=scores.get)
    best = scores[ranked[-1]]
    assert contract.numbers("value", [(word, depth, extension)]) == [best], board.fen()

    moves = {ranked[0], ranked[len(ranked) // 2], ranked[-1]}
    verdicts = [
        answer.words for answer in contract.call("verify", [(word, m, depth, extension) for m in moves])
    ]
    assert verdicts == [(scores[move] == best, scores[move], best) for move in moves], board.fen()

    claims = [(move, score) for move in moves for score in {scores[move], best - 1, best, best + 1}]
    hints = random.Random(word)
    rows = [(word, *claim, depth, extension, hints.choice([0, hints.getrandbits(256)])) for claim in claims]
    assert contract.numbers("check", rows) == [score == scores[move] == best for move, score in claims]
    return best


def unfinished(boards, most_pieces):
    return (b for b in boards if GAME.outcome(b) is Outcome.ONGOING and b.occupied.bit_count() <= most_pieces)


@pytest.mark.parametrize(
    ("depth", "extension", "most_pieces", "count"),
    [
        (1, 0, 32, 20),
        (1, 2, 32, 6),
        (2, 0, 32, 4),
        (2, 2, 10, 3),
        (1, 8, 8, 10),
        (3, 1, 5, 2),
        pytest.param(1, 3, 32, 100, marks=sweep),
        pytest.param(2, 0, 32, 100, marks=sweep),
        pytest.param(2, 2, 20, 30, marks=sweep),
        pytest.param(2, 8, 8, 30, marks=sweep),
        pytest.param(3, 0, 20, 10, marks=sweep),
        pytest.param(4, 2, 4, 6, marks=sweep),
    ],
)
@pytest.mark.parametrize(("source", "stride"), [(played_boards, 23), (scattered_boards, 1)])
def test_the_search_equals_the_reference(contract, source, stride, depth, extension, most_pieces, count):
    boards = unfinished(source(10 * depth + extension), most_pieces)
    for board in islice(boards, 0, count * stride, stride):
        assert_same_search(contract, board, depth, extension)


@pytest.mark.parametrize(
    ("clock", "depth", "value"),
    [(97, 3, WIN), (98, 3, 0), (99, 3, 0), (99, 1, 0)],
)
def test_a_mate_in_two_against_the_100_ply_limit(contract, clock, depth, value):
    board = chess.Board(f"k7/8/2K5/8/8/8/8/7R w - - {clock} 80")
    assert assert_same_search(contract, board, depth, 0) == value


@pytest.mark.parametrize("clock", [96, 97, 98, 99])
@pytest.mark.parametrize(("depth", "extension"), [(2, 2), (3, 0)])
def test_captures_and_pawn_moves_restart_the_clock(contract, clock, depth, extension):
    assert_same_search(contract, chess.Board(f"6k1/8/1n4p1/8/8/1R6/8/K7 b - - {clock} 80"), depth, extension)


def test_a_mate_inside_the_extension_scores_by_its_negative_depth(contract):
    board = chess.Board("1r5k/8/8/8/8/8/5PPP/1N4K1 w - - 0 1")
    word, move = pack_position(board), pack_move(chess.Move.from_uci("g1h1"))
    assert contract.call("verify", [(word, move, 1, 1)])[0].words[1] == -(WIN - 1)
    assert_same_search(contract, board, 1, 1)


def test_a_finished_position_has_its_final_score(contract):
    mated, drawn = "R5k1/5ppp/8/8/8/8/8/4K3 b - - 100 80", "7k/8/8/8/8/8/8/KR6 w - - 100 80"
    rows = [(pack_position(chess.Board(fen)), 12, 8) for fen in (mated, drawn)]
    assert contract.numbers("value", rows) == [-(WIN + 12), 0]


def test_the_deepest_search_fits_the_stack(contract):
    """Each side has one move at every ply, so all twelve are searched."""
    board = chess.Board("5b1k/4p1p1/4P1P1/8/8/1p1p4/1P1P4/K1B5 w - - 0 1")
    assert_same_search(contract, board, 12, 8)


@pytest.mark.parametrize(("depth", "extension"), [(0, 0), (13, 0), (1, 9)])
def test_searches_beyond_the_limits_are_refused(contract, depth, extension):
    [answer] = contract.call("value", [(pack_position(GAME.start), depth, extension)])
    assert (answer.ok, answer.data) == (False, contract.error("SearchOutOfRange", depth, extension))


def test_the_longest_known_list_of_moves(contract):
    assert_same_search(contract, chess.Board(MOST_MOVES), 1, 1)
