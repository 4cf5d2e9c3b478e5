"""One client against two arenas, and against two games of one family that score differently."""

import shutil
import sys

import pytest

from plyproof.audit import audit
from plyproof.chain.contracts.artifacts import load_artifact
from plyproof.chain.contracts.compiler import compile_game
from plyproof.chain.contracts.records import DAY, Mode, Terms
from plyproof.chain.contracts.releases import arena_releases
from plyproof.chain.rpc.node import Call
from plyproof.games import get_game, registry
from plyproof.games.base import family_of
from plyproof.play import start_match
from tests.support.matches import play_at_random, staged
from tests.support.nodes import ROOT

SECOND_NIM = """
from pathlib import Path

from plyproof_nim import Nim


class Nim2(Nim):
    name, family, version = "nim2", "nim", 2
    artifact = Path(__file__).with_name("Nim.json")

    def evaluate(self, position):
        return sum(position)
"""


@pytest.fixture
def nims(tmp_path, monkeypatch):
    """The example game, and a second version of its contract that counts stones, both installed."""
    site = tmp_path / "site"
    second = shutil.copytree(ROOT / "examples/nim/plyproof_nim", site / "nim2")
    (second / "__init__.py").write_text(SECOND_NIM)
    first_evaluation = "_heap(node, 0) ^ _heap(node, 1) ^ _heap(node, 2) == 0 ? -1 : int256(1)"
    stones = "int256(_heap(node, 0) + _heap(node, 1) + _heap(node, 2))"
    source = second / "Nim.sol"
    source.write_text(source.read_text().replace(first_evaluation, stones))
    compile_game(source, ROOT / "scripts" / "solc.js")

    (metadata := site / "nims-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: nims\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[plyproof.games]\nnim = plyproof_nim:Nim\nnim2 = nim2:Nim2\n")
    for folder in (site, ROOT / "examples/nim"):
        monkeypatch.syspath_prepend(folder)
    registry._entries.cache_clear()
    yield get_game("nim"), get_game("nim2")
    registry._entries.cache_clear()
    del sys.modules["nim2"]


def deployed(chain, artifact):
    return chain.sender("operator").send(Call(None, artifact.bytecode, artifact.name)).contract


def test_each_arena_and_each_game_is_judged_by_its_own_release(chain, nims):
    assert [family_of(game) for game in nims] == ["nim", "nim"]
    rules = [deployed(chain, load_artifact(game.artifact)) for game in nims]
    assert [chain.game_at(address) for address in rules] == list(nims)

    arenas = [chain.at(deployed(chain, release.artifact)) for release in arena_releases()[:2]]
    assert [each.arena.release.version for each in arenas] == [1, 2]
    assert ["record" in each.arena.functions for each in arenas] == [False, True]
    assert not chain.has_arena()

    for each in arenas:
        for address in rules:
            each.sender("operator").send(
                each.arena.register(Terms(address, 1, 0, Mode.BONDED, 30 * DAY, 0, 1, 1, DAY, DAY))
            )
        for bot in each.arena.bots():
            play_at_random(start_match(each, bot=bot.id))
        assert audit(each).exit_status == 0

        # After a1, the first version's best reply is c2 for 1, and the second's is c4 for -4.
        for bot in each.arena.bots():
            staged(each, bot, "a1", ("c2", 1))
            staged(each, bot, "a1", ("c4", -4))
        claims = [report.moves[1] for report in audit(each, [3, 4, 5, 6]).matches]
        assert [claim.verdict for claim in claims] == ["optimal", "suboptimal", "suboptimal", "optimal"]
        assert {claim.assessment.checked_by for claim in claims} == {("search", "contract")}
