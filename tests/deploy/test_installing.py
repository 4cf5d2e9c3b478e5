"""Deploying chess-nn, whose weights follow its contract in a second transaction."""

import re
from itertools import count

import pytest

from plyproof._util.units import parse_amount
from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.chain.arena.game_contract import GameContract
from plyproof.chain.contracts.artifacts import FACTORY, factory_input, load_artifact, shared_address
from plyproof.chain.contracts.records import DAY, HOUR, Mode, Terms
from plyproof.chain.rpc.node import Call
from plyproof.deploy import deploy
from plyproof.errors import PlyproofError
from plyproof.games import get_game
from plyproof.games.chess import network
from plyproof.games.chess.game import NeuralChess
from plyproof.play import start_match
from scripts import solidity_constants
from tests.deploy.test_deploying import Killed, cut_off, sent
from tests.support.chess_contract import weights_address
from tests.support.matches import new_bot
from tests.support.nodes import rpc, run_anvil, run_hardhat, set_factory
from tests.support.terminal import cli

ARTIFACT = load_artifact(NeuralChess.artifact)
DEPLOY = ("deploy", "--game", "chess-nn")
sweep = pytest.mark.sweep


def assert_complete(chain):
    game = get_game("chess-nn")
    contract = chain.find_game(game)
    assert chain.code_at(weights_address(contract.address)) == b"\0" + network.WEIGHTS_FILE.read_bytes()
    move = game.moves(game.start)[0]
    score = contract.verify(contract.question(game.start, move, 1, 0)).score
    assert score == -game.evaluate(game.play(game.start, move))


def test_the_price_covers_the_weights_and_a_later_user_pays_nothing(sepolia, owner, monkeypatch, tmp_path):
    refused = cli(*DEPLOY, "--rpc", sepolia, status=2)
    assert "installing the data of chess-nn" in refused.err
    done = cli(*DEPLOY, "--rpc", sepolia, "--yes", "--json").json
    assert done["games"] == {"chess-nn": shared_address(ARTIFACT)}
    spent = 10**18 - int(rpc(sepolia, "eth_getBalance", owner.address, "latest"), 16)
    assert 0.8 < spent / parse_amount(re.search(r"Spend about (.*?)\?", refused.err)[1]) <= 1.001

    monkeypatch.setenv("PLYPROOF_HOME", str(tmp_path / "stranger"))
    assert_complete(connect(rpc=sepolia))
    assert cli(*DEPLOY, "--rpc", sepolia, "--json").json == done
    assert sent(sepolia, owner) == 3
    assert cli(*DEPLOY, "--rpc", sepolia, "--fresh", "--yes", "--json").json["games"] == done["games"]
    assert sent(sepolia, owner) == 4


def test_the_amount_that_an_empty_account_is_told_is_enough(sepolia, owner):
    rpc(sepolia, "anvil_setBalance", owner.address, "0x0")
    refusal = cli(*DEPLOY, "--rpc", sepolia, "--yes", status=2).error
    amount = re.search(r"needs about (.*? ETH)", refusal)[1]
    rpc(sepolia, "anvil_setBalance", owner.address, hex(parse_amount(amount)))
    cli(*DEPLOY, "--rpc", sepolia, "--yes")
    cli("bot", "register", "chess-nn", "--rpc", sepolia, "--yes")


def test_a_copy_with_no_weights_has_no_bots_until_a_deploy_completes_it(sepolia, owner):
    chain = connect(rpc=sepolia)
    deploy(chain, ["fingers"])
    sender, address = chain.sender("operator"), shared_address(ARTIFACT)
    sender.send(Call(FACTORY, factory_input(ARTIFACT), "the rules alone"))
    register = chain.arena.register(Terms(address, 2, 0, Mode.BONDED, HOUR, 0, 10**10, 10**9, DAY, HOUR))
    assert not GameContract(chain.node, address, get_game("chess-nn")).is_complete()
    assert (
        "plyproof deploy --game chess-nn"
        in cli("bot", "register", "chess-nn", "--rpc", sepolia, status=2).error
    )
    with pytest.raises(PlyproofError, match="revert"):
        sender.send(register)

    before = sent(sepolia, owner)
    assert deploy(chain, ["chess-nn"]).games["chess-nn"] == address
    assert sent(sepolia, owner) == before + 1
    assert sender.send(register).succeeded


def test_a_look_alike_with_other_weights_is_unknown_code(chain):
    ours = bytes.fromhex(re.search(r"0x(\w{64})", solidity_constants.source())[1])
    assert ours in ARTIFACT.runtime
    for code, game in (
        (ARTIFACT.bytecode, get_game("chess-nn")),
        (ARTIFACT.bytecode.replace(ours, ours[::-1]), None),
    ):
        assert chain.game_at(chain.sender("operator").send(Call(None, code, "a copy")).contract) is game


@pytest.mark.parametrize(
    ("factory", "first", "stride"),
    [(False, 7, 3), pytest.param(False, 0, 1, marks=sweep), pytest.param(True, 0, 1, marks=sweep)],
)
def test_cut_off_it_resumes_without_paying_twice(
    sepolia, owner, monkeypatch, tmp_path, factory, first, stride
):
    if not factory:
        set_factory(sepolia, b"")
    sent_by_then = set()
    for step in count(first, stride):
        start = rpc(sepolia, "evm_snapshot")
        monkeypatch.setenv("PLYPROOF_HOME", str(tmp_path / str(step)))
        chain = connect(rpc=sepolia)
        with monkeypatch.context() as patch:
            cut_off(patch, chain, step)
            with pytest.raises(Killed):
                deploy(chain, ["chess-nn"])
        sent_by_then.add(sent(sepolia, owner))
        chain = connect(rpc=sepolia)
        deploy(chain, ["chess-nn"])
        assert sent(sepolia, owner) == 3, step
        assert_complete(chain)
        assert rpc(sepolia, "evm_revert", start)
        if 3 in sent_by_then:
            break
    assert {1, 2} <= sent_by_then


@pytest.mark.parametrize(
    ("node", "factory"),
    [
        pytest.param(lambda: run_anvil("--enable-tx-gas-limit", hardfork="osaka"), True, id="osaka"),
        pytest.param(lambda: run_hardhat("amsterdam"), True, id="amsterdam"),
        pytest.param(lambda: run_hardhat("amsterdam"), False, id="amsterdam, no factory", marks=sweep),
        pytest.param(run_hardhat, False, id="osaka, no factory", marks=sweep),
    ],
)
def test_each_transaction_fits(node, factory):
    with node() as url:
        if factory:
            set_factory(url)
        chain = connect(rpc=url)
        deploy(chain, ["chess-nn"])
        assert_complete(chain)


def test_on_the_embedded_chain_it_is_deployed_when_first_played_and_a_cheat_is_caught():
    chain = connect("embedded")
    session = start_match(chain, "chess-nn", depth=1, blunder=1, seed=0)
    session.play("e4")
    session.challenge(2)
    (report,) = audit(chain).matches
    assert report.match.ending.by_dispute
    chain.record.unlink()
    assert_complete(connect("embedded"))


def test_the_familys_name_covers_its_bots_and_none_can_be_enforced(chain, anvil):
    plain, neural = (new_bot(chain, name, depth=1, mode="bonded").id for name in ("chess", "chess-nn"))

    def listed(name):
        return [
            bot["id"] for bot in cli("bot", "list", "--game", name, "--rpc", anvil, "--json").json["bots"]
        ]

    assert (listed("chess"), listed("chess-nn")) == ([plain, neural], [neural])
    assert start_match(chain, "chess", bot=neural).game is get_game("chess-nn")
    with pytest.raises(PlyproofError, match="is chess, not chess-nn"):
        start_match(chain, "chess-nn", bot=plain)
    assert "cannot be enforced" in cli("play", "chess-nn", "--mode", "enforced", status=2).error
    assert "optimal" in cli("verify", "chess-nn", "k7/8/1K6/8/8/8/8/7R w - - 0 1", "Rh8#", "--rpc", anvil).out
