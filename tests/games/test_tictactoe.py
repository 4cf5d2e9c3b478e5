from collections import Counter
from itertools import product

import pytest
from rich.text import Text

from plyproof.engines import engine_for
from plyproof.errors import IllegalMove, InputError, InvalidPosition, MalformedMove
from plyproof.games import WIN, Outcome, read_move
from tests.support.claims import TICTACTOE as GAME
from tests.support.claims import positions, unfinished

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def test_known_counts():
    outcomes = Counter(map(GAME.outcome, positions(GAME)))
    assert outcomes == {Outcome.ONGOING: 4520, Outcome.LOST: 942, Outcome.DRAWN: 16}
    assert sum(len(GAME.moves(position)) for position in unfinished(GAME)) == 16_167


def test_the_bits_follow_the_board_as_text():
    for position in positions(GAME):
        board = GAME.format_position(position)
        mover, other = "xo" if board.count(".") % 2 else "ox"
        lines = ["".join(board[cell] for cell in line) for line in LINES]
        ending = Outcome.ONGOING if "." in board else Outcome.DRAWN
        assert GAME.outcome(position) is (Outcome.LOST if other * 3 in lines else ending)
        assert GAME.evaluate(position) == sum((other not in line) - (mover not in line) for line in lines)
        assert list(GAME.moves(position)) == [cell for cell in range(9) if board[cell] == "."]
        assert sorted(GAME.ordered_moves(position)) == list(GAME.moves(position))
        for cell in GAME.moves(position):
            assert GAME.format_position(GAME.play(position, cell)) == board[:cell] + mover + board[cell + 1 :]


def test_exactly_the_reachable_boards_are_read():
    read = {}
    for board in map("".join, product("xo.", repeat=9)):
        try:
            read[GAME.parse_position(board)] = board
        except InvalidPosition:
            continue
    assert read == {position: GAME.format_position(position) for position in positions(GAME)}


@pytest.mark.parametrize(
    "text", ["X...O...X", " x.. .o. ..x ", "x../.o./..x", "\ufeffx...o...x\r\n", "x . .\r\n. o .\r\n. . x"]
)
def test_a_board_as_people_type_it(text):
    assert GAME.format_position(GAME.parse_position(text)) == "x...o...x"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("o........", "0 x and 1 o"),
        ("xx.......", "2 x and 0 o"),
        ("xxxooo...", "both sides have won"),
        ("xxxoo.o..", "after x had won"),
        ("oooxx.x.x", "after o had won"),
        ("", "9 of x, o and '.'"),
        ("x.......", "9 of x, o and '.'"),
        ("x.........", "9 of x, o and '.'"),
        ("x...0....", "9 of x, o and '.'"),
    ],
)
def test_a_bad_board_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidPosition, match=cause):
        GAME.parse_position(text)


def test_cells_by_number_and_by_square():
    squares = ["a3", "B3", "c 3", " a2 ", "b2\r\n", "\ufeffc2", "a1", "b1", "C1"]
    assert [GAME.parse_move(GAME.start, text) for text in squares] == list(range(9))
    assert [GAME.parse_move(GAME.start, text) for text in "123456789"] == list(range(9))
    assert "".join(map(GAME.format_move, range(9))) == "123456789"


@pytest.mark.parametrize("text", ["", "0", "10", "1 2", "-1", "d1", "a4", "5.0", "\N{SUPERSCRIPT TWO}"])
def test_what_is_no_cell_is_malformed(text):
    with pytest.raises(MalformedMove, match="Use 1 to 9"):
        GAME.parse_move(GAME.start, text)


def test_a_taken_cell_is_illegal():
    with pytest.raises(IllegalMove, match="Cell 5 is already taken"):
        GAME.parse_move(GAME.parse_position("....x...."), "b2")


def test_there_is_no_move_after_a_win():
    won = GAME.parse_position("xxxoo....")
    assert GAME.unpack_move(won, 8) is None
    with pytest.raises(InputError, match="The game is over"):
        read_move(GAME, won, "9")


def test_the_drawing_numbers_the_empty_cells():
    assert Text.from_markup(GAME.draw(GAME.parse_position("x...o...."), 0)).plain.splitlines() == [
        " X │ 2 │ 3",
        "───┼───┼───",
        " 4 │ O │ 6",
        "───┼───┼───",
        " 7 │ 8 │ 9",
    ]


@pytest.mark.parametrize(
    ("board", "depth", "value"),
    [
        (".........", 9, 0),
        (".........", 1, 4),
        ("xx.oo....", 9, WIN + 8),
        ("xo.......", 9, WIN + 4),
        ("x.x.o.o.x", 9, -(WIN + 7)),
    ],
)
def test_known_values(board, depth, value):
    assert engine_for(GAME).value(GAME.parse_position(board), depth) == value
