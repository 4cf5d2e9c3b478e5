"""Output to a stream that is not Unicode, as a pipe on Windows is."""

import codecs

import pytest

from plyproof.cli.output import IN_ASCII
from plyproof.games import game_names, get_game
from tests.support.cli import plyproof


def test_the_grid_in_cp1252():
    shown = plyproof("play", stdin="quit\n", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert " 1 | 2 | 3\n---+---+---\n 4 | 5 | 6" in shown


@pytest.mark.parametrize("name", game_names())
def test_every_board_has_a_form_in_ascii(name):
    game = get_game(name)
    drawing = game.draw(game.start, 0)
    plain = codecs.encode(drawing, "ascii", IN_ASCII)
    assert b"?" not in plain
    assert len(plain) == len(drawing)


def test_a_trees_bounds_keep_their_meaning_and_the_rest_is_marked():
    assert "≤ 2 ≥ -∞ é 象".encode("ascii", IN_ASCII) == b"<= 2 >= -inf e ?"
