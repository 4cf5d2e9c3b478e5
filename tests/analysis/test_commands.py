"""`plyproof analyze`, `compare` and `duel`, as a user runs them."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from plyproof.analysis import analyze
from plyproof.cli import main
from plyproof.games import WIN
from tests.support.cli import command, plyproof

MANUAL = (Path(__file__).parents[2] / "docs" / "search.md").read_text(encoding="utf-8")


@pytest.fixture
def run(monkeypatch, capsys):
    """A command in this process, which spares starting Python for each."""

    def run(line, status=0):
        monkeypatch.setenv("COLUMNS", "100")
        monkeypatch.setattr(sys, "argv", ["plyproof", *shlex.split(line)])
        with pytest.raises(SystemExit) as caught:
            main()
        output = capsys.readouterr()
        assert (caught.value.code or 0) == status, output
        return output

    return run


def test_analyze_in_words(run):
    out = run("analyze Tic-Tac-Toe 'XX. OO. ...' --all").out
    assert "Move      3 (optimal at depth 9)\nScore     wins in 1\n" in out
    assert "  * 3       wins in 1\n    6       draw\n    7       loses in 1\n" in out


def test_analyze_as_json(run):
    out, err = run("analyze tictactoe xx.oo.... --depth 2 --all --json")
    found = json.loads(out)
    assert found.items() >= {"position": "xx.oo....", "depth": 2, "move": "3", "score": WIN + 1}.items()
    assert (found["moves"]["7"], found["nodes"] > 0, err) == (-WIN, True, "")
    assert "moves" not in json.loads(run("analyze --json").out)


def test_chess_is_shown_in_san_and_given_in_uci(run):
    line = "analyze chess '6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1' --depth 2 --extension 1 --algorithm alphabeta"
    assert "Ra8# (optimal at depth 2, extension 1)" in run(line).out
    assert json.loads(run(f"{line} --json").out)["move"] == "a1a8"


def test_a_finished_game_is_explained(run):
    assert "the game is over: the side to move has lost" in run("analyze tictactoe xxxoo....").out


def test_mcts_is_never_called_optimal(run):
    out = run("analyze --algorithm mcts --playouts 100 --all").out
    assert "optimal" not in out
    assert out.count("inexact") == 11
    assert "inexact" in run("duel fingers mcts:playouts=5 4 -n 1").out


def test_the_switches_reach_the_search(run):
    def nodes(options):
        return json.loads(run(f"analyze --depth 5 --json --algorithm alpha-beta {options}").out)["nodes"]

    assert nodes("") < nodes("--no-table") == nodes("--table-mb 0") < nodes("--no-table --no-ordering")
    assert nodes("--tree") == nodes("--no-table --no-ordering")
    assert nodes("--tree --table --ordering") == nodes("")


def test_a_file_from_windows_gives_a_line_for_each_position(tmp_path):
    (tmp_path / "boards.txt").write_bytes(b"\xef\xbb\xbfXX.OO....\r\n\r\nxxxoo....\r\nxo..x....\r\n")
    done = plyproof("analyze", "tictactoe", "--positions", "boards.txt", "--json")
    found = [(row["move"], row["score"]) for row in map(json.loads, done.stdout.splitlines())]
    assert found == [("3", WIN + 8), (None, -(WIN + 9)), ("9", -(WIN + 5))]


def test_one_bad_line_stops_a_file_before_any_output(run, tmp_path):
    (tmp_path / "boards.txt").write_text(".........\nxx\n")
    out, err = run("analyze tictactoe --positions boards.txt --json", status=2)
    assert (out, err.startswith("Error: Line 2 of boards.txt")) == ("", True)


def test_a_drawing_goes_to_a_file_and_to_json(run, tmp_path):
    found = json.loads(run("analyze tree [[4,3],[2,1]] --svg tree.svg --json --all").out)
    assert found["moves"] == {"1": 3, "2": 1}
    assert found["tree"]["children"][1]["children"][1]["kind"] == "pruned"
    assert "≤ 2" in ElementTree.parse(tmp_path / "tree.svg").getroot().itertext()


def test_compare_as_json(run):
    trials = json.loads(run("compare tree [[4,3],[2,1]] --json").out)["trials"]
    assert [(trial["name"], trial["nodes"]) for trial in trials[:2]] == [
        ("minimax", 7),
        ("alphabeta, plain", 6),
    ]
    assert {trial["score"] for trial in trials if trial["exact"]} == {3}


def test_duel_as_json(run):
    out, err = run("duel fingers 4 4 -n 3 --json")
    assert json.loads(out).items() >= {"wins": 1, "draws": 0, "losses": 2}.items()
    assert "Match 3, A first: B wins after 4 plies" in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("analyze go", "no game 'go'"),
        ("analyze tictactoe xxx......", "3 x and 0 o"),
        ("analyze tictactoe xxxooo...", "both sides have won"),
        ("analyze tictactoe '[bold]x'", "'[bold]x'"),
        ("analyze fingers tip/t", "impossible"),
        ("analyze --depth 0", "from 1 to 9"),
        ("analyze --depth 10", "from 1 to 9"),
        ("analyze --extension 1", "no noisy moves"),
        ("analyze chess --extension 9", "from 0 to 8"),
        ("analyze chess --extension 1 --algorithm mcts", "MCTS has no extension"),
        ("analyze --algorithm best", "no algorithm 'best'"),
        ("analyze --time 0", "more than 0"),
        ("analyze --time inf", "at most 86,400"),
        ("analyze --table-mb -1", "from 0 to 16,384"),
        ("analyze --no-table --table-mb 1", "not both"),
        ("analyze --table --table-mb 0", "not both"),
        ("analyze --workers 2", "Only the pvsplit"),
        ("analyze --algorithm pvsplit --workers 0", "from 1 to 61"),
        ("analyze --playouts 5", "Only the mcts"),
        ("analyze --positions absent.txt", "Cannot read the positions file"),
        ("analyze --positions .", "Cannot read the positions file"),
        ("analyze tictactoe ......... --positions a.txt", "not both"),
        ("analyze --tree --positions a.txt", "one position"),
        ("analyze --tree --algorithm mcts", "can be drawn"),
        ("analyze --levels 0", "from 1 to 32"),
        ("analyze tictactoe xxxoo.... --tree", "game is over"),
        ("analyze fingers --svg absent/tree.svg", "Cannot write"),
        ("analyze tree", "Give a tree"),
        ("analyze tree [1,2] --depth 1", "takes no depth"),
        pytest.param("analyze tree " + "[" * 5_000, "at most 32 levels", id="nested"),
        ("compare tictactoe xxxoo....", "game is over"),
        ("compare --time -1", "more than 0"),
        ("duel fingers 4 4 -n 0", "from 1 to 100,000"),
        ("duel fingers 4 4 --opening 21", "from 0 to 20"),
        ("duel fingers 4 sage", "no player 'sage'"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, line, cause):
    out, err = run(f"{line} --json", status=2)
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_time_gives_a_finished_depth_and_its_true_score(run):
    found = json.loads(run("analyze chess --algorithm alphabeta --extension 0 --time 0.2 --json").out)
    assert 1 <= found["depth"] < 12
    assert found["score"] == analyze("chess", depth=found["depth"]).score


def interrupted(*arguments, after):
    """Send Ctrl-C to a command's process group, as a terminal does, once it has printed a line on `after`."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command(*arguments), **pipes, bufsize=0, start_new_session=True) as process:
        try:
            assert getattr(process, after).readline()
            # It must still be at work a moment later.
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            os.killpg(process.pid, signal.SIGINT)
            # Workers hold these pipes too, so this returns only when they have all gone.
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert b"Traceback" not in err
    return process.returncode, out.decode(), err.decode()


@pytest.fixture
def slow_file(tmp_path):
    """Chess positions: one that is finished and so answered at once, then the start, twice."""
    start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1\n"
    (tmp_path / "slow.txt").write_text("7k/8/8/8/8/8/8/K7 w - - 0 1\n" + 2 * start)
    return "analyze", "chess", "--positions", "slow.txt", "--json", "--depth", 12


@pytest.mark.parametrize("algorithm", ["negascout", "pvsplit"])
def test_ctrl_c_during_a_timed_search_gives_its_deepest_answer(slow_file, algorithm):
    status, out, err = interrupted(*slow_file, "--algorithm", algorithm, "--time", 1000, after="stdout")
    found = json.loads(out)
    assert (status, found["interrupted"]) == (0, True)
    assert f"with depth {found['depth']} finished" in err
    assert found["score"] == analyze("chess", depth=found["depth"]).score


def test_ctrl_c_during_a_fixed_depth_gives_no_answer(slow_file):
    assert interrupted(*slow_file, "--algorithm", "pvsplit", after="stdout")[:2] == (130, "")


def test_ctrl_c_during_a_duel_keeps_the_finished_matches():
    status, out, _ = interrupted("duel", "tictactoe", "mcts", "9", "-n", 100_000, "--json", after="stderr")
    assert status == 0
    assert 1 <= len(json.loads(out)["matches"]) < 100_000


def without_times(text):
    return [re.sub(r"\d+\.\d+ s\b", "", line).rstrip() for line in text.splitlines()]


def test_the_manuals_sessions_are_true(run):
    sessions = re.findall(r"^```console\n\$ plyproof (.*?)\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)
    assert len(sessions) >= 2
    for line, shown in sessions:
        assert without_times(run(line).out) == without_times(shown)


def test_the_manuals_python_runs():
    examples = re.findall(r"^```python\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)
    assert examples
    for example in examples:
        exec(example, {})
