from itertools import islice

import chess
import pytest

from plyproof.errors import InvalidPosition
from plyproof.games.chess.packing import pack_move, pack_position, repetition_key, unpack_position
from tests.support.chess_contract import played_boards, scattered_boards

START = 0xFFFF0000001E0000_9900000000000099_7600000000000076_2CFF00000000FF2C


def test_the_layout_is_the_documented_one():
    assert pack_position(chess.Board()) == START
    # The empty squares from b1 on read: Black to move, no castling, clock 5, en passant on the c-file.
    word = pack_position(chess.Board("7k/8/8/8/1pP5/8/8/K7 b - c3 5 1"))
    assert word >> 192 == chess.BB_H8 | chess.BB_B4 | (1 | 5 << 5 | 3 << 12) << 1


@pytest.mark.parametrize(
    ("uci", "number"),
    [("a1b1", 0x40), ("e2e4", 0x70C), ("e1g1", 0x184), ("a7a8n", 0x2E30), ("h2g1q", 0x518F)],
)
def test_move_numbers(uci, number):
    assert pack_move(chess.Move.from_uci(uci)) == number


@pytest.mark.parametrize("boards", [played_boards, scattered_boards])
def test_a_word_keeps_all_but_the_move_number(boards):
    for board in islice(boards(1), 500):
        assert unpack_position(pack_position(board)).fen().split()[:5] == board.fen().split()[:5]


def test_the_clock_stops_where_the_game_does():
    assert unpack_position(pack_position(chess.Board("7k/8/8/8/8/8/8/KR6 w - - 300 1"))).halfmove_clock == 100


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("4k3/8/8/8/8/8/8/R3K3 w Q - 0 1", "4k3/8/8/8/8/8/8/R3K3 w Q - 31 70", True),
        ("4k3/8/8/8/8/8/8/R3K3 w Q - 0 1", "4k3/8/8/8/8/8/8/R3K3 w - - 0 1", False),
        ("4k3/8/8/8/8/8/8/R3K3 w - - 0 1", "4k3/8/8/8/8/8/8/R3K3 b - - 0 1", False),
        ("8/8/8/KPp5/8/8/8/4k3 w - c6 0 2", "8/8/8/KPp5/8/8/8/4k3 w - - 0 2", False),
        ("8/8/8/K1p5/8/8/8/4k3 w - c6 0 2", "8/8/8/K1p5/8/8/8/4k3 w - - 0 2", True),
        ("8/8/8/KPp4r/8/8/8/4k3 w - c6 0 2", "8/8/8/KPp4r/8/8/8/4k3 w - - 0 2", True),
    ],
    ids=["counters", "castling", "turn", "en passant", "nothing to capture with", "the capture is illegal"],
)
def test_what_counts_as_a_repeat(one, other, same):
    assert (repetition_key(chess.Board(one)) == repetition_key(chess.Board(other))) == same


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "Black has no kings"),
        ("k7/8/8/8/8/8/8/K6K w - - 0 1", "White has 2 kings"),
        ("k7/8/8/8/8/8/PPPPPPPP/KNNN4 w - - 0 1", "White has more than 8 pawns and promoted pieces"),
        ("k6p/8/8/8/8/8/8/K7 w - - 0 1", "a pawn stands on the first or last rank"),
        ("k7/8/8/8/8/8/R7/K7 w - - 0 1", "the side that has just moved is in check"),
    ],
)
def test_a_refusal_names_its_cause(fen, cause):
    with pytest.raises(InvalidPosition, match=cause):
        unpack_position(pack_position(chess.Board(fen)))


@pytest.mark.parametrize("word", [START - 2**256, START + 2**256, -1])
def test_a_number_that_is_no_word_is_refused(word):
    with pytest.raises(InvalidPosition):
        unpack_position(word)
