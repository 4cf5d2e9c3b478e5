"""A match that is older than the first node's logs."""

import pytest

from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.dispute import challenge
from tests.network.world import CHEATED, HONEST, assert_incomplete, findings
from tests.support.nodes import rpc
from tests.support.proxy import DROP, answer, error, log_range_cap, rewrite, run_proxy

KEPT_FROM = 150
"""A block in the middle of the honest match."""
WAYS = {
    "with an error": answer(
        error(4444, "pruned history unavailable"),
        "eth_getLogs",
        when=lambda params: int(params[0]["fromBlock"], 16) < KEPT_FROM,
    ),
    "silently": rewrite(
        "eth_getLogs", lambda logs: [log for log in logs if int(log["blockNumber"], 16) >= KEPT_FROM]
    ),
}
NO_LOGS = answer({"result": []}, "eth_getLogs")
each_way = pytest.mark.parametrize("pruning", WAYS.values(), ids=WAYS)


@each_way
def test_the_moves_come_from_whichever_node_has_them(world, proxy, pruning):
    proxy.faults.append(pruning)
    with run_proxy(world.url, answer(DROP)) as down, run_proxy(world.url, log_range_cap(10)) as archive:
        assert findings(audit(connect(rpc=f"{proxy.url},{down.url},{archive.url}"))) == world.truth


def test_a_claim_is_challenged_with_another_nodes_logs(world, proxy):
    proxy.faults.append(NO_LOGS)
    chain = connect(rpc=f"{proxy.url},{world.url}")
    assert challenge(chain, CHEATED, 2, defend=True).verdict.label == "refuted"
    assert proxy.count("eth_sendRawTransaction") > 0


def test_another_nodes_false_moves_are_not_believed(world, proxy):
    def forged(log):
        return log | {"data": log["data"][:129] + "7" + log["data"][130:]}

    proxy.faults.append(NO_LOGS)
    with run_proxy(world.url, rewrite("eth_getLogs", lambda logs: list(map(forged, logs)))) as liar:
        assert_incomplete(audit(connect(rpc=f"{proxy.url},{liar.url}"), [HONEST]), "match 1")


@each_way
def test_pruning_is_called_so_with_the_remedy(through, pruning):
    result = audit(through(pruning), [HONEST])
    assert_incomplete(result, "whose logs the node", "pruned", "--rpc URL,URL", "audit --file")


def test_the_cache_outlives_the_logs_and_the_blocks(world, through):
    assert findings(audit(through())) == world.truth
    rpc(world.url, "anvil_mine", "0x50")
    head = int(rpc(world.url, "eth_blockNumber"), 16)

    def is_old(params):
        return params[0].startswith("0x") and 0 < int(params[0], 16) < head - 70

    expired = answer(error(4444, "pruned history unavailable"), "eth_getBlockByNumber", when=is_old)
    assert findings(audit(through(NO_LOGS, expired))) == world.truth
