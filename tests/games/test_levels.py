"""`--level`, wherever an opponent is chosen."""

import json

import chess
import pytest

from plyproof.analysis import analyze
from plyproof.analysis.duels import duel
from plyproof.chain import connect
from plyproof.errors import InputError
from plyproof.games import at_level, get_game, levels_of, search_terms
from plyproof.games.base import checkable_depth_of
from plyproof.games.chess import Chess
from plyproof.games.levels import get_level
from tests.support.matches import new_bot
from tests.support.signing import serving
from tests.support.terminal import cli


def described(game):
    return [(level.name, level.depth) for level in levels_of(game)]


def test_the_small_games_have_three_levels():
    assert described(get_game("tictactoe")) == [("easy", 2), ("medium", 4), ("perfect", 9)]
    assert described(get_game("fingers")) == [("easy", 1), ("medium", 2), ("perfect", 4)]


def test_a_variant_does_not_borrow_the_levels_of_chess():
    class Variant(Chess):
        name = "variant"

    assert described(Variant()) == [("easy", 1), ("medium", 3), ("hard", 6)]
    assert {level.game for level in levels_of(Variant())} == {"variant"}


def test_each_chess_level_is_a_search_that_can_be_checked_and_is_deeper_than_the_last():
    levels = levels_of(get_game("chess"))
    for level in levels:
        game = get_game(level.game)
        assert search_terms(game, level.depth, level.extension)[0] <= checkable_depth_of(game)
    ratings = [level.rating for level in levels]
    assert ratings == sorted(ratings)
    searches = [(level.depth, level.extension) for level in levels]
    assert searches == sorted(set(searches))
    assert levels_of(get_game("chess-nn")) == levels


@pytest.mark.parametrize(
    ("game", "level", "depth", "cause"),
    [
        ("chess", "9", None, "no level '9'. Its levels are 1, 2, 3, 4, 5, 6, 7, 8"),
        ("fingers", "hard", None, "easy, medium, perfect"),
        ("chess", 0, None, "no level '0'"),
        ("chess", 3, 4, "Give either it or them"),
    ],
)
def test_a_wrong_level_is_refused(game, level, depth, cause):
    with pytest.raises(InputError, match=cause):
        at_level(get_game(game), level, depth, None)


def test_play_and_register_take_a_level_and_chess_without_one_is_as_it_was():
    for arguments in (["chess", "--level", 3], ["chess"], ["--level", " Easy"]):
        cli("play", *arguments, stdin="quit\n")
    cli("bot", "register", "chess", "--level", 1)
    chain = connect()
    found = [(chain.game_of(bot).name, bot.terms.depth, bot.terms.extension) for bot in chain.arena.bots()]
    assert found == [("chess-nn", 2, 2), ("chess", 6, 4), ("tictactoe", 2, 0), ("chess", 1, 0)]


def test_a_level_chooses_among_a_sites_bots(chain, anvil):
    new_bot(chain)
    easy = new_bot(chain, depth=2)
    with serving(chain) as (_, url):
        play = ["play", "--url", url, "--rpc", anvil, "--json", "--level"]
        assert json.loads(cli(*play, "easy", stdin="5\nquit\n").out)["bot"] == easy.id
        assert "no such bot" in cli(*play, "medium", status=2).error


def test_a_level_plays_a_duel_by_its_own_evaluation():
    (bout,) = duel("chess", "level=4", "level=1", matches=1).matches
    level, board, optimal = get_level(get_game("chess"), 4), chess.Board(), {"chess": [], "chess-nn": []}
    for move in bout.moves[:40]:
        for name in optimal if board.turn == chess.WHITE else ():
            found = analyze(name, board, depth=level.depth, extension=level.extension, all_moves=True)
            optimal[name].append(found.moves[move] == found.score)
        board.push_uci(move)
    assert all(optimal["chess-nn"])
    assert not all(optimal["chess"])
