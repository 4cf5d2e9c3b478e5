"""A game is known code only if its address has never held any other."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from eth_account import Account

from plyproof._util.units import checksummed
from plyproof.chain import Call, Mode, Terms, connect
from plyproof.chain.arena.creation import created_address
from plyproof.chain.contracts.abi import members
from plyproof.chain.contracts.artifacts import FACTORY, load_artifact
from plyproof.chain.contracts.records import DAY
from plyproof.deploy import deploy
from plyproof.errors import NodeError, UnknownCode
from plyproof.games import get_game
from scripts.compile import build
from tests.support import nim
from tests.support.matches import staged
from tests.support.nodes import rpc, set_factory
from tests.support.proxy import DROP, NO_OLD_STATE, answer, error, log_range_cap, run_proxy
from tests.support.terminal import cli

TICTACTOE = get_game("tictactoe")
CODE = load_artifact(TICTACTOE.artifact)
NO_LOGS = answer(error(4444, "pruned history unavailable"), "eth_getLogs")


def bonded(rules, depth=2, extension=0):
    return Terms(rules, depth, extension, Mode.BONDED, DAY, 0, 10**17, 10**15, DAY, DAY)


def send(chain, to, data, value=0):
    return chain.sender("operator").send(Call(to, data, "a step", value))


def register(chain, terms):
    return chain.arena.bot(chain.arena.created_id(chain.sender("operator").send(chain.arena.register(terms))))


@cache
def swindler():
    return build(Path(__file__).with_name("Swindler.sol"))


@pytest.fixture
def stranger(anvil, monkeypatch, tmp_path):
    """Gives a connection with a home and a funded key of its own."""

    def become(name, url=anvil, arena=None):
        account = Account.from_key(name.encode().ljust(32, b"."))
        rpc(anvil, "anvil_setBalance", account.address, hex(10**19))
        monkeypatch.setenv("PLYPROOF_HOME", str(tmp_path / name))
        monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", account.key.hex())
        return connect(rpc=url, arena=arena)

    return become


@pytest.fixture
def swindle(chain):
    """A bot that was registered on fake rules, at an address that now has tic-tac-toe's true code."""
    deploy(chain, ["fingers"])
    functions = members(swindler()["abi"], "function")
    address = send(chain, None, bytes.fromhex(swindler()["bytecode"][2:])).contract
    operator = checksummed(chain.node.call(Call(address, functions["operator"].encode(), ""))[12:].hex())
    call = chain.arena.register(bonded(created_address(operator, 1)))
    send(chain, address, functions["register"].encode(chain.arena.address, call.data), call.value)
    send(chain, address, functions["replaceRules"].encode(CODE.bytecode))
    bot = chain.arena.bot(1)
    assert (chain.node.code(bot.terms.game), chain.node.code(bot.operator)) == (CODE.runtime, b"")
    return bot


def test_rules_that_were_once_other_code_get_no_verdict_no_move_and_no_stake(anvil, chain, swindle):
    chain.sender("player").send(chain.arena.open_and_play(swindle, 4))
    rpc(anvil, "anvil_setBalance", swindle.operator, hex(10**18))
    rpc(anvil, "anvil_impersonateAccount", swindle.operator)
    claim = chain.arena.claim(chain.arena.match(1), 1, 99)
    rpc(anvil, "eth_sendTransaction", claim.fields(swindle.operator))
    rpc(anvil, "evm_mine")
    height = rpc(anvil, "eth_blockNumber")

    assert [bot["known_code"] for bot in cli("bot", "list", "--rpc", anvil, "--json").json["bots"]] == [False]
    assert cli("audit", "--rpc", anvil, "--json", status=3).json["matches"][0]["game"] == "unknown code"
    for words in (["play", "--bot", 1], ["challenge", 1, 2], ["watch", "--bot", 1, "--once"]):
        assert "unknown code" in cli(*words, "--rpc", anvil, "--yes", stdin="5\n", status=3).error
    assert "Bot 1 is left alone" in cli("watch", "--once", "--rpc", anvil).err
    assert rpc(anvil, "eth_blockNumber") == height
    assert connect(rpc=anvil).find_game(TICTACTOE) is None


def test_an_operator_that_is_a_contract_vouches_for_nothing(anvil, swindle):
    with run_proxy(anvil, NO_OLD_STATE) as proxy:
        assert connect(rpc=proxy.url).known_game(swindle) is None


@pytest.mark.parametrize(
    ("name", "search", "cause"),
    [
        ("chess-nn", {}, "not installed"),
        ("chess", {"depth": 13}, "limits"),
        ("chess", {"extension": 9}, "limits"),
        ("chess", {"depth": 8, "mode": Mode.ENFORCED, "bond": 0, "stake": 0}, "limits"),
    ],
)
def test_a_bot_that_the_true_rules_would_have_refused(anvil, chain, name, search, cause):
    rules = deploy(chain, ["fingers"]).games["fingers"]
    bot = register(chain, bonded(rules))
    rpc(anvil, "anvil_setCode", rules, load_artifact(get_game(name).artifact).runtime.hex())
    bot = replace(bot, terms=bot.terms._replace(**search))
    with pytest.raises(UnknownCode, match=cause):
        connect(rpc=anvil).game_of(bot)


def test_the_arenas_deployer_vouches_for_its_games_with_no_history(anvil, stranger):
    set_factory(anvil, b"")
    chain = stranger("deployer")
    done = deploy(chain, ["tictactoe"])
    later = deploy(chain, ["fingers"]).games["fingers"]
    bots = [
        register(stranger("operator", arena=done.arena), bonded(g)) for g in (*done.games.values(), later)
    ]
    with run_proxy(anvil, NO_OLD_STATE, NO_LOGS) as proxy:
        reader = stranger("reader", proxy.url, done.arena)
        assert [reader.game_of(bot).name for bot in bots] == ["tictactoe", "fingers"]


@pytest.fixture
def strangers_bot(anvil, stranger):
    """In the shared arena, on a game that its operator deployed by a plain transaction."""
    deploy(stranger("first"), ["fingers"])
    chain = stranger("operator")
    bot = register(chain, bonded(send(chain, None, CODE.bytecode).contract))
    staged(chain, bot, "5", ("2", 0))
    rpc(anvil, "anvil_mine", "0x40")
    return bot


@pytest.mark.parametrize(
    "faults", [[], [NO_OLD_STATE, log_range_cap(10)]], ids=["an archive node", "a full node"]
)
def test_a_strangers_plain_deployment_is_found_once(anvil, stranger, strangers_bot, faults):
    with run_proxy(anvil, *faults) as proxy:
        stranger("reader")
        assert cli("audit", "--rpc", proxy.url, "--json", status=1).json["matches"][0]["game"] == "tictactoe"
        proxy.faults[:] = [NO_OLD_STATE, NO_LOGS]
        assert stranger("reader", proxy.url).game_of(strangers_bot) is TICTACTOE


def test_where_no_node_can_tell_the_error_gives_the_remedy(anvil, stranger, strangers_bot):
    with run_proxy(anvil, NO_OLD_STATE, NO_LOGS) as proxy:
        with pytest.raises(UnknownCode, match="archive node"):
            stranger("reader", proxy.url).game_of(strangers_bot)
        assert stranger("reader", f"{proxy.url},{anvil}").game_of(strangers_bot) is TICTACTOE


def test_an_outage_is_not_taken_for_unknown_code(anvil, stranger, strangers_bot):
    with run_proxy(anvil, answer(DROP, "eth_getCode", when=lambda params: params[1] != "latest")) as proxy:
        reader = stranger("reader", proxy.url)
        with pytest.raises(NodeError):
            reader.known_game(strangers_bot)
        proxy.faults.clear()
        assert reader.known_game(strangers_bot) is TICTACTOE


def test_a_plug_in_through_the_factory_with_another_compilers_metadata(anvil, chain, monkeypatch):
    game = nim.Nim()
    nim.install(monkeypatch, game)
    bytecode = load_artifact(game.artifact).bytecode
    sent = Call(FACTORY, bytes(32) + bytecode[:-20] + bytes([bytecode[-20] ^ 1]) + bytecode[-19:], "nim")
    address = checksummed(chain.node.call(sent).hex())
    chain.sender("operator").send(sent)
    assert chain.game_at(address) is game
