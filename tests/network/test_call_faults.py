"""Reverts, and the errors that only look like them."""

import contextlib

import pytest
from eth_abi.abi import encode

from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.chain.contracts.artifacts import load_artifact
from plyproof.chain.contracts.reverts import SENTENCES, as_revert, known_errors
from plyproof.chain.rpc.transport import RpcError
from plyproof.deploy import deploy
from plyproof.errors import InconclusiveError, Reverted
from plyproof.games import get_game
from tests.network.world import CHEATED, HONEST, unfinished
from tests.support.matches import claim, new_bot, staged
from tests.support.nodes import run_anvil, run_hardhat
from tests.support.proxy import answer, error
from tests.support.terminal import cli

ERRORS = {member.name: member for member in known_errors().values()}
FALSE_CLAIM = "0x" + ERRORS["FalseClaim"].encode(1, -5).hex()
NOT_REVERTS = {
    "text": "upstream unavailable",
    "an object": {"rate": {"backoff_seconds": 3}, "see": "the dashboard"},
    "a nested object": {"data": {"data": None}},
    "a list": [FALSE_CLAIM],
    "a number": 7,
    "empty hex": "0x",
    "a request id in hex": "0x" + "ab" * 16,
    "a known selector, cut short": FALSE_CLAIM[:30],
    "a panic": "0x4e487b71" + "11".rjust(64, "0"),
}
CAPS = {
    "geth's time": error(-32000, "execution aborted (timeout = 5s)"),
    "geth's gas": error(-32000, "gas required exceeds allowance (50000000)"),
    "out of gas": error(-32003, "out of gas"),
}


def on_the_verifier(world, reply):
    return answer(reply, "eth_call", when=lambda params: params[0].get("to") not in (None, world.arena))


def claims(result):
    return [move for match in result.matches for move in match.moves if move.by == "bot"]


@pytest.mark.parametrize("data", NOT_REVERTS.values(), ids=NOT_REVERTS)
def test_an_error_with_data_is_no_revert(world, through, data):
    reply = error(-32000, "internal error", data)
    result = audit(through(on_the_verifier(world, reply)), [HONEST])
    assert result.exit_status == 0
    assert {(move.verdict, move.assessment.checked_by) for move in claims(result)} == {
        ("optimal", ("search",))
    }
    with pytest.raises(InconclusiveError, match="internal error"):
        unfinished(through(answer(reply, "eth_estimateGas"))).move("9")


def test_a_forged_revert_or_answer_accuses_no_bot(world, through):
    result = audit(through(on_the_verifier(world, error(3, "execution reverted", FALSE_CLAIM))), [HONEST])
    assert {move.verdict for move in claims(result)} == {"optimal"}
    lie = {"result": "0x" + encode(["bool", "int16", "int16"], [False, -9, 9]).hex()}
    result = audit(through(on_the_verifier(world, lie)), [HONEST])
    assert ({move.verdict for move in claims(result)}, result.exit_status) == ({"unverified"}, 3)


@pytest.mark.parametrize(
    "node", [contextlib.nullcontext, run_anvil, run_hardhat], ids=["embedded", "anvil", "hardhat"]
)
def test_custom_errors_from_each_node(node):
    with node() as url:
        chain = connect(rpc=url)
        deploy(chain, ["tictactoe"])
        session = staged(chain, new_bot(chain, fee=10**15), "5")
        arena, player = chain.arena, chain.sender("player")
        with pytest.raises(Reverted, match="the claim is false: the move is not optimal with the score 0"):
            claim(session, "2", 0)
        with pytest.raises(Reverted, match="it is not this account's turn"):
            player.send(arena.play(session.match, 0))
        with pytest.raises(Reverted, match=f"only the bot's operator, {session.bot.operator}, may"):
            chain.node.call(arena.retire(session.bot), sender=player.address)
        contract = chain.find_game(session.game)
        illegal, legal = (contract.question(session.position, move, 2, 0) for move in (4, 0))
        refusal, found = contract.verify_all([illegal, legal])
        assert (refusal.reason, found.optimal) == ("the move is illegal", True)
        assert chain.node.has_own_numbers


@pytest.mark.parametrize(
    "data",
    [FALSE_CLAIM, f"Reverted {FALSE_CLAIM}", {"data": FALSE_CLAIM}, {"originalError": {"data": FALSE_CLAIM}}],
)
def test_the_wrappings_of_revert_data(data):
    assert as_revert(RpcError("eth_call", 3, "", data)).values == (1, -5)


def test_every_custom_error_has_a_sentence():
    games = [load_artifact(get_game(name).artifact) for name in ("tictactoe", "fingers", "chess")]
    in_games = {entry["name"] for game in games for entry in game.abi if entry["type"] == "error"}
    assert set(SENTENCES) == set(ERRORS) >= in_games
    for member in ERRORS.values():
        data = "0x" + member.selector.hex() + "00" * 32 * len(member.inputs)
        assert str(as_revert(RpcError("eth_call", 3, "", data))).startswith("The contract refused: ")


@pytest.mark.parametrize("reply", CAPS.values(), ids=CAPS)
def test_a_capped_call_leaves_the_verdict_to_the_search(world, through, reply):
    found = claims(audit(through(on_the_verifier(world, reply)), [HONEST, CHEATED]))
    assert [move.verdict for move in found] == ["optimal"] * 4 + ["suboptimal"]
    for move in found:
        assert move.assessment.checked_by == ("search",)
        assert "Unverified by the contract" in move.assessment.note


@pytest.mark.parametrize("reply", CAPS.values(), ids=CAPS)
def test_verify_gives_no_verdict(world, proxy, reply):
    proxy.faults.append(on_the_verifier(world, reply))
    shown = cli("verify", "tictactoe", "....x....", "2", "--rpc", proxy.url, "--arena", world.arena, status=3)
    assert "Unverified by the contract" in shown.error
    assert shown.out == ""


def test_a_real_gas_cap():
    with run_anvil("--gas-limit", "8000000") as url:
        chain = connect(rpc=url)
        deploy(chain, ["tictactoe"])
        session = staged(chain, new_bot(chain, mode="bonded"), "1", bot_first=True)
        chain.node.transport.request("evm_setBlockGasLimit", [hex(70_000)])
        chain.node.transport.request("evm_mine", [])
        (move,) = claims(audit(chain, [session.match.id]))
    assert (move.verdict, move.assessment.checked_by) == ("optimal", ("search",))
    assert "more gas or time than the node allows" in move.assessment.note


def test_a_capped_view_is_read_in_smaller_pages(world, through):
    selector = "0x" + through().arena.functions["matches"].selector.hex()

    def is_wide(params):
        return params[0]["data"].startswith(selector) and int(params[0]["data"][74:138], 16) > 1

    chain = through(answer(CAPS["geth's time"], "eth_call", when=is_wide))
    assert [match.id for match in chain.arena.matches()] == [1, 2, 3]
