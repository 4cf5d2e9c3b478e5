"""Chess behind the Game protocol: endings, move lists, the drawing and PGN."""

import csv
import io
from pathlib import Path

import chess
import chess.pgn
import pytest
from rich.text import Text

from plyproof.errors import IllegalMove, InputError
from plyproof.games import Outcome, get_game
from plyproof.games.chess.pgn import to_pgn

GAME = get_game("chess")
DATA = Path(__file__).parent.parent / "data"
RULE_CASES = list(csv.DictReader((DATA / "chess-rule-cases.tsv").read_text().splitlines(), delimiter="\t"))
PERFT = [row.split("\t")[1] for row in (DATA / "perft.tsv").read_text().splitlines()[1:]]
FOOLS_MATE = [("f2f3", ""), ("e7e5", "+0.20"), ("g2g4", ""), ("d8h4", "mate")]


def after(*moves):
    board = GAME.start
    for text in moves:
        board = GAME.play(board, GAME.parse_move(board, text))
    return board


@pytest.mark.parametrize("case", RULE_CASES, ids=lambda case: case["case"])
def test_rule_cases(case):
    board = GAME.parse_position(case["fen"])
    if case["expected"] == "illegal":
        with pytest.raises(IllegalMove):
            GAME.parse_move(board, case["move"])
        return
    if case["move"] != "-":
        board = GAME.play(board, GAME.parse_move(board, case["move"]))
    outcomes = {"goes on": "ONGOING", "mate": "LOST", "stalemate": "DRAWN", "draw": "DRAWN"}
    assert GAME.outcome(board) is Outcome[outcomes[case["expected"]]]


def test_the_ordered_lists_hold_the_same_moves():
    for root in map(chess.Board, PERFT):
        for board in (GAME.play(root, move) for move in GAME.moves(root)):
            moves = sorted(GAME.moves(board), key=str)
            assert sorted(GAME.ordered_moves(board), key=str) == moves
            assert sorted(GAME.noisy_moves(board), key=str) == [m for m in moves if GAME.is_noisy(board, m)]


def test_only_captures_and_promotions_are_noisy():
    board = chess.Board("4k3/P7/8/3pP3/8/8/7p/4K2R w K d6 0 2")
    noisy = {move.uci() for move in GAME.moves(board) if GAME.is_noisy(board, move)}
    assert noisy == {"a7a8q", "a7a8r", "a7a8b", "a7a8n", "e5d6", "h1h2"}


def test_a_repetition_needs_the_same_rights_but_not_the_same_clock():
    assert GAME.repetition_key(after("Nf3", "Nf6", "Ng1", "Ng8")) == GAME.repetition_key(GAME.start)
    wandered = after("Nf3", "Nf6", "Rg1", "Rg8", "Rh1", "Rh8")
    assert GAME.repetition_key(wandered) != GAME.repetition_key(after("Nf3", "Nf6"))
    assert GAME.start.fen() == chess.STARTING_FEN


def test_each_side_sees_the_board_from_its_own_end():
    board = after("e4", "f5", "Qh5+")
    assert Text.from_markup(GAME.draw(board, 0)).plain.splitlines() == [
        "8  r  n  b  q  k  b  n  r   Black (small letters), in check",
        "7  p  p  p  p  p  .  p  p ",
        "6  .  .  .  .  .  .  .  . ",
        "5  .  .  .  .  .  p  .  Q ",
        "4  .  .  .  .  P  .  .  . ",
        "3  .  .  .  .  .  .  .  . ",
        "2  P  P  P  P  .  P  P  P ",
        "1  R  N  B  .  K  B  N  R   White (capitals)",
        "   a  b  c  d  e  f  g  h",
    ]
    assert Text.from_markup(GAME.draw(board, 1)).plain.splitlines()[::4] == [
        "1  R  N  B  K  .  B  N  R   White (capitals)",
        "5  Q  .  p  .  .  .  .  . ",
        "   h  g  f  e  d  c  b  a",
    ]


def test_pgn_has_san_comments_and_the_result():
    text = to_pgn({"White": "player", "Black": "bot 1"}, FOOLS_MATE)
    assert '[Black "bot 1"]\n[Result "0-1"]\n' in text
    assert text.endswith("\n1. f3 e5 { +0.20 } 2. g4 Qh4# { mate } 0-1\n")


def test_a_given_result_stands_where_the_board_shows_none():
    assert to_pgn({}, FOOLS_MATE[:1]).endswith("1. f3 *\n")
    assert to_pgn({"Result": "0-1"}, FOOLS_MATE[:1]).endswith("1. f3 0-1\n")


def test_the_hundredth_reversible_ply_is_a_draw_in_pgn_too():
    shuffle = [(move, "") for move in ("g1f3", "g8f6", "f3g1", "f6g8")] * 25
    assert to_pgn({}, shuffle[:-1]).endswith("*\n")
    assert to_pgn({}, shuffle).endswith("1/2-1/2\n")


def test_no_text_escapes_its_tag_or_comment():
    text = to_pgn({"Event": 'a"]\n[Result "1-0\\'}, [("e2e4", "} 1-0\n\n{"), ("e7e5", "")])
    game = chess.pgn.read_game(io.StringIO(text))
    assert '[Event "a\\"] [Result \\"1-0\\\\"]\n' in text
    assert (game.headers["Event"], game.headers["Result"]) == ('a"] [Result "1-0\\', "*")
    assert [move.uci() for move in game.mainline_moves()] == ["e2e4", "e7e5"]


@pytest.mark.parametrize(
    ("headers", "moves", "cause"),
    [
        ({}, [("e2e4", ""), ("e2e4", "")], "At ply 2"),
        ({"Two words": "x"}, [], "cannot be a PGN tag"),
        ({"FEN": "x"}, [], "cannot be a PGN tag"),
        ({"Result": "won"}, [], "not 'won'"),
    ],
)
def test_pgn_refuses_what_it_cannot_write(headers, moves, cause):
    with pytest.raises(InputError, match=cause):
        to_pgn(headers, moves)
