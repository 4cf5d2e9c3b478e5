"""Lines and scores in words, held to the plain search."""

from random import Random

import pytest

from plyproof.analysis.tree import best_line
from plyproof.analysis.words import Scale
from plyproof.audit.contract_checks import check_line
from plyproof.chain.contracts.records import Mode, Terms
from plyproof.deploy import game_contract
from plyproof.engines import engine_for
from plyproof.games import WIN, Outcome, get_game


@pytest.mark.parametrize(
    ("name", "depth", "extension"),
    [("tictactoe", 9, 0), ("tictactoe", 2, 0), ("fingers", 4, 0), ("chess", 2, 4)],
)
def test_the_contract_scores_the_end_of_a_best_line_as_the_search_scores_its_move(
    chain, name, depth, extension
):
    game, rng = get_game(name), Random(1)
    engine, position, lengths = engine_for(game), game.start, []
    terms = Terms(game_contract(chain, game).address, depth, extension, Mode.BONDED, 60)
    while game.outcome(position) is Outcome.ONGOING and len(lengths) < 30:
        move = rng.choice(game.moves(position))
        line = best_line(engine, position, move, depth, extension)
        checked = check_line(chain.node, game, terms, position, line)
        assert checked.score == engine.score(position, move, depth, extension)
        position = game.play(position, move)
        lengths.append(len(line))
    assert (max(lengths) > depth) == bool(extension)


@pytest.mark.parametrize(
    ("by_bot", "score", "words"),
    [
        (True, 35, "+0.35 pawns"),
        (False, 35, "-0.35 pawns"),
        (True, 0, "0.00 pawns"),
        (True, WIN + 5, "bot has won"),
        (False, WIN + 3, "player wins at ply 12"),
        (False, -WIN - 4, "bot wins at ply 11"),
        (True, WIN - 1, "bot wins at ply 16"),
        (True, WIN + 6, "bot won before this move, which is impossible"),
    ],
)
def test_a_score_is_worded_from_the_bots_side(by_bot, score, words):
    chess = get_game("chess")
    assert Scale(chess, chess.start, depth=6, ply=10, by_bot=by_bot).words(score) == words


@pytest.mark.parametrize(
    ("name", "position", "reason"),
    [
        ("chess", "R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", "checkmate"),
        ("chess", "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "stalemate"),
        ("chess", "7k/8/6K1/8/8/8/8/6N1 b - - 0 1", "insufficient material"),
        ("chess", "7k/8/6K1/8/8/8/8/6R1 b - - 100 90", "100 plies with no capture or pawn move"),
        ("fingers", "t/p", "pinky beats thumb"),
        ("fingers", "t/i", "thumb beats index"),
        ("fingers", "i/i", "index meets index"),
        ("tictactoe", "xxxoo....", "three in a row"),
        ("tictactoe", "xoxxoooxx", "the board is full"),
    ],
)
def test_a_game_says_why_it_ended(name, position, reason):
    game = get_game(name)
    assert game.describe_ending(game.parse_position(position)) == reason
