"""The example game, built and installed outside the checkout as docs/add-a-game.md tells."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import pytest

from tests.support.cli import plyproof
from tests.support.nim import install
from tests.support.nodes import ROOT
from tests.support.terminal import cli

EXAMPLE = ROOT / "examples" / "nim"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder in which the example is installed, with a contract that was compiled afresh."""
    folder = tmp_path_factory.mktemp("plugin")
    project = shutil.copytree(EXAMPLE, folder / "nim", ignore=shutil.ignore_patterns("*.json"))
    plyproof("compile", project / "plyproof_nim" / "Nim.sol", "--solc", ROOT / "scripts" / "solc.js")
    uv_install = [
        ROOT / ".tools/uv/bin/uv",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--python",
        sys.executable,
    ]
    subprocess.run([*uv_install, "--target", folder / "site", project], check=True)
    shutil.rmtree(project)
    return folder / "site"


@pytest.fixture
def installed(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site))


def test_it_compiles_to_the_same_artifact_anywhere(site):
    assert (site / "plyproof_nim/Nim.json").read_text() == (EXAMPLE / "plyproof_nim/Nim.json").read_text()


def test_it_conforms(installed):
    report = json.loads(plyproof("conform", "nim", "--searches", 2, "--json").stdout)
    assert (report["conforms"], report["exhaustive"]) == (True, True)
    assert (report["positions"], report["searches"]) == (60, 2)


def test_a_slip_in_its_python_is_reported(site, tmp_path, monkeypatch):
    module = shutil.copytree(site, tmp_path / "site") / "plyproof_nim" / "__init__.py"
    module.write_text(module.read_text().replace("a ^ b ^ c", "a ^ b"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    (tmp_path / "mine.txt").write_bytes("\ufeff1, 1, 2\r\n".encode())
    shown = plyproof("conform", "nim", "--samples", 1, "--positions", "mine.txt", status=1).stdout
    assert "Fault in evaluate at 1,1,2: evaluate(0x211) is 1 in Solidity and -1 in Python." in shown
    assert "nim does not conform" in shown


def test_it_is_played_verified_and_audited(installed):
    # Every move, several times over: `play` asks again after an illegal one, so the match always ends.
    typed = "c4 c3 c2 c1 b3 b2 b1 a2 a1 ".replace(" ", "\n") * 5
    played = json.loads(plyproof("play", "nim", "--first", "bot", "--depth", 3, "--json", stdin=typed).stdout)
    assert (played["game"], played["position"], played["result"]) == ("nim", "0,0,0", "bot")

    (match,) = json.loads(plyproof("audit", "--json").stdout)["matches"]
    claims = [move for move in match["moves"] if move["by"] == "bot"]
    assert (match["game"], len(match["moves"])) == ("nim", played["plies"])
    assert {(c["verdict"], c["proof"], *c["checked_by"]) for c in claims} == {
        ("optimal", "enforced", "search", "contract")
    }

    answer = json.loads(plyproof("verify", "nim", "0,1,2", "c2", "--json", status=1).stdout)
    assert (answer["optimal"], answer["score"], answer["value"]) == (False, -30_002, 30_001)


def test_the_guide_quotes_the_example():
    guide = (ROOT / "docs" / "add-a-game.md").read_text("utf-8")
    files = {
        "python": "plyproof_nim/__init__.py",
        "solidity": "plyproof_nim/Nim.sol",
        "toml": "pyproject.toml",
    }
    for language, name in files.items():
        (quoted,) = re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)
        assert quoted in (EXAMPLE / name).read_text("utf-8")


def test_help_lists_it(installed):
    assert "Games: tictactoe, fingers, chess, nim." in plyproof("play", "--help").stdout


def test_its_contract_from_the_first_release_plays_a_signed_match(tmp_path, monkeypatch):
    release = json.loads((ROOT / "tests/compatibility/0.1.0.json").read_text("utf-8"))["plug_in"]
    for name, text in release["files"].items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    install(monkeypatch, runpy.run_path(str(tmp_path / "plyproof_nim/__init__.py"))["Nim"]())
    typed = "c4 c3 c2 c1 b3 b2 b1 a2 a1 ".replace(" ", "\n") * 5
    played = cli("play", "nim", "--signed", "--first", "bot", "--depth", 2, "--json", stdin=typed).json
    assert (played["position"], played["result"], played["id"]) == ("0,0,0", "bot", 1)
    (match,) = cli("audit", "--json").json["matches"]
    assert {move["verdict"] for move in match["moves"] if move["by"] == "bot"} == {"optimal"}
