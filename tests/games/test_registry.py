import subprocess
import sys

import pytest

from plyproof.errors import InconclusiveError, InputError
from plyproof.games import game_names, get_game, listed_names, registry, search_terms
from plyproof.games.base import family_of

OURS = ["tictactoe", "fingers", "chess"]
PLUGINS = """
from plyproof.games.base import Game
from plyproof.games.fingers import Fingers

class Toes(Fingers):
    name = "toes"

class Thumbs(Fingers):
    name = "thumbs"
    family = "fingers"

class Unfinished(Game):
    name = "broken"

class Nameless(Game):
    pass

Nameless.__abstractmethods__ = frozenset()
"""


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Put a package with these entry points on the path."""

    def install(**entries):
        (tmp_path / "plugins.py").write_text(PLUGINS)
        info = tmp_path / "plugins-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: plugins\nVersion: 1\n")
        lines = [f"{name} = {target}" for name, target in entries.items()]
        (info / "entry_points.txt").write_text("\n".join(["[plyproof.games]", *lines]))
        monkeypatch.syspath_prepend(tmp_path)
        registry._entries.cache_clear()

    yield install
    registry._entries.cache_clear()
    sys.modules.pop("plugins", None)


@pytest.mark.parametrize("text", ["TicTacToe", "tic-tac-toe", "\ufeff tictactoe\r\n"])
def test_a_name_as_people_type_it(text):
    assert get_game(text) is get_game("tictactoe")


def test_an_unknown_name_lists_the_games():
    with pytest.raises(InputError, match=r"There is no game 'go'\. The games are tictactoe, fingers, chess"):
        get_game("go")


def test_one_game_does_not_import_another():
    code = "import sys, plyproof.games as g; g.get_game('fingers'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "plyproof.games.fingers" in loaded
    assert not {"chess", "plyproof.games.tictactoe"} & set(loaded)


def test_people_are_offered_the_first_of_each_family(offer):
    offer(toes="plugins:Toes", thumbs="plugins:Thumbs", broken="absent:Game")
    assert {"chess-nn", "thumbs"} < set(game_names())
    assert [name for name in listed_names() if name != "nim"] == [*OURS, "broken", "toes"]
    assert [family_of(get_game(name)) for name in game_names()[:4]] == [*OURS, "chess"]


def test_a_plugin_adds_a_game_and_cannot_replace_ours(offer):
    offer(toes="plugins:Toes", fingers="plugins:Toes")
    assert game_names()[:3] == OURS
    assert type(get_game("Toes")).__name__ == "Toes"
    assert type(get_game("fingers")).__name__ == "Fingers"
    assert registry._entries()["fingers"].module == "plyproof.games.fingers"


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("absent:Game", "No module named 'absent'"),
        ("plugins:Absent", "no attribute 'Absent'"),
        ("plugins:Unfinished", "abstract method.*evaluate"),
        ("plugins:Nameless", "it has no name, title"),
        ("builtins:object", "not a subclass of plyproof.games.Game"),
        ("plugins:Toes", "it calls itself 'toes'"),
    ],
)
def test_a_broken_plugin_is_named_and_harms_no_other_game(offer, target, cause):
    offer(broken=target)
    with pytest.raises(
        InconclusiveError, match=f"The game broken could not be loaded from {target}: .*{cause}"
    ):
        get_game("broken")
    assert get_game("fingers").name == "fingers"


def test_a_depth_alone_means_no_extension():
    chess = get_game("chess")
    assert search_terms(chess, None, None) == (chess.default_depth, chess.default_extension)
    assert search_terms(chess, 2, None) == (2, 0)
    assert search_terms(chess, None, 1) == (chess.default_depth, 1)


@pytest.mark.parametrize(
    ("name", "depth", "extension", "cause"),
    [
        ("tictactoe", 0, None, "from 1 to 9, not 0"),
        ("tictactoe", 10, None, "from 1 to 9, not 10"),
        ("fingers", 5, None, "from 1 to 4, not 5"),
        ("fingers", 1, 1, "no noisy moves"),
        ("chess", 1, -1, "extension for chess must be from 0"),
        ("chess", 1, 99, "extension for chess must be from 0"),
    ],
)
def test_searches_out_of_range(name, depth, extension, cause):
    with pytest.raises(InputError, match=cause):
        search_terms(get_game(name), depth, extension)
