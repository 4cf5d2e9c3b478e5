"""One arena for each chain, at the address that the CREATE2 factory gives it."""

from dataclasses import replace

import pytest

from plyproof.chain import connect
from plyproof.chain.contracts.artifacts import (
    FACTORY,
    FACTORY_CODE,
    arena_artifact,
    factory_input,
    load_artifact,
    shared_address,
)
from plyproof.chain.contracts.releases import fingerprint
from plyproof.chain.rpc.node import Call
from plyproof.deploy import deploy
from plyproof.games import get_game
from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc, run_anvil, set_factory
from tests.support.proxy import answer, before, error, run_proxy, shifted_heights
from tests.support.terminal import cli

ARENA = shared_address(arena_artifact())
FINGERS = load_artifact(get_game("fingers").artifact)


@pytest.fixture
def become_stranger(monkeypatch, tmp_path):
    """Go on with no record and no key."""

    def become():
        monkeypatch.setenv("PLYPROOF_HOME", str(tmp_path / "stranger"))
        monkeypatch.delenv("PLYPROOF_PRIVATE_KEY", raising=False)

    return become


def height(url):
    return int(rpc(url, "eth_blockNumber"), 16)


def test_the_addresses_are_the_same_on_every_chain_whoever_pays(sepolia, monkeypatch):
    first = deploy(connect(rpc=sepolia), ["fingers"])
    monkeypatch.delenv("PLYPROOF_PRIVATE_KEY")
    with run_anvil() as other:
        assert connect(rpc=other).node.code(FACTORY) == FACTORY_CODE
        second = deploy(connect(rpc=other), ["fingers"])
        assert connect(rpc=other).node.code(ARENA) == arena_artifact().runtime
    assert replace(second, chain_id=first.chain_id) == first
    assert (first.arena, first.games) == (ARENA, {"fingers": shared_address(FINGERS)})


def test_a_later_deploy_finds_them_with_no_key_and_sends_nothing(sepolia, become_stranger):
    first = cli("deploy", "--game", "fingers", "--rpc", sepolia, "--yes", "--json").json
    become_stranger()
    shown = cli("deploy", "--game", "fingers", "--rpc", sepolia, "--json")
    assert (shown.json, height(sepolia)) == (first, 2)
    assert f"Found the arena at {ARENA}" in shown.err


def test_play_audit_and_bot_list_need_no_arena(sepolia, owner, become_stranger, monkeypatch):
    chain = connect(rpc=sepolia)
    deploy(chain, ["tictactoe"])
    staged(chain, new_bot(chain), "5", "1")
    become_stranger()
    assert [bot["id"] for bot in cli("bot", "list", "--rpc", sepolia, "--json").json["bots"]] == [1]
    (match,) = cli("audit", "--rpc", sepolia, "--json").json["matches"]
    assert match["moves"][1]["verdict"] == "optimal"
    monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", owner.key.hex())
    played = cli("play", "--match", 1, "--rpc", sepolia, "--yes", "--json", stdin="resign\n").json
    assert played["ending"] == "player_resigned"


def test_a_chain_with_no_arena_yet_says_so(sepolia):
    assert "run `deploy`" in cli("bot", "list", "--rpc", sepolia, status=2).error


@pytest.mark.parametrize(
    "fault",
    [
        answer(error(4444, "pruned"), "eth_getBlockByNumber", when=lambda p: p[1]),
        shifted_heights(200_000_000),
    ],
    ids=["pruned", "arbitrum"],
)
def test_the_address_proves_the_constructor_where_no_block_can(sepolia, become_stranger, caplog, fault):
    deploy(connect(rpc=sepolia), ["fingers"])
    become_stranger()
    with run_proxy(sepolia, fault) as proxy:
        chain = connect(rpc=proxy.url)
        assert chain.arena.address == ARENA
    assert (chain.creation.constructor, caplog.text) == (arena_artifact().bytecode, "")


@pytest.mark.parametrize("code", [b"", b"\x00"], ids=["none", "another contract"])
def test_without_the_factory_the_deployment_is_ones_own(sepolia, code):
    set_factory(sepolia, code)
    chain = connect(rpc=sepolia)
    assert deploy(chain, ["fingers"]).arena == chain.arena.address != ARENA


def test_a_recorded_arena_outranks_the_shared_one(sepolia, monkeypatch, tmp_path):
    own = deploy(connect(rpc=sepolia), ["fingers"], fresh=True).arena
    with monkeypatch.context() as patch:
        patch.setenv("PLYPROOF_HOME", str(tmp_path / "stranger"))
        assert deploy(connect(rpc=sepolia), ["fingers"]).arena == ARENA
    assert deploy(connect(rpc=sepolia), ["fingers"]).arena == connect(rpc=sepolia).arena.address == own


def test_fresh_remembers_the_shared_arena_that_it_replaces(sepolia, monkeypatch, tmp_path):
    deploy(connect(rpc=sepolia), ["fingers"])
    monkeypatch.setenv("PLYPROOF_HOME", str(tmp_path / "player"))
    assert deploy(connect(rpc=sepolia), ["fingers"], fresh=True).earlier_arenas == [ARENA]


def test_a_plain_deployment_that_an_earlier_run_paid_for_is_kept(sepolia):
    key = f"deploy {fingerprint(FINGERS.bytecode)}"
    paid = connect(rpc=sepolia).sender("operator").send(Call(None, FINGERS.bytecode, "deploying", once=key))
    assert deploy(connect(rpc=sepolia), ["fingers"]).games == {"fingers": paid.contract}
    assert height(sepolia) == 2


@pytest.mark.parametrize("moment", ["the question", "eth_sendRawTransaction"])
def test_somebody_else_is_quicker(sepolia, proxy, owner, moment):
    def rival(*_):
        rich = rpc(sepolia, "eth_accounts")[0]
        fields = {"from": rich, "to": FACTORY, "data": "0x" + factory_input(FINGERS).hex()}
        tx = rpc(sepolia, "eth_sendTransaction", fields)
        while rpc(sepolia, "eth_getTransactionReceipt", tx) is None:
            rpc(sepolia, "evm_mine")
        return True

    proxy.faults.append(before(moment, rival))
    chain, lines = connect(rpc=proxy.url), []
    done = deploy(
        chain, ["fingers"], confirm=rival if moment == "the question" else bool, report=lines.append
    )
    assert (done.arena, done.games) == (ARENA, {"fingers": shared_address(FINGERS)})
    assert f"Found fingers at {shared_address(FINGERS)}." in lines
    assert chain.node.nonce(owner.address) == (1 if moment == "the question" else 2)
