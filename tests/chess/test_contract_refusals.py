"""Numbers that are no move and words that are no position are refused, by name, and never misread."""

import random
from itertools import islice

import chess
import pytest

from plyproof.errors import InvalidPosition
from plyproof.games.base import Outcome
from plyproof.games.chess import Chess
from plyproof.games.chess.packing import pack_move, pack_position, unpack_position
from tests.support.chess_contract import ChessContract, played_boards, scattered_board, scattered_boards

GAME = Chess()
LANES = 1 | 1 << 64 | 1 << 128 | 1 << 192


@pytest.fixture(scope="module")
def contract(shared_anvil):
    return ChessContract(shared_anvil)


def assert_only_legal_moves_pass(contract, board, numbers):
    word = pack_position(board)
    legal = set(map(pack_move, GAME.moves(board))) if GAME.outcome(board) is Outcome.ONGOING else set()
    for number, answer in zip(numbers, contract.call("play", [(word, n) for n in numbers]), strict=True):
        assert answer.ok == (number in legal), f"{board.fen()} {number:#x}"
        assert answer.ok or answer.data == contract.error("IllegalMove", word, number)


@pytest.mark.parametrize("mirrored", [False, pytest.param(True, marks=pytest.mark.sweep)])
def test_every_number_of_15_bits(contract, mirrored):
    """Both castlings, en passant, promotions and a pinned piece are all on this board."""
    board = chess.Board("1n2k3/P7/8/b2pP3/8/2N2Q2/6PP/R3K2R w KQ d6 0 1")
    assert_only_legal_moves_pass(contract, board.mirror() if mirrored else board, range(2**15))


@pytest.mark.parametrize("count", [60, pytest.param(2_000, marks=pytest.mark.sweep)])
def test_near_misses(contract, count):
    rng = random.Random(count)
    for board in islice(scattered_boards(2), count):
        # Moves that ignore check, moves to anywhere, and each of those with one more bit changed.
        numbers = [pack_move(move) for move in board.generate_pseudo_legal_moves()]
        numbers += [square | rng.randrange(64) << 6 for square in list(chess.SquareSet(board.occupied)) * 3]
        numbers += [number ^ 1 << rng.randrange(rng.choice([16, 256])) for number in numbers]
        king = board.king(board.turn)
        numbers += [king | to << 6 for to in chess.SQUARES]
        assert_only_legal_moves_pass(contract, board, [*numbers, 0, 2**32, 2**256 - 1])


@pytest.mark.parametrize(
    "fen",
    ["7k/8/8/8/8/8/8/KR6 w - - 100 1", "7k/8/8/8/8/8/8/KN6 w - - 0 1", "8/8/8/8/8/1q6/8/K6k w - - 0 1"],
    ids=["100 plies", "insufficient material", "stalemate"],
)
def test_a_finished_game_has_no_moves(contract, fen):
    word, move = pack_position(chess.Board(fen)), pack_move(chess.Move.from_uci("a1a2"))
    assert contract.moves([word]) == [[]]
    calls = {"play": (), "isNoisy": (), "verify": (1, 0), "check": (0, 1, 0, 0)}
    for function, rest in calls.items():
        [answer] = contract.call(function, [(word, move, *rest)])
        assert (answer.ok, answer.data) == (False, contract.error("IllegalMove", word, move))


def damaged(word, rng):
    """A word with a few bits, squares or parts of its state changed."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        square, empty = rng.randrange(64), list(chess.SquareSet(~(word | word >> 64 | word >> 128)))
        match rng.randrange(5):
            case 0:
                word ^= 1 << rng.randrange(256)
            case 1:
                word = word & ~(LANES << square) | rng.getrandbits(256) & LANES << square
            case 2:
                word = word & ~(LANES << square) | (word >> rng.randrange(64) & LANES) << square
            case 3:
                word ^= 1 << 192 + rng.choice(empty[:18])
            case 4:
                word ^= 1 << 192 + rng.choice(empty[12:16])
    return word


def board_or_none(word):
    try:
        return unpack_position(word)
    except InvalidPosition:
        return None


@pytest.mark.parametrize("count", [2_500, pytest.param(40_000, marks=pytest.mark.sweep)])
def test_both_sides_refuse_the_same_words(contract, count):
    rng = random.Random(count)
    scattered = [pack_position(scattered_board(rng)) for _ in range(count)]
    played = [pack_position(board) for board in islice(played_boards(3), count)]
    words = [*scattered, *(damaged(word, rng) for word in scattered + played)]
    words += [0, 2**256 - 1, (2**64 - 1) << 192, *(rng.getrandbits(256) for _ in range(200))]

    accepted = {}
    for word, answer in zip(words, contract.call("outcome", [(word,) for word in words]), strict=True):
        board = board_or_none(word)
        assert answer.ok == (board is not None), hex(word)
        if board is None:
            assert answer.data == contract.error("InvalidPosition", word), hex(word)
        else:
            assert answer.words[0] == GAME.outcome(board), hex(word)
            accepted[word] = board
    assert 0.2 < len(accepted) / len(words) < 0.8

    # What is accepted is read alike too, and can be searched.
    sample = rng.sample(sorted(accepted), count // 10)
    for word, moves in zip(sample, contract.moves(sample), strict=True):
        board = accepted[word]
        assert sorted(moves) == ([] if GAME.outcome(board) else sorted(map(pack_move, GAME.moves(board))))
    for answer in contract.call("value", [(word, 1, 1) for word in sample]):
        assert answer.ok


def with_state(fen, state):
    """The word for a placement of pieces and any state, whether or not the two fit."""
    board = chess.Board(f"{fen} w - - 0 1")
    empty = chess.SquareSet(~board.occupied)
    return pack_position(board) | sum((state >> bit & 1) << 192 + square for bit, square in enumerate(empty))


@pytest.mark.parametrize(
    ("accepted", "refused"),
    [
        pytest.param(("7k/8/8/8/8/8/8/KR6", 100 << 5), ("7k/8/8/8/8/8/8/KR6", 101 << 5), id="clock"),
        pytest.param(("7k/8/8/8/8/8/8/KR6", 1), ("7k/8/8/8/8/8/8/KR6", 1 << 16), id="17th bit"),
        pytest.param(("7k/8/8/8/8/8/8/R3K3", 2), ("7k/8/8/8/8/8/8/R2K4", 2), id="king away"),
        pytest.param(("7k/8/8/8/8/8/8/R3K3", 2), ("7k/8/8/8/8/8/8/R3K3", 4), id="rook away"),
        pytest.param(("k7/8/8/8/8/8/8/4K2R", 4), ("k7/8/8/8/8/8/8/4K2r", 4), id="enemy rook"),
        pytest.param(("r3k3/8/8/8/8/8/8/7K", 8), ("q3k3/8/8/8/8/8/8/7K", 8), id="queen for rook"),
        pytest.param(("r3k3/8/8/8/8/8/8/7K", 8), ("r3K3/8/8/8/8/8/8/7k", 8), id="enemy king"),
        pytest.param(("k7/8/8/6Pp/8/8/8/K7", 8 << 12), ("k7/8/8/6Pp/8/8/8/K7", 9 << 12), id="ninth file"),
        pytest.param(("k7/8/8/6Pp/8/8/8/K7", 8 << 12), ("k7/8/8/6Pn/8/8/8/K7", 8 << 12), id="no victim"),
        pytest.param(("k7/8/8/6Pp/8/8/8/K7", 8 << 12), ("k7/8/8/7p/8/8/8/K7", 8 << 12), id="no capturer"),
        pytest.param(("k7/8/8/6Pp/8/8/8/K7", 8 << 12), ("k7/7n/8/6Pp/8/8/8/K7", 8 << 12), id="origin taken"),
        pytest.param(("k7/8/8/6Pp/8/8/8/K7", 8 << 12), ("k7/8/7n/6Pp/8/8/8/K7", 8 << 12), id="target taken"),
        pytest.param(("8/8/8/KPp5/8/8/8/7k", 3 << 12), ("8/8/8/KPp4r/8/8/8/7k", 3 << 12), id="pinned"),
        pytest.param(("k7/8/8/8/8/8/R7/K7", 1), ("k7/8/8/8/8/8/R7/K7", 0), id="king en prise"),
        pytest.param(("8/8/8/8/8/k7/8/K7", 0), ("8/8/8/8/8/8/k7/K7", 0), id="kings touch"),
        *(
            pytest.param(
                (f"k7/8/8/8/8/8/1PPPPPPP/K{rank}", 0),
                (f"k7/8/8/8/8/8/PPPPPPPP/K{rank}", 0),
                id=f"promoted {rank}",
            )
            for rank in ("NNN4", "BBB4", "RRR4", "QQ5")
        ),
    ],
)
def test_each_rule_for_words_at_its_edge(contract, accepted, refused):
    words = [with_state(*accepted), with_state(*refused)]
    assert [answer.ok for answer in contract.call("outcome", [(word,) for word in words])] == [True, False]
    assert [board_or_none(word) is not None for word in words] == [True, False]


@pytest.mark.parametrize(
    ("function", "rest"),
    [
        *((name, ()) for name in ("outcome", "moves", "evaluate", "repetitionKey")),
        *((name, (0x70C,)) for name in ("play", "isNoisy")),
        ("value", (1, 0)),
        ("verify", (0x70C, 1, 0)),
        ("check", (0x70C, 0, 1, 0, 0)),
    ],
)
def test_every_view_checks_its_word(contract, function, rest):
    word = pack_position(chess.Board()) | 1 << 192 + chess.H6
    [answer] = contract.call(function, [(word, *rest)])
    assert (answer.ok, answer.data) == (False, contract.error("InvalidPosition", word))
