import json
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

from plyproof._util import database
from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.chain.connection import embedded_path
from plyproof.play import start_match
from tests.support.cli import command, plyproof
from tests.support.matches import play_at_random
from tests.support.terminal import cli

EVERY_CELL = "".join(f"{cell}\n" for cell in range(1, 10))


def test_a_killed_process_loses_no_confirmed_move():
    rng = Random(0)
    for match in (1, 2):
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        with subprocess.Popen(command("play"), text=True, **pipes) as process:
            process.stdin.write(EVERY_CELL)
            process.stdin.flush()
            next(line for line in process.stdout if "accepted" in line)
            time.sleep(rng.uniform(0, 0.2))
            process.kill()
            confirmed = 1 + process.stdout.read().count("accepted")
        assert len(cli("audit", match, "--json").json["matches"][0]["moves"]) >= 2 * confirmed
        assert "is over" in cli("play", "--match", match, stdin=EVERY_CELL).out


def test_two_first_commands_at_once_both_work():
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: plyproof("play", "--json", stdin=EVERY_CELL), range(2)))
    assert sorted(json.loads(run.stdout)["id"] for run in runs) == [1, 2]
    assert [match.ending.result != "ongoing" for match in audit(connect()).matches] == [True, True]


def test_threads_that_open_alike_get_a_match_each():
    chain = connect()

    def play(seed):
        session = start_match(chain, "fingers")
        session.play("thumb")
        return play_at_random(session, seed).match.id

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(play, range(4))) == [1, 2, 3, 4]


def test_a_held_chain_says_that_it_is_busy_and_sends_nothing_later(monkeypatch):
    cli("play", stdin="1\n")
    monkeypatch.setattr(database, "BUSY_TIMEOUT", 0.1)
    with closing(sqlite3.connect(embedded_path())) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert "embedded chain is busy" in cli("play", "--match", 1, stdin="9\n", status=3).error
    assert cli("play", "--match", 1, "--json", stdin="3\n").json["position"][2::6] == "x."


def test_time_stands_still_between_commands():
    cli("play", stdin="1\n")
    chain = connect()
    head = chain.node.head()
    assert head.timestamp == chain.node.block(0).timestamp + head.number


def test_a_later_format_is_refused_and_left_alone():
    connect()
    with closing(sqlite3.connect(embedded_path())) as db:
        db.execute("PRAGMA user_version = 99")
    assert "format 99" in cli("audit", status=3).error


def test_a_damaged_file_is_named_and_left_alone(home):
    home.mkdir()
    embedded_path().write_bytes(b"not a database" * 100)
    assert f"{embedded_path()} is damaged" in cli("play", status=3).error
    assert embedded_path().read_bytes() == b"not a database" * 100
