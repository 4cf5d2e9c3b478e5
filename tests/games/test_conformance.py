"""Our games conform, and each kind of planted fault is found."""

import json
from dataclasses import replace

import pytest

from plyproof.analysis import conformance
from plyproof.analysis.conformance import conform
from plyproof.errors import InputError
from plyproof.games import WIN, Cell, Grid, Outcome, Piece
from plyproof.games.fingers import Fingers
from plyproof.games.tictactoe import TicTacToe
from tests.support.terminal import cli

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


@pytest.mark.parametrize(
    ("name", "given", "samples", "searches", "positions", "deepest"),
    [("tictactoe", [], 25, 10, 25, 9), ("fingers", [], 100, 6, 31, 4), ("chess", [KIWIPETE], 6, 3, 7, 1)],
)
def test_our_games_conform(name, given, samples, searches, positions, deepest):
    report = conform(name, given, samples=samples, searches=searches)
    assert report.faults == []
    assert (report.positions, report.searches, report.exhaustive) == (positions, searches, name == "fingers")
    assert report.deepest >= deepest
    assert report.enforced_gas > 0


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["tictactoe", "fingers", "chess"])
def test_our_games_conform_at_length(name):
    report = conform(name, samples=200, searches=60, seed=1)
    assert (report.faults, report.searches) == ([], 60)


def planted(base=Fingers, **changes):
    return type("Planted", (base,), changes)()


def faults(game, samples=5):
    return {fault.topic: fault.detail for fault in conform(game, samples=samples, searches=12).faults}


def swapped_outcome(_, position):
    outcome = Fingers().outcome(position)
    return Outcome.WON if outcome in (Outcome.LOST, Outcome.DRAWN) else outcome


PLANTED = [
    ("start", "start() is 63 in Solidity and 59 in Python", {"start": 0o73}),
    ("limits", "(4, 0, 4, 0) in Solidity", {"limits": replace(Fingers.limits, enforced_depth=3)}),
    ("limits", "default depth", {"default_depth": 5}),
    ("position text", "does not undo", {"format_position": lambda *_: "tip/tip"}),
    ("position text", "MarkupError", {"draw": lambda *_: "[/bold]"}),
    ("position words", "InvalidPosition in Solidity", {"unpack_position": lambda _, word: word}),
    ("outcome", "and 1 in Python", {"outcome": swapped_outcome}),
    ("evaluate", "0 in Solidity and 1 in Python", {"evaluate": lambda *_: 1}),
    ("evaluate", "not nearer to zero", {"evaluate": lambda *_: WIN}),
    ("evaluate", "ZeroDivisionError", {"evaluate": lambda *_: 1 // 0}),
    ("repetition", "repetitionKey(0x3f)", {"repetition_key": lambda _, position: position}),
    ("moves", "[0, 1, 2] in Solidity and [0, 1] in", {"moves": lambda _, p: Fingers().moves(p)[:2]}),
    ("moves", "two moves have one number", {"pack_move": lambda *_: 0}),
    ("moves", "32 bits", {"pack_move": lambda _, move: move + 2**32}),
    ("moves", "ordered_moves", {"ordered_moves": lambda self, p: self.moves(p)[1:]}),
    ("moves", "noisy_moves", {"noisy_moves": lambda self, p: self.moves(p)}),
    ("illegal moves", "IllegalMove in Python", {"moves": lambda _, p: Fingers().moves(p)[-2:]}),
    ("move text", "as another move", {"format_move": lambda *_: "thumb"}),
    ("play", "play(0x3f, ", {"play": lambda self, p, _: Fingers().play(p, self.moves(p)[0])}),
    ("play", "isNoisy(0x3f, ", {"is_noisy": lambda *_: True}),
    ("random play", "KeyError", {"play": lambda *_: {}[0]}),
]


@pytest.mark.parametrize(("topic", "detail", "changes"), PLANTED, ids=[row[1] for row in PLANTED])
def test_a_planted_fault_is_found(topic, detail, changes):
    assert detail in faults(planted(**changes))[topic]


def test_a_wrong_count_of_plies_is_found():
    assert faults(planted(TicTacToe, plies_left=lambda *_: 3)) == {"play": "plies_left does not fall"}


def test_a_table_key_that_mixes_positions_up_is_found():
    assert list(faults(planted(TicTacToe, key=lambda *_: 0))) == ["search"]


def test_a_depth_too_dear_to_enforce_is_found(monkeypatch):
    monkeypatch.setattr(conformance, "ENFORCED_GAS", 10_000)
    assert "too much to enforce" in faults(Fingers())["search"]
    monkeypatch.setattr(conformance, "TRIAL_GAS", 1)
    monkeypatch.setattr(conformance, "CALL_GAS", 10_000)
    assert "needs more than 10,000 gas" in faults(Fingers())["search"]


@pytest.mark.parametrize(
    ("field", "code", "detail"),
    [("bytecode", "0xfe", "does not leave"), ("runtime", "00" * 24_577, "over")],
    ids=["constructor", "size"],
)
def test_code_that_cannot_be_deployed_is_found(tmp_path, field, code, detail):
    path = tmp_path / "Planted.json"
    path.write_text(json.dumps(json.loads(Fingers.artifact.read_text()) | {field: code}))
    assert detail in faults(planted(artifact=path))["code"]


@pytest.mark.parametrize("counts", [{"samples": 0}, {"searches": -1}, {"samples": 100_001}])
def test_counts_out_of_range(counts):
    with pytest.raises(InputError, match="must be from 1 to 100,000"):
        conform("fingers", **counts)


def test_the_command_shows_its_progress_with_no_terminal():
    lines = cli("conform", "fingers", "--samples", 2, "--searches", 2, "--json").err.splitlines()
    assert "can take minutes" in lines[0]
    assert lines[1:] == ["Position 1 of 2", "Position 2 of 2", "Search 1 of 2", "Search 2 of 2"]


@pytest.mark.parametrize(
    ("grid", "detail"),
    [
        (lambda: Grid([[Cell("a")]], {0: ["b"]}), "cells' names"),
        (lambda: Grid([[Cell("a")]], {7: ["a"]}), "an illegal move"),
        (lambda: Grid([[Cell("a", Piece("disc", "red"))]]), "#d62828"),
        (lambda: Grid([[Cell("a")] * 27]), "1 to 26"),
    ],
)
def test_a_faulty_board_is_found(grid, detail):
    assert detail in faults(planted(describe_board=lambda *_: grid()), samples=1)["board"]


def test_a_move_that_cannot_be_typed_is_found():
    assert (
        "cannot be typed" in faults(planted(format_move=lambda _, move: " " * move), samples=1)["move text"]
    )
