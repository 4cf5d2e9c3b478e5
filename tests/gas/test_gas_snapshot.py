from itertools import pairwise

import pytest

from plyproof.chain.contracts.artifacts import arena_artifact
from tests.support.gas import amsterdam, arena, signed
from tests.support.gas.ledger import Cost, Ledger
from tests.support.nodes import run_anvil

REWRITE = "Gas has changed. If that is meant, run `make gas`."

CEILINGS = {
    "tic-tac-toe: a player's move, median": 43_000,
    "tic-tac-toe: a bonded match": 450_000,
    "tic-tac-toe: an enforced match": 650_000,
    "chess dispute: all 12 plies at depth 8": 1_200_000,
    "chess-nn dispute: all 14 plies at depth 8": 1_300_000,
    "chess-nn dispute: all 17 plies at depth 9": 1_300_000,
    "chess dispute: challenging ply 1 of 1,000": 2_000_000,
}


@pytest.fixture
def snapshot():
    rows = [line.split("\t") for line in arena.SNAPSHOT.read_text("utf-8").splitlines()[1:]]
    return {name: Cost(*map(int, figures[:-1])) for name, *figures in rows}


def test_receipts_equal_the_snapshot():
    with run_anvil() as url:
        costs = arena.measure(Ledger(url, arena_artifact()))
    assert arena.as_tsv(costs).splitlines() == arena.SNAPSHOT.read_text("utf-8").splitlines(), REWRITE


def test_signed_records_cost_what_the_manual_shows():
    receipts = signed.receipts()
    assert receipts["chess-nn: 89 plies and a resignation"][0] <= 650_000
    assert signed.as_markdown(receipts) in arena.MANUAL.read_text("utf-8"), REWRITE


def test_the_manual_shows_the_snapshot(snapshot):
    assert arena.as_markdown(snapshot) in arena.MANUAL.read_text("utf-8"), REWRITE


@pytest.mark.sweep
def test_the_manual_shows_hardhats_receipts():
    assert amsterdam.table() in arena.MANUAL.read_text("utf-8"), REWRITE


def test_no_computed_figure_is_below_what_hardhat_charges_for_a_call(snapshot):
    rows = amsterdam.TABLE.search(arena.MANUAL.read_text("utf-8"))[0].splitlines()[2:]
    receipts = dict(row.strip("| ").split(" | ") for row in rows)
    assert "chess dispute: challenging ply 1 of 1,000" in receipts
    for name, figure in receipts.items():
        assert name.startswith("deploy") or snapshot[name].glamsterdam >= int(figure.replace(",", "")), name


@pytest.mark.parametrize(("operation", "ceiling"), CEILINGS.items())
def test_ceilings(snapshot, operation, ceiling):
    assert snapshot[operation].gas <= ceiling


def test_a_dispute_grows_linearly_with_depth(snapshot):
    costs = [snapshot[f"chess dispute: all {depth + 4} plies at depth {depth}"].gas for depth in (2, 4, 6, 8)]
    steps = [deeper - shallower for shallower, deeper in pairwise(costs)]
    assert 0 < max(steps) < 1.1 * min(steps)


@pytest.mark.parametrize(("prices", "repeats"), [("gas", 1), ("glamsterdam", 4)])
def test_remembering_a_claim_repays_its_slot(snapshot, prices, repeats):
    first = snapshot["tic-tac-toe: an enforced first reply"]
    repeat = snapshot["tic-tac-toe: an enforced first reply, remembered"]
    assert (first.new_slots, repeat.new_slots) == (1, 0)
    # What the reply would cost each time with no lookup and no slot.
    forgetful = first._replace(gas=first.gas - 22_100 - 500, new_slots=0)
    with_memory, without = arena.total([first, *[repeat] * repeats]), arena.total([forgetful] * (1 + repeats))
    assert getattr(with_memory, prices) < getattr(without, prices)
