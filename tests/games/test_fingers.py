import pytest
from rich.text import Text

from plyproof.engines import engine_for
from plyproof.errors import IllegalMove, InvalidPosition, MalformedMove
from plyproof.games import WIN, Outcome
from tests.support.claims import FINGERS as GAME
from tests.support.claims import positions, unfinished


def test_known_counts():
    assert (len(positions(GAME)), len(unfinished(GAME))) == (31, 22)


def test_the_second_mover_wins_and_the_player_is_told():
    assert engine_for(GAME).value(GAME.start, 4) == -WIN
    assert "second mover can always win" in GAME.instructions


@pytest.mark.parametrize(("winner", "loser"), ["ti", "ip", "pt"])
def test_which_finger_beats_which(winner, loser):
    assert GAME.outcome(GAME.parse_position(f"{winner}/{loser}")) is Outcome.WON
    assert GAME.outcome(GAME.parse_position(f"{loser}/{winner}")) is Outcome.LOST
    assert GAME.outcome(GAME.parse_position(f"{winner}/{winner}")) is Outcome.DRAWN


def test_a_move_removes_the_other_sides_finger_and_turns_the_table():
    for position in unfinished(GAME):
        mine, theirs = GAME.format_position(position).split("/")
        after = [GAME.format_position(GAME.play(position, move)) for move in GAME.moves(position)]
        assert after == [f"{theirs.replace(finger, '')}/{mine}" for finger in theirs]
        assert [GAME.format_move(move)[0] for move in GAME.moves(position)] == list(theirs)


@pytest.mark.parametrize("text", ["TP/TIP", "pt/pit", " t p / t i p ", "\ufefftp/tip\r\n"])
def test_hands_as_people_type_them(text):
    assert GAME.format_position(GAME.parse_position(text)) == "tp/tip"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(text, "is impossible") for text in ("tip/ti", "t/tip", "/t", "t/", "/")]
    + [(text, "as in tip/tip") for text in ("", "tip", "tip/tip/tip", "tt/ti", "tim/tip")],
)
def test_bad_hands_are_refused_with_their_cause(text, cause):
    with pytest.raises(InvalidPosition, match=cause):
        GAME.parse_position(text)


@pytest.mark.parametrize(
    ("finger", "texts"),
    [("thumb", ["t", "Thumb\r\n"]), ("index", ["I", "point", "\ufeffindex"]), ("pinky", ["p", " PINKY "])],
)
def test_fingers_as_people_type_them(finger, texts):
    assert {GAME.format_move(GAME.parse_move(GAME.start, text)) for text in texts} == {finger}


def test_malformed_and_illegal_moves_differ():
    with pytest.raises(MalformedMove, match="'middle' is not a finger"):
        GAME.parse_move(GAME.start, "middle")
    with pytest.raises(IllegalMove, match="index is already gone"):
        GAME.parse_move(GAME.parse_position("ti/tp"), "point")


@pytest.mark.parametrize("text", ["tp/tip", "ip/tp"])
def test_each_viewer_sees_their_own_hand_below(text):
    second_to_move = text == "tp/tip"
    for viewer in 0, 1:
        rows = Text.from_markup(GAME.draw(GAME.parse_position(text), viewer)).plain.splitlines()
        their, your = (
            "".join(n[0] for n in row.split("│")[1].split() if n != "·") for row in rows if "│" in row
        )
        assert (f"{your}/{their}" if viewer == second_to_move else f"{their}/{your}") == text
