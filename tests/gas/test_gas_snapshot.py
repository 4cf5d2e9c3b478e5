from itertools import pairwise, product

import pytest

from plyproof.chain.contracts.artifacts import arena_artifact
from plyproof.chain.contracts.records import Attack, Mode
from plyproof.chain.contracts.releases import arena_releases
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
    "chess-nn dispute: all 17 plies at depth 9": 1_400_000,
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


def short_disputes(ledger):
    """Cheap moves, to which instalments add most. Each line ends in a refutation."""
    calls, line = ledger.arena, [0, 1, 2, 4, 3, 5, 7, 6, 8]
    for depth, (attack, score) in product(range(1, 10), [(Attack.BETTER, -20_000), (Attack.WORSE, 20_000)]):
        with ledger.scratch():
            bot = ledger.register(ledger.terms(arena.TICTACTOE, Mode.BONDED, depth))
            proof = ledger.play_out(arena.TICTACTOE, bot, line[:1], score).proof(1)
            challenge = calls.challenge(bot, ledger.last_match(), proof, attack, line[0])
            used = ledger.send(ledger.challenger, challenge).gas
            for move in line[1:depth]:
                dispute = calls.dispute(1)
                sender = ledger.challenger if dispute.challenger_to_move else ledger.operator
                used += ledger.send(sender, calls.argue(dispute, move)).gas
            yield f"tic-tac-toe dispute: all {depth} plies, {attack.label}", used


@pytest.mark.sweep
def test_instalments_add_under_8_percent_to_a_dispute_and_under_3_to_anything_else():
    def receipts(release):
        with run_anvil() as url:
            ledger = Ledger(url, release.artifact)
            found = {name: cost.gas for name, cost in arena.measure(ledger).items()}
            return found | dict(short_disputes(ledger))

    second, third = map(receipts, arena_releases()[1:3])
    rises = {name: third[name] / second[name] - 1 for name in second}
    whole = max((rise, name) for name, rise in rises.items() if "dispute: all" in name)
    other = max((rise, name) for name, rise in rises.items() if "dispute" not in name)
    print(whole, other)
    assert whole[0] <= 0.08
    assert other[0] <= 0.03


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
