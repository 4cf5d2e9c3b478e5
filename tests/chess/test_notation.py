"""Reading moves as people type them."""

from random import Random

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyproof.errors import IllegalMove, MalformedMove
from plyproof.games.base import Outcome
from plyproof.games.chess import Chess

GAME = Chess()
START = chess.STARTING_FEN
CASTLES = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
PROMOTES = "1n5k/P7/8/8/8/8/8/K7 w - - 0 1"
PASSES = "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2"
PAWN_OR_BISHOP = "4k3/8/8/8/8/2n5/1P1B4/4K3 w - - 0 1"
KNIGHTS = "4k3/8/8/8/8/5N2/8/1N2K3 w - - 0 1"
PINNED = "4r1k1/8/8/8/8/8/4N3/1N2K3 w - - 0 1"
FENS = [START, CASTLES, CASTLES.replace(" w ", " b "), PROMOTES, PASSES, PAWN_OR_BISHOP, KNIGHTS, PINNED]


@pytest.mark.parametrize(
    ("fen", "move", "texts"),
    [
        (START, "e2e4", ["e4", "E4", "e2e4", "E2E4", "e2-e4", "e2 e4", "Pe4", "e4!?", "\ufeffe4\r\n"]),
        (START, "g1f3", ["Nf3", "nf3", "NF3", "Ngf3", "Ng1-f3", "Nf3+", "Nf3#", "Nf3!!", "g1f3+"]),
        (START, "b1c3", ["b1c3", "B1C3", "B1c3"]),
        (START, "b2b4", ["b4", "B4"]),
        (CASTLES, "e1g1", ["O-O", "0-0", "o-o", "OO", "00", "0-0+", "e1g1"]),
        (CASTLES, "e1c1", ["O-O-O", "0-0-0", "ooo", "0-0-0!", "e1c1"]),
        (PROMOTES, "a7a8q", ["a8=Q", "a8Q", "a8q", "a7a8q", "A7A8Q", "a8=Q+"]),
        (PROMOTES, "a7b8b", ["axb8=B", "ab8b", "a7b8b"]),
        (PASSES, "e5d6", ["exd6", "ed6", "exd6 e.p.", "exd6ep+", "e5d6"]),
        (PAWN_OR_BISHOP, "b2c3", ["bxc3", "bc3"]),
        (PAWN_OR_BISHOP, "d2c3", ["Bxc3", "Bc3"]),
        (PAWN_OR_BISHOP, "d2e3", ["be3", "BE3"]),
        (KNIGHTS, "f3d2", ["Nfd2", "N3d2"]),
        (PINNED, "b1c3", ["Nc3"]),
    ],
)
def test_ways_to_write_a_move(fen, move, texts):
    board = chess.Board(fen)
    assert {text: GAME.parse_move(board, text).uci() for text in texts} == dict.fromkeys(texts, move)


@pytest.mark.parametrize(
    ("fen", "text", "error", "cause"),
    [
        *((START, text, MalformedMove, "not a chess move") for text in ("", "+", "e9", "0000", "--", "Q@e4")),
        (START, "e4" + "!" * 100, MalformedMove, "not a chess move"),
        (KNIGHTS, "Nd2", MalformedMove, "it could be Nbd2 or Nfd2"),
        (PAWN_OR_BISHOP, "BXC3", MalformedMove, "it could be Bxc3 or bxc3"),
        (START, "e5", IllegalMove, "no white pawn can go to e5"),
        (START, "Qh5", IllegalMove, "no white queen can go to h5"),
        (START, "e7e5", IllegalMove, "no white piece on e7"),
        (START, "g1g3", IllegalMove, "the knight on g1 cannot go to g3"),
        (START, "e2e4q", IllegalMove, "not a promotion"),
        (PROMOTES, "a8", IllegalMove, "add q, r, b or n"),
        (PROMOTES, "a7a8", IllegalMove, "add q, r, b or n"),
        (PINNED, "Nd4", IllegalMove, "would put the king in check"),
        ("4r1k1/8/8/8/8/8/8/1N2K3 w - -", "Nc3", IllegalMove, "would leave the king in check"),
        (START, "O-O", IllegalMove, "a piece stands between"),
        (START, "e1g1", IllegalMove, "a piece stands between"),
        (CASTLES.replace("KQkq", "Kkq"), "0-0-0", IllegalMove, "the right to castle on that side is gone"),
        ("4kr2/8/8/8/8/8/8/4K2R w K -", "O-O", IllegalMove, "out of, through or into check"),
        (CASTLES.replace(" KQ", " Q"), "e1h1", IllegalMove, "the right to castle on that side is gone"),
    ],
)
def test_a_refusal_names_its_cause(fen, text, error, cause):
    with pytest.raises(error, match=cause):
        GAME.parse_move(chess.Board(fen), text)


def test_every_move_of_random_games_reads_back():
    rng = Random(1)
    for _ in range(2):
        board = GAME.start
        while GAME.outcome(board) is Outcome.ONGOING:
            moves = GAME.moves(board)
            for move in moves:
                for text in (GAME.describe_move(board, move), GAME.format_move(move)):
                    assert GAME.parse_move(board, text) == move, (board.fen(), text)
            board = GAME.play(board, rng.choice(moves))


TEXTS = st.one_of(
    st.text(),
    st.text("abcdefgh12345678NBRQKPnrqkpxoO0-=+#!?:. \u0130\u212a", max_size=7),
    st.from_regex(r"[NBRQKPbn]?[a-hB]?[1-8]?x?[a-h][1-8](=?[QRBNKqb])?[+#]?", fullmatch=True),
)


def check_any_text(fen, text):
    board = chess.Board(fen)
    try:
        move = GAME.parse_move(board, text)
    except (MalformedMove, IllegalMove) as error:
        message = str(error)
    else:
        assert move in GAME.moves(board)
        message = ""
    assert message.isprintable()
    assert board.fen() == fen


@settings(max_examples=400)
@given(st.sampled_from(FENS), TEXTS)
def test_any_text_is_a_legal_move_or_gets_our_own_error(fen, text):
    check_any_text(fen, text)


@pytest.mark.sweep
@settings(max_examples=5_000)
@given(st.sampled_from(FENS), TEXTS)
def test_many_more_texts(fen, text):
    check_any_text(fen, text)
