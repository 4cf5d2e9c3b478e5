"""When the kernel is imported and compiled, and what serves without it. Each case is a process of its own."""

import os
import subprocess
import sys

import chess
import pytest

from plyproof.engines import engine_for
from plyproof.games import get_game

SEARCH = """
from plyproof.engines import engine_for
from plyproof.games import get_game
game = get_game("chess")
engine_for(game)
engine = engine_for(game)
print(type(engine).__name__, engine.value(game.start, 3, 1))
"""
COMPILING = "Compiling the chess kernel"


@pytest.fixture(scope="module")
def value():
    """Asking here also leaves the kernel in the cache."""
    return engine_for(get_game("chess")).value(chess.Board(), 3, 1)


def run(code, **environment):
    environment = os.environ | {name: str(setting) for name, setting in environment.items()}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr


def test_the_small_games_import_neither_numba_nor_chess():
    code = """
import sys
from plyproof.engines import engine_for
from plyproof.games import get_game
for game in map(get_game, ("tictactoe", "fingers")):
    engine_for(game).search(game.start, 2)
print(sorted({"numba", "numpy", "chess"} & set(sys.modules)))
"""
    assert run(code) == ("[]\n", "")


@pytest.mark.parametrize(
    ("prelude", "environment", "cause"),
    [
        ("import sys; sys.modules['numba'] = None", {}, "numba cannot be imported"),
        ("", {"NUMBA_DISABLE_JIT": 1}, "NUMBA_DISABLE_JIT is set"),
    ],
)
def test_the_generic_search_serves_and_says_once_that_it_is_slower(value, prelude, environment, cause):
    out, err = run(prelude + SEARCH, **environment)
    assert out == f"GenericEngine {value}\n"
    assert err.count("much slower") == 1
    assert cause in err


def test_a_later_run_compiles_nothing_and_can_exit_in_the_middle_of_a_search(value):
    leave = """
import threading, time
threading.Thread(target=engine.search, args=(game.start, 15), daemon=True).start()
while threading.active_count() < 3:
    time.sleep(0.001)
"""
    assert run(SEARCH + leave) == (f"ChessEngine {value}\n", "")


@pytest.mark.sweep
def test_it_compiles_once_for_all_threads_and_again_if_the_cache_is_damaged(value, tmp_path):
    rush = """
from concurrent.futures import ThreadPoolExecutor
from plyproof.engines import engine_for
from plyproof.games import get_game
with ThreadPoolExecutor(4) as pool:
    list(pool.map(lambda _: engine_for(get_game("chess")), range(4)))
"""
    answer, cache = f"ChessEngine {value}\n", tmp_path / "cache"
    out, err = run(rush + SEARCH, NUMBA_CACHE_DIR=cache)
    assert (out, err) == (answer, f"{COMPILING} for this machine...\n")
    assert run(SEARCH, NUMBA_CACHE_DIR=cache) == (answer, "")

    for pattern in ("*.nbc", "*.nbi"):
        (path,) = cache.rglob(pattern)
        path.write_bytes(path.read_bytes()[:40])
        out, err = run(SEARCH, NUMBA_CACHE_DIR=cache)
        assert (out, err.count(COMPILING)) == (answer, 1)
        assert run(SEARCH, NUMBA_CACHE_DIR=cache) == (answer, "")


@pytest.mark.sweep
def test_a_terminal_shows_a_bar_and_standard_output_stays_clean(value, tmp_path):
    terminal = {"TTY_COMPATIBLE": 1, "TTY_INTERACTIVE": 1, "TERM": "xterm", "PYTHONUTF8": 1}
    out, err = run(SEARCH, NUMBA_CACHE_DIR=tmp_path / "cache", **terminal)
    assert out == f"ChessEngine {value}\n"
    assert err.count(COMPILING) > 1
    assert "━" in err
