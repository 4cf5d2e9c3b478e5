"""Ceilings on the small games' execution gas. benchmarks/verifier_gas.py prints the figures themselves."""

import pytest
from web3 import HTTPProvider, Web3

from plyproof.chain.contracts.artifacts import load_artifact
from plyproof.games import WIN
from tests.support.claims import (
    FINGERS,
    TICTACTOE,
    Claim,
    hinted,
    misled,
    near_claims,
    openings,
    true_claims,
    unfinished,
)
from tests.support.nodes import deploy_contract

ANY_CLAIM = 1_500_000
WITH_AND_WITHOUT = pytest.mark.parametrize("dress", [lambda _, claim: claim, hinted], ids=["bare", "hinted"])


@pytest.fixture
def gas(contract):
    def measure(function, rows, game=TICTACTOE):
        answers = contract(game).call(function, rows)
        assert all(answer.ok for answer in answers)
        return [answer.gas for answer in answers]

    return measure


def test_the_probe_reads_what_a_receipt_charges(shared_anvil, gas):
    claim = Claim(position=1, move=4, score=0, depth=9)
    game = deploy_contract(shared_anvil, load_artifact(TICTACTOE.artifact))
    web3 = Web3(HTTPProvider(shared_anvil))
    sent = game.functions.check(*claim).transact({"from": web3.eth.accounts[0]})
    used = web3.eth.wait_for_transaction_receipt(sent, poll_latency=0.01)["gasUsed"]
    calldata = sum(16 if byte else 4 for byte in web3.eth.get_transaction(sent)["input"])
    assert gas("check", [claim] * 2) == [used - 21_000 - calldata] * 2


def test_playing_a_move(gas):
    rows = [(position, move) for position in unfinished(TICTACTOE) for move in TICTACTOE.moves(position)]
    assert max(gas("play", rows)) <= 1_000


@WITH_AND_WITHOUT
def test_the_reply_to_a_first_move(gas, dress):
    claims = true_claims(TICTACTOE, [1 << cell for cell in range(9)], 9)
    assert max(gas("check", [dress(TICTACTOE, claim) for claim in claims])) <= 100_000


@WITH_AND_WITHOUT
def test_any_true_claim_at_full_depth(gas, dress):
    claims = true_claims(TICTACTOE, unfinished(TICTACTOE), 9)
    assert max(gas("check", [dress(TICTACTOE, claim) for claim in claims])) <= 400_000


@pytest.mark.parametrize("depth", range(2, 10))
def test_hints_save_gas(gas, depth):
    claims = list(true_claims(TICTACTOE, openings(1), depth))
    assert sum(gas("check", [hinted(TICTACTOE, claim) for claim in claims])) < sum(gas("check", claims))


@pytest.mark.parametrize("depth", range(1, 10))
def test_the_largest_searches_at_every_depth(gas, depth):
    claims = [claim for claim, _ in near_claims(TICTACTOE, openings(2), depth)]
    helped = [hinted(TICTACTOE, claim) for claim in true_claims(TICTACTOE, openings(2), depth)]
    assert max(gas("check", claims + helped)) <= 400_000
    assert max(gas("check", [misled(TICTACTOE, claim) for claim in claims])) <= ANY_CLAIM
    assert max(gas("verify", sorted({(claim.position, claim.move, depth, 0) for claim in claims}))) <= 500_000


@pytest.mark.sweep
@pytest.mark.parametrize("depth", range(1, 10))
def test_any_claim_at_any_depth(gas, depth):
    # No value lies between these scores, and one window that holds no value is searched like the next.
    scores = [*range(-9, 10), *range(WIN - 1, WIN + depth + 1), *range(-WIN - depth, -WIN + 2)]
    claims = [claim for claim, _ in near_claims(TICTACTOE, unfinished(TICTACTOE), depth)]
    claims += [
        Claim(position, move, score, depth)
        for position in openings(3)
        for move in TICTACTOE.moves(position)
        for score in scores
    ]
    assert max(gas("check", claims + [misled(TICTACTOE, claim) for claim in claims])) <= ANY_CLAIM


@pytest.mark.parametrize("depth", range(1, 5))
def test_any_finger_claim(gas, depth):
    claims = [claim for claim, _ in near_claims(FINGERS, unfinished(FINGERS), depth)]
    assert max(gas("check", claims + [misled(FINGERS, claim) for claim in claims], FINGERS)) <= 125_000
