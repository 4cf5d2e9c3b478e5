"""A file that is missing, damaged or unwritable never passes for an answer."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from plyproof.chain import connect
from plyproof.chain.connection import embedded_path
from tests.support.cli import command
from tests.support.terminal import cli, outcome


@pytest.fixture
def played():
    cli("play", "fingers", stdin="thumb\nindex\n")
    return cli("audit", "--json").json


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_output_that_cannot_be_written_is_status_3(played, options):
    with Path("/dev/full").open("w") as full:
        assert subprocess.run(command("audit", *options), stdout=full, stderr=full).returncode == 3


def test_the_remedy_for_unwritable_output_is_named(played):
    with Path("/dev/full").open("w") as full:
        shown = subprocess.run(command("audit"), stdout=full, stderr=subprocess.PIPE, text=True)
    assert (shown.returncode, shown.stderr.splitlines()[-1].endswith("can be written to.")) == (3, True)


def test_matches_are_found_without_the_deployment_record(played):
    record = connect().record
    record.unlink()
    assert cli("audit", "--json").json == played
    assert cli("play", "fingers", "--json", stdin="thumb\n").json["id"] == 2

    record.write_text("{")
    assert "Remove it" in cli("audit", status=3).error


def test_a_flipped_bit_is_called_damage_or_changes_nothing(played, home, tmp_path, monkeypatch):
    with closing(sqlite3.connect(embedded_path())) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    clean, rng, found = embedded_path().read_bytes(), Random(0), 0
    used = [offset for offset, byte in enumerate(clean) if byte]
    for trial in range(25):
        copy = shutil.copytree(home, tmp_path / str(trial), ignore=shutil.ignore_patterns("embedded*"))
        flipped = bytearray(clean)
        flipped[rng.choice(used)] ^= 1 << rng.randrange(8)
        (copy / "embedded.sqlite").write_bytes(flipped)
        monkeypatch.setenv("PLYPROOF_HOME", str(copy))
        status, shown = outcome("audit", "--no-cache", "--json")
        if status == 0:
            assert shown.json["matches"] == played["matches"]
        else:
            found += 1
            assert status == 3
            assert "is damaged" in shown.error
            assert "Restore it from a backup" in shown.error
    assert found
