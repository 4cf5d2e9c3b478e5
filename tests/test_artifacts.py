"""The shipped artifacts, and the compiling that makes them."""

import json
import shutil
import subprocess
from importlib.metadata import requires
from pathlib import Path

import pytest
import solcx

from plyproof.chain.contracts import compiler
from plyproof.chain.contracts.abi import members
from plyproof.chain.contracts.artifacts import game_abi, load_artifact
from plyproof.errors import InconclusiveError, InputError
from plyproof.games import get_game
from scripts import compile as script
from tests.support.terminal import cli

EACH_SOURCE = pytest.mark.parametrize("source", script.deployable_sources(), ids=lambda path: path.stem)
SOLC = script.ROOT / "scripts" / "solc.js"


@EACH_SOURCE
def test_the_artifact_is_fresh(source):
    assert script.is_fresh(source), f"{source.name} has changed. Run `make contracts`."
    assert len(load_artifact(script.artifact_path(source)).runtime) <= 24_576


@pytest.mark.sweep
@EACH_SOURCE
def test_compiling_again_gives_the_same_artifact(source):
    assert script.build(source) == json.loads(script.artifact_path(source).read_text("utf-8"))


def test_every_artifact_has_a_source():
    shipped = {path.stem for path in script.ARTIFACTS.glob("*.json")} - {"released"}
    assert shipped | {"Nim"} == {source.stem for source in script.deployable_sources()}


@pytest.mark.parametrize("name", ["tictactoe", "chess", "chess-nn"])
def test_every_game_has_the_one_interface(name):
    abi = load_artifact(get_game(name).artifact).abi
    for kind in "function", "error":
        theirs = members(abi, kind)
        for member in members(game_abi(), kind).values():
            assert theirs[member.name] == member


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy of the sources for the script to work in, without npm's compiler."""
    shutil.copytree(script.ROOT / "contracts", tmp_path / "contracts")
    shutil.copy(script.ROOT / "brownie-config.yaml", tmp_path)
    monkeypatch.setattr(script, "ROOT", tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("contracts/games/Fingers.sol", "maxDepth: 4", "maxDepth: 5"),
        ("contracts/IGame.sol", "30000", "30001"),
        ("brownie-config.yaml", "runs: ", "runs: 1"),
        ("brownie-config.yaml", "version: 0.8", "version: 0.9"),
    ],
)
def test_a_change_makes_the_artifact_stale(checkout, name, old, new):
    source = checkout / "contracts/games/Fingers.sol"
    assert script.is_fresh(source)
    (checkout / name).write_text((checkout / name).read_text().replace(old, new))
    assert not script.is_fresh(source)


def test_line_ends_and_byte_order_marks_are_no_change(checkout):
    for path in (checkout / "contracts").rglob("*.sol"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert script.is_fresh(checkout / "contracts/games/Fingers.sol")


def test_npms_compiler_is_preferred():
    assert script.find_solc() == SOLC


def test_without_it_the_pinned_version_is_downloaded(checkout, monkeypatch):
    installed = []
    monkeypatch.setattr(subprocess, "run", lambda command, **_: installed.append(command[-1]))
    monkeypatch.setattr(solcx.install, "get_executable", lambda version: checkout / f"solc-v{version}")
    pinned = script.compiler_config()["solc"]["version"]
    assert script.find_solc() == checkout / f"solc-v{pinned}"
    assert installed == [pinned]


def test_a_failed_download_names_the_way_round(checkout, monkeypatch):
    def stalled(command, *, timeout, **_):
        raise subprocess.TimeoutExpired(command, timeout)

    monkeypatch.setattr(subprocess, "run", stalled)
    with pytest.raises(InconclusiveError, match=r"Cannot download solc .*Timeout.* --solc"):
        script.find_solc()


def test_py_solc_x_comes_with_the_package():
    assert any(name.startswith("py-solc-x") for name in requires("plyproof"))


@pytest.mark.parametrize("kind", ["solcjs", "no node_modules", "silent", "a folder"])
def test_a_compiler_that_cannot_be_used_gets_one_line_of_advice(kind, tmp_path):
    Path("Mine.sol").write_text("contract Mine {}")
    solc = {"solcjs": script.ROOT / "node_modules/.bin/solcjs", "a folder": tmp_path}.get(
        kind, tmp_path / "solc"
    )
    if kind in ("no node_modules", "silent"):
        solc.write_text("#!/bin/sh\n" if kind == "silent" else SOLC.read_text())
        solc.chmod(0o755)
    shown = cli("compile", "Mine.sol", "--solc", solc, status=2)
    assert shown.err == f"{shown.error}\n"
    assert shown.error.endswith("or leave out --solc to have it downloaded.")


def test_imports_in_every_form_are_followed():
    Path("lib").mkdir()
    Path("lib/A.sol").write_text("import '../B.sol' as B; import {WIN} from 'plyproof/IGame.sol';")
    Path("B.sol").write_text('import "./Mine.sol";')
    Path("Mine.sol").write_text(
        '// See https://example.com; import "./Old.sol";\n/*\nimport "./Older.sol";\n*/\n'
        'pragma solidity ^0.8.39;\n  import {\n    A\n} from "./lib/A.sol";\n'
    )
    sources = compiler.game_input(Path("Mine.sol"))["sources"]
    assert list(sources) == ["B.sol", "Mine.sol", "lib/A.sol", "plyproof/IGame.sol"]
    assert sources["plyproof/IGame.sol"]["content"] == (script.ROOT / "contracts/IGame.sol").read_text()


@pytest.mark.parametrize(
    ("text", "solc", "cause"),
    [
        ('import "./Absent.sol";', SOLC, "Cannot read the Solidity file Absent.sol"),
        ('import "plyproof/Arena.sol";', SOLC, "There is no plyproof/Arena.sol"),
        ("contract Mine {}", Path("absent"), "Cannot run absent as solc"),
        ("contract Mine {", SOLC, r"(?s)does not compile.*Mine.sol:1"),
        ("abstract contract Mine {}", SOLC, "a contract called Mine that is not abstract"),
    ],
)
def test_a_failed_compile_names_the_cause_and_keeps_the_old_artifact(text, solc, cause):
    Path("Mine.sol").write_text(text)
    Path("Mine.json").write_text("old")
    with pytest.raises(InputError, match=cause):
        compiler.compile_game(Path("Mine.sol"), solc)
    assert Path("Mine.json").read_text() == "old"


def test_an_artifact_is_not_compiled_over_itself():
    with pytest.raises(InputError, match=r"ends in \.sol"):
        compiler.compile_game(Path("Mine.json"), SOLC)


@pytest.mark.parametrize("text", [None, "", "[]", "{}", '{"bytecode": 1}', '{"bytecode": "", "runtime": ""}'])
def test_a_broken_artifact_is_trouble(tmp_path, text):
    if text is not None:
        (tmp_path / "Mine.json").write_text(text)
    with pytest.raises(InconclusiveError, match=r"Cannot load the compiled contract .*Mine\.json"):
        load_artifact(tmp_path / "Mine.json")
