"""Whatever is typed, a parser gives a legal answer or one short line, and nothing else."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plyproof.errors import IllegalMove, InvalidPosition, MalformedMove
from tests.support.claims import FINGERS, TICTACTOE, positions, unfinished

pytestmark = pytest.mark.parametrize("game", [TICTACTOE, FINGERS], ids=lambda game: game.name)
NOISE = st.text("xoXO./tipabc0159 \t\r\n\ufeff\0\x1b[İß", max_size=12) | st.text(max_size=80)


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(NOISE)[: draw(st.integers(0, 2))] + text[at + draw(st.integers(0, 1)) :]


def attempt(errors, parse, *arguments):
    try:
        return parse(*arguments)
    except errors as error:
        message = str(error)
    assert message.isprintable()
    assert len(message) < 800
    return None


@settings(max_examples=250)
@given(data=st.data())
def test_any_position_text(game, data):
    texts = [game.format_position(position) for position in positions(game)[:: len(positions(game)) // 30]]
    position = attempt(InvalidPosition, game.parse_position, data.draw(NOISE | damaged(texts)))
    assert position is None or position in positions(game)


@settings(max_examples=250)
@given(data=st.data())
def test_any_move_text(game, data):
    position = data.draw(st.sampled_from(unfinished(game)[:200]))
    text = data.draw(NOISE | damaged([game.format_move(move) for move in game.moves(game.start)]))
    move = attempt((MalformedMove, IllegalMove), game.parse_move, position, text)
    assert move is None or move in game.moves(position)


@given(word=st.integers(-4, 2**19) | st.integers(-(2**256), 2**256))
@example(word=-1)
@example(word=-512)
def test_any_word(game, word):
    expected = word if word in positions(game) else None
    assert attempt(InvalidPosition, game.unpack_position, word) == expected


def test_huge_text_gets_a_short_answer(game):
    assert attempt(InvalidPosition, game.parse_position, "x" * 10**6) is None
    assert attempt(MalformedMove, game.parse_move, game.start, "1" * 10**6) is None
