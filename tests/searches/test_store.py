"""The file of kept searches saves time, and whatever befalls it costs only time."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from plyproof._util import database
from plyproof.engines import store as stores
from plyproof.engines.store import Key, Searched, SearchStore
from plyproof.games import get_game

GAME = get_game("tictactoe")
KEY, FOUND = Key(GAME, 0, 9, 0), Searched(0, [4, 8], {1: -30_002})


@pytest.fixture
def path(home):
    SearchStore().write(KEY, FOUND)
    # Only when the last connection closes does all of it reach the one file.
    run(home / "searches.sqlite", "PRAGMA wal_checkpoint(TRUNCATE)")
    return home / "searches.sqlite"


def run(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def test_a_result_belongs_to_its_code_position_depth_and_extension(path):
    def variant(**changes):
        game = type(GAME)()
        vars(game).update(changes)
        return game

    store = SearchStore()
    assert store.read(KEY._replace(game=variant(name="renamed"))) == FOUND
    others = {
        "game": variant(artifact=get_game("fingers").artifact),
        "position": 1,
        "depth": 8,
        "extension": 1,
    }
    for field, other in others.items():
        assert store.read(KEY._replace(**{field: other})) is None
    assert store.read(KEY._replace(game=type("Changed", (type(GAME),), {})())) is None


def test_writers_add_to_each_others_scores(path):
    SearchStore().write(KEY, FOUND._replace(scores={2: -5}))
    assert SearchStore().read(KEY).scores == {1: -30_002, 2: -5}


def test_several_processes_write_at_once(home):
    script = """
import sys
from plyproof._util import database
from plyproof.games import get_game
from plyproof.engines.store import Searched
from plyproof.engines.store import Key, SearchStore
database._MOMENT = 600
store = SearchStore()
print(flush=True), input()
for n in range(100):
    store.write(Key(get_game("tictactoe"), n, 9, 0), Searched(n, [0], {int(sys.argv[1]): -1}))
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    writers = [subprocess.Popen([sys.executable, "-c", script, move], **pipes) for move in "12"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
    for writer in writers:
        writer.communicate()
    store = SearchStore()
    assert [store.read(KEY._replace(position=n)) for n in range(100)] == [
        (n, [0], {1: -1, 2: -1}) for n in range(100)
    ]


def test_the_oldest_results_make_room(monkeypatch):
    monkeypatch.setattr(stores, "MOST_POSITIONS", 3)
    store, keys = SearchStore(), [KEY._replace(position=n) for n in range(5)]
    for key in keys:
        store.write(key, FOUND)
    assert [store.read(key) for key in keys] == [None, None, FOUND, FOUND, FOUND]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE searches SET found = '[7, [4], []]'",
        "UPDATE searches SET found = 5, checksum = x'ff'",
        "DROP TABLE searches",
        None,
    ],
)
def test_damage_is_never_believed_and_is_mended(path, tmp_path, change):
    damaged = tmp_path / "damaged.sqlite"
    damaged.write_bytes(path.read_bytes() if change else b"not a database" * 100)
    if change:
        run(damaged, change)
    store = SearchStore(damaged)
    assert store.read(KEY) is None
    store.write(KEY, FOUND)
    assert SearchStore(damaged).read(KEY) == FOUND


@pytest.mark.parametrize("pattern", ["searches.sqlite", "searches.*"])
def test_it_can_be_deleted_while_in_use(home, pattern):
    store = SearchStore()
    store.write(KEY, FOUND)
    for file in home.glob(pattern):
        file.unlink()
    assert store.read(KEY) is None
    store.write(KEY, FOUND)
    assert SearchStore().read(KEY) == FOUND


@pytest.mark.parametrize("fault", ["query_only = ON", "max_page_count = 1"])
def test_a_read_only_or_full_file_is_left_for_a_while_with_one_warning(path, fault, monkeypatch, caplog):
    connect, store = sqlite3.connect, SearchStore()

    def faulty(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute(f"PRAGMA {fault}")
        return db

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", faulty)
        for n in range(1, 200):
            store.write(KEY._replace(position=n), FOUND)
    assert caplog.text.count("searches are not being kept") == 1
    monkeypatch.setattr(stores, "RETRY_SECONDS", 0)
    assert (store.read(KEY), store.read(KEY._replace(position=199))) == (FOUND, None)


def test_a_locked_file_holds_nobody_up(path, monkeypatch, caplog):
    monkeypatch.setattr(database, "_MOMENT", 0.01)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        SearchStore().write(KEY, FOUND)
    assert "busy" in caplog.text


def test_a_later_format_is_left_as_it_is(path, caplog):
    run(path, "PRAGMA user_version = 2")
    store = SearchStore()
    store.write(KEY._replace(position=1), FOUND)
    assert store.read(KEY) is None
    assert "has format 2" in caplog.text
    assert run(path, "SELECT count(*) FROM searches") == [(1,)]
