"""Nodes that cap, lag, reorganise and prune, as an auditor meets them."""

import itertools

import pytest

from plyproof.audit import audit, audit_export, write_export
from plyproof.chain import connect
from plyproof.chain.arena import logs
from plyproof.deploy import deploy
from plyproof.errors import InconclusiveError
from tests.network.world import CHEATED, HONEST, UNFINISHED, assert_incomplete, findings, unfinished
from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc
from tests.support.proxy import (
    DROP,
    Http,
    answer,
    before,
    error,
    log_range_cap,
    log_result_cap,
    log_span,
    rewrite,
    run_proxy,
    shifted_heights,
)
from tests.support.terminal import cli

RANGE_REFUSALS = {
    "400 -32600": error(-32600, "Under the Free tier plan, use up to a 10 block range.", status=400),
    "413 -32614": error(-32614, "eth_getLogs is limited to a 10 range", status=413),
    "200 -32602": error(-32602, "invalid params"),
    "no words": error(-32000, ""),
    "another language": error(-32000, "区块范围太大"),
    "a bare string": {"error": "too wide"},
    "413 page": Http(413, "<h1>Request Entity Too Large</h1>"),
    "words of a rate limit": error(-32602, "Range too wide, try again later"),
    "500": error(-32603, "query timeout exceeded", status=500),
    "504 page": Http(504, "<h1>Gateway Timeout</h1>"),
    "dropped": DROP,
}
PRUNED = error(4444, "pruned history unavailable")


def spans(proxy):
    return [log_span(params) for method, params in proxy.calls if method == "eth_getLogs"]


def height(url):
    return int(rpc(url, "eth_blockNumber"), 16)


@pytest.mark.parametrize("refusal", RANGE_REFUSALS.values(), ids=RANGE_REFUSALS)
def test_a_range_cap_in_any_words(world, through, refusal):
    assert findings(audit(through(log_range_cap(10, refusal)))) == world.truth


def test_a_range_cap_of_one_block(world, through):
    assert findings(audit(through(log_range_cap(1)))) == world.truth


def test_the_range_grows_again(world, through, proxy):
    assert findings(audit(through(answer(error(-32602, "no"), "eth_getLogs", times=7)))) == world.truth
    granted = spans(proxy)[7:]
    assert list(dict.fromkeys(granted))[:3] == [2, 4, 8]


def test_a_node_without_logs_gives_no_verdict(through, proxy):
    result = audit(through(answer(error(-32601, "eth_getLogs is disabled"), "eth_getLogs")))
    assert_incomplete(result, "incomplete", "eth_getLogs is disabled")
    assert proxy.count("eth_getLogs") <= 30


@pytest.mark.parametrize("most", [1, 3])
def test_a_result_cap_that_suggests_the_failed_range(world, through, most):
    assert findings(audit(through(log_result_cap(most)))) == world.truth


def test_one_block_holds_too_many_results(world, through):
    chain = connect(rpc=world.url, arena=world.arena)
    sender, bot = chain.sender("player"), chain.arena.bot(1)
    rpc(world.url, "evm_setAutomine", False)
    for cell in range(6):
        sender.submit(chain.arena.open_and_play(bot, cell))
    rpc(world.url, "evm_mine")
    result = audit(through(log_result_cap(2)), range(4, 10))
    assert [[move.move for move in match.moves] for match in result.matches] == [[cell] for cell in "123456"]
    assert len({match.moves[0].step.block for match in result.matches}) == 1


def test_results_are_cut_short_without_a_word(world, through):
    assert findings(audit(through(rewrite("eth_getLogs", lambda found: found[:2])))) == world.truth


@pytest.mark.parametrize(
    "reply",
    [{"result": []}, {"result": None}, error(-32602, "block range extends beyond current head block")],
    ids=["short", "null", "beyond the head"],
)
def test_logs_from_a_node_that_catches_up(world, through, clock, reply):
    lagging = answer(reply, "eth_getLogs", when=lambda _: clock.elapsed < 1.5)
    assert findings(audit(through(lagging))) == world.truth


def test_logs_that_stay_short_are_incomplete_and_start_no_scan(world, through, proxy):
    false_claim = world.truth[CHEATED][-1][-1]
    short = rewrite(
        "eth_getLogs", lambda found: [log for log in found if log["transactionHash"] != false_claim]
    )
    assert_incomplete(audit(through(log_range_cap(10), short), [CHEATED]), "match 2 is incomplete", "move 2")
    assert proxy.count("eth_getLogs") <= 15


def test_a_gap_in_one_match_leaves_the_others_judged(world, through):
    middle = world.truth[HONEST][4][-1]
    short = rewrite("eth_getLogs", lambda found: [log for log in found if log["transactionHash"] != middle])
    result = audit(through(short))
    assert findings(result) == world.truth | {HONEST: []}
    assert result.exit_status == 1


@pytest.mark.parametrize("word", [1, 2], ids=["move", "score"])
def test_logs_of_another_fork_accuse_nobody(through, word):
    def altered(log):
        end = 2 + 64 * (word + 1)
        return log | {"data": log["data"][: end - 1] + "7" + log["data"][end:]}

    chain = through(rewrite("eth_getLogs", lambda found: [altered(log) for log in found]))
    assert_incomplete(audit(chain, [UNFINISHED]), "match 3")


@pytest.mark.parametrize("reply", [error(-32000, "header not found"), error(-32602, "beyond the head")])
def test_the_pinned_block_is_not_there_yet(world, through, clock, reply):
    calls = answer(reply, "eth_call", when=lambda params: params[1] != "latest" and clock.elapsed < 5)
    pinned = hex(height(world.url))
    blocks = answer(reply, "eth_getBlockByNumber", when=lambda params: params[0] == pinned)
    assert findings(audit(through(calls, blocks))) == world.truth


def test_a_reorg_between_audits_replaces_cached_moves(world, through):
    fork = rpc(world.url, "evm_snapshot")
    session = unfinished(through())
    undone = session.move_call("2")
    session.move("2")
    session.chain.sender("player").forget(undone)
    assert findings(audit(through(), [UNFINISHED]))[UNFINISHED][-1][0] == "2"
    rpc(world.url, "evm_revert", fork)
    tx = unfinished(through()).move("9").tx
    assert findings(audit(through(), [UNFINISHED]))[UNFINISHED][-1] == ("9", None, ("search",), tx)


@pytest.mark.parametrize("blocks", [0, 3], ids=["shorter", "longer"])
def test_a_false_claim_that_a_reorg_undoes_during_the_audit(world, through, blocks):
    fork, chain = rpc(world.url, "evm_snapshot"), through()
    staged(chain, chain.arena.bot(2), "5", "4")

    def reorganise():
        rpc(world.url, "evm_revert", fork)
        rpc(world.url, "anvil_mine", hex(blocks))

    result = audit(through(before("eth_getLogs", reorganise)))
    assert findings(result) == world.truth | ({} if blocks else {4: []})


def test_removed_logs_are_ignored(world, through):
    def with_orphans(found):
        return found + [log | {"removed": True, "transactionHash": "0x" + "ee" * 32} for log in found]

    assert findings(audit(through(rewrite("eth_getLogs", with_orphans)))) == world.truth


def test_a_chain_that_never_settles(through):
    hashes = itertools.count(1)
    chain = through()
    assert chain.folder
    through(rewrite("eth_getBlockByNumber", lambda block: block | {"hash": f"{next(hashes):#066x}"}))
    with pytest.raises(InconclusiveError, match="reorganised during each of 3 audits"):
        audit(chain)


@pytest.mark.parametrize(
    "reply",
    [error(-32000, "finalized block not found"), error(-32602, "invalid tag", status=400), {"result": None}],
)
def test_no_finalized_tag(world, through, reply):
    assert audit(through()).notes == []
    result = audit(through(answer(reply, "eth_getBlockByNumber", when=lambda p: p[0] == "finalized")))
    assert findings(result) == world.truth
    assert "after 64 confirmations" in result.notes[0]


def test_no_archive_node_and_no_block_before_the_deployment(world, through):
    head, start = hex(height(world.url)), through().arena.deployment_block
    no_state = error(-32000, "historical state is not available")
    faults = [
        answer(no_state, method, when=lambda params: params[1] not in ("latest", head))
        for method in ("eth_call", "eth_getCode", "eth_getBalance")
    ]
    faults.append(answer(Http(401), "eth_getLogs", when=lambda p: int(p[0]["fromBlock"], 16) < start))
    assert findings(audit(through(*faults))) == world.truth


@pytest.mark.parametrize("reply", [PRUNED, {"result": None}], ids=["4444", "silently"])
def test_an_export_outlives_pruned_history(world, through, proxy, tmp_path, caplog, reply):
    write_export(audit(through(), cached=False), tmp_path / "audit.json")
    pruned = [
        answer(reply, "eth_getLogs"),
        answer(reply, "eth_getTransactionReceipt"),
        answer(reply, "eth_getBlockByNumber", when=lambda p: p[0][:2] == "0x" and int(p[0], 16) < 200),
    ]
    assert_incomplete(audit(through(*pruned)), "incomplete", "or an export")
    assert "cannot show the transaction that deployed it" not in caplog.text
    proxy.reset()
    result = audit_export(tmp_path / "audit.json", through(*pruned))
    assert (findings(result), result.on_ledger) == (world.truth, True)
    assert proxy.count("eth_getLogs") == 0


def test_on_the_command_line_pruning_is_status_3(world, proxy):
    proxy.faults.append(answer(PRUNED, "eth_getLogs"))
    shown = cli("audit", "--rpc", proxy.url, "--arena", world.arena, status=3)
    assert "pruned history unavailable" in shown.out


@pytest.mark.parametrize("cap", [10, 10**9])
def test_arbitrum_like_block_numbers_are_scanned(world, through, clock, cap):
    result = audit(through(log_range_cap(cap), shifted_heights(200_000_000)))
    assert findings(result) == world.truth
    assert all(move.step.block > 200_000_000 for match in result.matches for move in match.moves)
    assert clock.pauses == []


def test_arbitrum_like_block_numbers_above_the_head(anvil):
    """The chain is younger than the one whose numbers its contracts see."""
    rpc(anvil, "anvil_mine", hex(300))
    beyond = answer(error(-32602, "beyond"), "eth_getLogs", when=lambda p: int(p[0]["toBlock"], 16) > 200)
    with run_proxy(anvil, beyond, shifted_heights(-250)) as proxy:
        chain = connect(rpc=proxy.url)
        deploy(chain, ["tictactoe"])
        session = staged(chain, new_bot(chain), "5", "1")
        assert session.reply(2).move == "1"
        assert [move.verdict for move in audit(chain).matches[0].moves] == [None, "optimal"]


def test_arbitrum_like_scan_has_a_limit_and_says_how_far_it_got(through, proxy, monkeypatch):
    monkeypatch.setattr(logs, "SCAN_REQUESTS", 20)
    result = audit(through(log_range_cap(10), shifted_heights(200_000_000)), [HONEST])
    assert_incomplete(result, "was not found back to block 200000", "the search ended")
    assert proxy.count("eth_getLogs") <= 30
