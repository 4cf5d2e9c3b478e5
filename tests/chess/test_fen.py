"""Reading FEN: what people paste is taken, and every fault is named."""

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyproof.errors import InvalidPosition
from plyproof.games.chess import Chess

GAME = Chess()
START = chess.STARTING_FEN
BOARD = chess.STARTING_BOARD_FEN
KINGS = "4k3/8/8/8/8/8/8/4K3"
SEEDS = [
    START,
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "8/8/8/2k5/3Pp3/8/8/4K3 b - d3 0 1",
    "8/8/8/KPp4r/8/8/8/4k3 w - c6 99 2",
]


@pytest.mark.parametrize(
    "text",
    [
        START,
        "start",
        "STARTPOS",
        f"{BOARD} w KQkq -",
        f"{BOARD} w KQkq - 0",
        f"{BOARD} w QKqk - 0 1",
        f"{BOARD} w KQkq - 0 0",
        f"\ufeff  {BOARD}\tw  KQkq\u00a0- 0 1\r\n",
    ],
)
def test_ways_to_write_the_start(text):
    assert GAME.format_position(GAME.parse_position(text)) == START


def test_an_en_passant_square_that_nobody_can_use_is_dropped():
    after_e4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq {} 0 1"
    assert GAME.format_position(GAME.parse_position(after_e4.format("e3"))) == after_e4.format("-")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "it is empty"),
        ("8/8/8 w - -", "needs 8 ranks separated by '/', and has 3"),
        ("4k3/8/8/8/8/8/8/4X3 w - -", "rank 1 holds 'X'"),
        ("4k3/8/8/9/8/8/8/4K3 w - -", "rank 5 holds '9'"),
        ("4k3/8/8/\u0668/8/8/8/4K3 w - -", "rank 5 holds"),
        ("4k3/44/8/8/8/8/8/4K3 w - -", "rank 7 has two digits in a row"),
        ("4k4/8/8/8/8/8/8/4K3 w - -", "rank 8 needs 8 squares, and has 9"),
        (BOARD, "stops before the side to move"),
        (f"{BOARD} w", "stops before the castling rights"),
        (f"{BOARD} w KQkq", "stops before the en passant square"),
        (f"{START} moves", "it has 7 fields"),
        (f"{BOARD} white KQkq -", "must be w or b, not 'white'"),
        (f"{BOARD} w HAha -", "some of KQkq, not 'HAha'"),
        (f"{BOARD} w KK -", "some of KQkq, not 'KK'"),
        (f"{BOARD} w kqKQ -", "White's before Black's"),
        (f"{BOARD} w KQkq e9", "must be - or a square, not 'e9'"),
        (f"{BOARD} w KQkq - -1 1", "ply counter must be a number"),
        (f"{BOARD} w KQkq - 0 {'9' * 5000}", "move number must be a number"),
        ("4k3/8/8/8/8/8/8/8 w - -", "White has no kings"),
        ("3kk3/8/8/8/8/8/8/4K3 w - -", "Black has 2 kings"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - -", "White has more than 8 pawns"),
        ("4k3/8/8/8/8/QQ6/PPPPPPPP/4K3 w - -", "more than 8 pawns and promoted pieces"),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", "a pawn stands on the first or last rank"),
        ("4k3/4R3/8/8/8/8/8/4K3 w - -", "has just moved is in check"),
        ("8/8/8/8/8/8/4k3/4K3 w - -", "has just moved is in check"),
        (f"{KINGS} w K -", "K needs a white king on e1 and a white rook on h1"),
        ("r2k4/8/8/8/8/8/8/4K3 w q -", "q needs a black king on e8 and a black rook on a8"),
        (f"{KINGS} w - e6", "no black pawn can just have passed the en passant square e6"),
        (f"{KINGS} b - a1", "no white pawn can just have passed the en passant square a1"),
    ],
    ids=lambda text: text[:60],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InvalidPosition) as refusal:
        GAME.parse_position(text)
    assert cause in str(refusal.value)


@st.composite
def damaged(draw):
    """A real FEN with a few short stretches replaced."""
    text = draw(st.sampled_from(SEEDS))
    marks = st.text("pnbrqkPNBRQK12345678/ -wacdh09~[", max_size=2) | st.text(max_size=1)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(marks) + text[at + draw(st.integers(0, 2)) :]
    return text


@st.composite
def well_formed(draw):
    """Text that gets past the syntax, with any pieces and any rights."""
    pieces = draw(st.dictionaries(st.integers(0, 63), st.sampled_from("ppnbrqPPNBRQ"), max_size=8))
    pieces[draw(st.just(chess.E1) | st.integers(0, 63))] = "K"
    pieces[draw(st.just(chess.E8) | st.integers(0, 63))] = "k"
    board = chess.BaseBoard.empty()
    board.set_piece_map({square: chess.Piece.from_symbol(symbol) for square, symbol in pieces.items()})
    rights = draw(st.sampled_from(["-", "-", "-", "K", "q", "Qk"]))
    square = draw(st.just("-") | st.sampled_from(chess.SQUARE_NAMES))
    return f"{board.board_fen()} {draw(st.sampled_from('wb'))} {rights} {square} {draw(st.integers(0, 200))}"


def check_any_text(text):
    try:
        board = GAME.parse_position(text)
    except InvalidPosition as error:
        message = str(error)
    else:
        assert GAME.unpack_position(GAME.pack_position(board)).epd() == board.epd()
        assert GAME.parse_position(GAME.format_position(board)).fen() == board.fen()
        return
    assert message.isprintable()
    assert len(message) < 2000


TEXTS = st.text() | damaged() | well_formed()


@settings(max_examples=400)
@given(TEXTS)
def test_any_text_is_a_position_that_packs_or_gets_our_own_error(text):
    check_any_text(text)


@pytest.mark.sweep
@settings(max_examples=5_000)
@given(TEXTS)
def test_many_more_texts(text):
    check_any_text(text)
