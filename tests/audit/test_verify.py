import pytest
from eth_abi import decode, encode
from eth_utils import function_signature_to_4byte_selector

from tests.support.nodes import rpc, run_anvil
from tests.support.terminal import cli

MIDGAME = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"


def test_the_contract_answers_on_a_new_embedded_chain():
    answer = cli("verify", "tictactoe", "X........", "b2", "--json").json
    assert {key: answer[key] for key in ("optimal", "depth", "score", "value")} == {
        "optimal": True,
        "depth": 9,
        "score": 0,
        "value": 0,
    }
    assert answer["gas"] > 21_000
    assert "2 is not optimal at depth 9" in cli("verify", "tictactoe", "x........", 2, status=1).out


@pytest.mark.parametrize(
    ("question", "status"),
    [
        (("tictactoe", "x........", 2), 1),
        (("fingers", "ip/tip", "thumb"), 1),
        (("chess", MIDGAME, "Qxf6"), 0),
    ],
)
def test_the_printed_arguments_give_the_same_answer_in_a_raw_call(anvil, question, status):
    lines = cli("verify", *question, "--rpc", anvil, status=status).out.splitlines()
    printed = dict(line.split(maxsplit=1) for line in lines if line)
    arguments = [int(word) for word in printed["Arguments"].split()]
    data = function_signature_to_4byte_selector(printed["Function"]) + encode(["uint256"] * 4, arguments)
    assert printed["Calldata"] == "0x" + data.hex()

    output = rpc(anvil, "eth_call", {"to": printed["Contract"], "data": printed["Calldata"]}, "latest")
    answer = cli("verify", *question, "--rpc", anvil, "--json", status=status).json
    raw = decode(["bool", "int256", "int256"], bytes.fromhex(output[2:]))
    assert raw == (answer["optimal"], answer["score"], answer["value"])


def test_a_search_too_deep_for_the_node_is_trouble_and_no_verdict():
    with run_anvil("--gas-limit", "10000000") as url:
        refused = cli("verify", "chess", MIDGAME, "Qxf6", "--depth", 5, "--rpc", url, status=3)
    assert "Unverified by the contract at depth 5" in refused.error
    assert not refused.out


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        (("tictactoe", "xx.......", 3), "2 x and 0 o"),
        (("tictactoe", "xxxooo...", 7), "both sides have won"),
        (("tictactoe", "xxxoo....", 7), "The game is over"),
        (("tictactoe", "x........", 1), "already taken"),
        (("tictactoe", "x........", 2, "--depth", 10), "from 1 to 9"),
        (("chess", "8/8/8/8/8/8/8/8 w - -", "e4"), "king"),
    ],
)
def test_bad_questions_get_one_line(question, cause):
    assert cause in cli("verify", *question, status=2).error
