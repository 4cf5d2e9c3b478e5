"""Hardhat under Amsterdam's rules, where a new storage slot or byte of code costs many times as much."""

import re
from threading import Event

import pytest
from eth_account import Account

from plyproof._util.units import parse_amount
from plyproof.audit import audit
from plyproof.bot import Daemon
from plyproof.chain import connect
from plyproof.chain.contracts.artifacts import arena_artifact, shared_address
from plyproof.chain.contracts.records import DisputeVerdict, Status
from plyproof.chain.rpc.node import TRANSACTION_CAP
from plyproof.deploy import deploy
from plyproof.dispute import challenge
from plyproof.play import start_match
from tests.support.matches import claim, new_bot, play_at_random, staged
from tests.support.nodes import rpc, run_hardhat, set_factory
from tests.support.proxy import run_proxy, total_fee_cap
from tests.support.terminal import cli


@pytest.fixture(scope="module")
def hardhat():
    with run_hardhat("amsterdam") as url:
        set_factory(url)
        yield url


@pytest.fixture
def amsterdam(hardhat):
    snapshot = rpc(hardhat, "evm_snapshot")
    yield hardhat
    assert rpc(hardhat, "evm_revert", snapshot)


@pytest.mark.parametrize("fresh", [False, True], ids=["shared", "fresh"])
def test_deploying_takes_more_than_the_cap_on_execution(amsterdam, fresh):
    chain = connect(rpc=amsterdam)
    done = deploy(chain, fresh=fresh)
    assert (done.arena == shared_address(arena_artifact())) != fresh
    assert {chain.game_at(address).name for address in done.games.values()} == set(done.games)
    assert int(rpc(amsterdam, "eth_getBlockByNumber", "latest", False)["gasUsed"], 16) > TRANSACTION_CAP


def test_the_arena_fits_under_the_nodes_total_fee_cap_at_24_gwei(amsterdam):
    deploy(connect(rpc=amsterdam), ["fingers"])
    rpc(amsterdam, "hardhat_setNextBlockBaseFeePerGas", hex(24 * 10**9))
    rpc(amsterdam, "evm_mine")
    with run_proxy(amsterdam, total_fee_cap()) as proxy:
        assert len(deploy(connect(rpc=proxy.url), ["fingers"], fresh=True).arenas) == 2


def test_an_enforced_match(amsterdam):
    chain = connect(rpc=amsterdam)
    session = play_at_random(start_match(chain))
    (match,) = audit(chain).matches
    assert len(match.moves) == session.match.ply
    assert {(move.verdict, move.assessment.checked_by) for move in match.moves[1::2]} == {
        ("optimal", ("search", "contract"))
    }


def test_a_signed_match_is_recorded_in_one_transaction(amsterdam):
    chain = connect(rpc=amsterdam)
    session = play_at_random(start_match(chain, signed=True))
    assert session.record().history == session.signed.history
    result = audit(chain)
    (match,) = result.matches
    assert (result.exit_status, len({move.step.tx for move in match.moves})) == (0, 1)
    assert {move.verdict for move in match.moves[1::2]} == {"optimal"}


def test_a_dispute(amsterdam):
    chain = connect(rpc=amsterdam)
    bot = new_bot(chain, mode="bonded", depth=4)
    staged(chain, bot, "5", ("1", 7))
    assert challenge(chain, 1, 2, defend=True).verdict is DisputeVerdict.REFUTED
    assert (chain.arena.bot(bot.id).status, audit(chain).exit_status) == (Status.SLASHED, 1)


def test_a_reply_survives_a_withdrawal_that_empties_its_slot(amsterdam):
    direct = connect(rpc=amsterdam)
    bot = new_bot(direct, mode="bonded", fee=10**15)
    staged(direct, bot, "5", "1")
    withdrawal = direct.arena.withdraw(bot.operator).fields(bot.operator)
    with run_proxy(amsterdam) as proxy:
        chain = connect(rpc=proxy.url)
        session = staged(chain, bot, "5")

        def after_the_estimate(method, params, forward):
            reply = forward(method, params)
            if method == "eth_estimateGas" and direct.arena.credit(bot.operator) and "to" in params[0]:
                rpc(amsterdam, "eth_sendTransaction", withdrawal)
            return reply

        proxy.faults.append(after_the_estimate)
        proxy.reset()
        claim(session, "1")
    assert (proxy.count("eth_sendRawTransaction"), direct.arena.credit(bot.operator)) == (1, 10**15)


@pytest.mark.parametrize(
    ("first", "game"), [("deploy", "chess"), ("deploy", "tictactoe"), ("register", "tictactoe")]
)
def test_the_amount_that_an_empty_account_is_told_takes_it_to_a_running_bot(
    amsterdam, monkeypatch, first, game
):
    terms = ("--bond", "0.5") if first == "register" else ()
    commands = [("deploy", "--game", game), ("bot", "register", game, *terms)]
    if first == "register":
        cli(*commands.pop(0), "--rpc", amsterdam, "--yes")
    account = Account.from_key(bytes(range(1, 33)))
    monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", account.key.hex())
    refusal = cli(*commands[0], "--rpc", amsterdam, "--yes", status=2).error
    assert "bond" in refusal
    amount = parse_amount(re.search(r"needs about (.*? ETH)", refusal)[1])
    rpc(amsterdam, "hardhat_setBalance", account.address, hex(amount))
    for command in commands:
        assert "Warning: The bot may pause" not in cli(*command, "--rpc", amsterdam, "--yes").err
    chain = connect(rpc=amsterdam)
    Daemon(chain).round(Event())
    assert chain.arena.bot(1).status is Status.ACTIVE
