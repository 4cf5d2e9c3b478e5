"""`compare`, `duel` and its players."""

import sys

import pytest

from plyproof.analysis import compare, duel
from plyproof.errors import InconclusiveError, InputError
from plyproof.games import Outcome, get_game
from plyproof.games.tictactoe import TicTacToe
from tests.support.cli import plyproof

# It gives the first legal move, but only once both of its options are set.
ENGINE = """
import sys, chess
options = set()
for line in sys.stdin:
    words = line.split()
    if words == ["uci"]:
        print("option name UCI_LimitStrength type check default false")
        print("option name UCI_Elo type spin default 1500 min 1000 max 2000")
        print("uciok", flush=True)
    elif words == ["isready"]:
        print("readyok", flush=True)
    elif words[0] == "setoption":
        options.add((words[2], words[4]))
    elif words[0] == "position":
        board = chess.Board()
        for move in words[3:]:
            board.push_uci(move)
    elif words[0] == "go" and options == {("UCI_Elo", "1700"), ("UCI_LimitStrength", "true")}:
        print("info depth deep score cp x pv a1h7")
        print("bestmove", next(iter(board.legal_moves)).uci(), "ponder a1h7", flush=True)
    elif words[0] in ("go", "quit"):
        break
"""


class Endless(TicTacToe):
    """Each side has one move, which changes nothing."""

    def __init__(self, key):
        self.repetition_key = lambda position: key

    def moves(self, position):
        return [0]

    def play(self, position, move):
        return position


@pytest.fixture
def uci(tmp_path):
    path = tmp_path / "engine"
    path.write_text(f"#!{sys.executable}{ENGINE}")
    path.chmod(0o755)
    return f"uci:path={path}"


def test_the_exact_algorithms_agree_and_prune():
    *exact, sampled = compare("tictactoe", "xo.......")
    assert {trial.analysis.words for trial in exact} == {"wins in 3"}
    assert all(trial.analysis.nodes < exact[0].analysis.nodes for trial in exact[1:])
    assert (sampled.name, sampled.analysis.exact) == ("mcts", False)


def test_an_algorithm_that_runs_out_of_time_has_no_answer():
    trial = next(compare("chess", depth=8, seconds=0.01))
    assert trial.to_json() == {"name": "minimax", "finished": False}


def test_sides_alternate_and_the_second_mover_wins_fingers():
    result = duel("fingers", "minimax", "alphabeta:table=off,ordering=off", matches=5)
    assert [(bout.first, bout.winner) for bout in result.matches] == [("a", "b"), ("b", "a")] * 2 + [
        ("a", "b")
    ]
    assert (result.wins, result.draws, result.losses, result.score) == (2, 0, 3, 0.4)


@pytest.mark.parametrize("weaker", ["random", "1", "mcts:playouts=5"])
def test_full_depth_beats_weaker_players_and_never_loses(weaker):
    result = duel("tictactoe", "default", weaker, matches=20)
    assert result.losses == 0 < result.wins


@pytest.mark.parametrize("player", ["depth=9", " Nega-Scout: Depth = 9 ", "time=1000", "pvsplit:workers=2"])
def test_perfect_players_draw(player):
    assert duel("tictactoe", "9", player, matches=2).draws == 2


def test_the_seed_repeats_a_duel_and_pairs_share_an_opening():
    def moves(seed):
        return [bout.moves for bout in duel("tictactoe", "2", "random", seed=seed, opening=3).matches]

    played = moves(1)
    assert played == moves(1) != moves(2)
    assert [line[:3] for line in played[::2]] == [line[:3] for line in played[1::2]]


def test_an_opening_never_ends_the_match():
    assert {len(bout.moves) for bout in duel("fingers", "4", "4", opening=20).matches} == {4}


@pytest.mark.parametrize(("key", "ending", "plies"), [(1, "repetition", 2), (0, "length", 1_000)])
def test_an_endless_match_is_drawn(key, ending, plies):
    (bout,) = duel(Endless(key), "random", "random", matches=1).matches
    assert (bout.winner, bout.ending, len(bout.moves)) == (None, ending, plies)


def test_a_uci_engine_plays_a_whole_match_at_its_rating(uci):
    (bout,) = duel("chess", f"{uci},UCI_Elo=1700", "alphabeta:depth=1", matches=1).matches
    chess = get_game("chess")
    position = chess.start
    for ply, text in enumerate(bout.moves):
        move = chess.parse_move(position, text)
        assert ply % 2 or move == chess.moves(position)[0]
        position = chess.play(position, move)
    assert (bout.ending == "rules") == (chess.outcome(position) is not Outcome.ONGOING)


def test_a_uci_engines_illegal_ponder_move_is_passed_over_in_silence(uci):
    done = plyproof("duel", "chess", f"{uci},UCI_Elo=1700", "alphabeta:depth=1", "-n", 1)
    assert [line[:7] for line in done.stderr.splitlines()] == ["Match 1"]


def test_a_uci_engine_that_dies_is_trouble_and_not_a_loss(uci):
    with pytest.raises(InconclusiveError, match="failed"):
        duel("chess", uci, "random", matches=1)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("Hash=1", "no option 'hash'"),
        ("UCI_Elo=5", "refused an option"),
        ("UCI_LimitStrength=2", "true or false"),
    ],
)
def test_a_uci_engines_options_are_checked(uci, option, cause):
    with pytest.raises(InputError, match=cause):
        duel("chess", f"{uci},{option}", "random")


@pytest.mark.parametrize(
    ("game", "player", "cause"),
    [
        ("tictactoe", "", "no player ''"),
        ("tictactoe", "oracle", "no player 'oracle'"),
        ("tictactoe", "10", "from 1 to 9"),
        ("tictactoe", "depth=deep", "whole number"),
        ("tictactoe", "depth=1,depth=2", "given twice"),
        ("tictactoe", "alphabeta:depth", "KEY=VALUE"),
        ("tictactoe", "random:depth=1", "no setting 'depth'"),
        ("tictactoe", "table=maybe", "on or off"),
        ("tictactoe", "time=nan", "more than 0"),
        ("tictactoe", "workers=2", "Only the pvsplit"),
        ("tictactoe", "mcts:time=1,playouts=5", "not both"),
        ("tictactoe", "uci", "plays chess"),
        ("chess", "uci:path=./absent", "no UCI engine"),
        ("chess", "uci:depth=0", "at least 1"),
    ],
)
def test_a_bad_player_is_refused(game, player, cause):
    with pytest.raises(InputError, match=cause):
        duel(game, "random", player)
