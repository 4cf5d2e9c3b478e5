"""Any request may fail once. The run must end as a clean one does, with nothing paid twice."""

import itertools
from random import Random

import pytest

from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.deploy import deploy
from plyproof.dispute import challenge
from plyproof.errors import InconclusiveError
from tests.network.world import findings, payment, received
from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc, run_anvil
from tests.support.proxy import DROP, answer, error, run_proxy

INTERNAL = error(-32603, "internal error")
FAILURES = {
    "an internal error": (INTERNAL, False),
    "an error after the node has acted": (error(-32000, "upstream request timeout"), True),
    "a lost answer": (DROP, True),
}


def whole_run(url):
    """Deploy, play a match with a false claim, refute it and audit. Each step connects as a command does."""
    deployment = deploy(connect(rpc=url), ["tictactoe"])
    bot = new_bot(connect(rpc=url), mode="bonded", depth=4, fee=10**15, bond=10**18, stake=10**17)
    staged(connect(rpc=url), bot, "5", "1", "9", ("2", 7), "3")
    dispute = challenge(connect(rpc=url), 1, 4, defend=True)
    chain = connect(rpc=url)
    result = audit(chain)
    accounts = [chain.signer(role).address for role in ("operator", "player")]
    return {
        "deployment": deployment,
        "dispute": dispute.verdict.label,
        "audit": ([move[:3] for move in findings(result)[1]], result.exit_status, result.notes),
        "counts": chain.arena.counts()[1:],
        "transactions": [chain.node.nonce(account) for account in accounts],
        "credits": [chain.arena.credit(account) for account in accounts],
        "held": chain.node.balance(chain.arena.address),
    }


class Rehearsal:
    """Runs on one node, each from the same start and in a home of its own."""

    def __init__(self, url, proxy, monkeypatch, folder):
        self._url, self._proxy, self._monkeypatch = url, proxy, monkeypatch
        self._homes = (folder / str(number) for number in itertools.count())
        self.clean = self.run()
        self.methods = [method for method, _ in proxy.calls]
        assert (self.clean["dispute"], self.clean["audit"][1], self.clean["counts"]) == (
            "refuted",
            1,
            (1, 1, 1),
        )

    def run(self, *faults):
        home, start = next(self._homes), rpc(self._url, "evm_snapshot")
        self._monkeypatch.setenv("PLYPROOF_HOME", str(home))
        self._proxy.faults[:] = [*faults, self._mine_before_answering]
        self._proxy.reset()
        outcome = whole_run(self._proxy.url)
        assert rpc(self._url, "evm_revert", start)
        return outcome | {"folders": [path.name for path in (home / "chains").iterdir()]}

    def check(self, index, failure):
        """Fail the request at this place in the clean run."""
        (reply, acted), method, failed = FAILURES[failure], self.methods[index], []
        place, seen = self.methods[:index].count(method), itertools.count()

        def is_the_one(_):
            failed.append(next(seen) == place)
            return failed[-1]

        outcome = self.run(answer(reply, method, when=is_the_one, after_forwarding=acted))
        assert any(failed), (index, method)
        assert outcome == self.clean, (index, method, failure)

    @staticmethod
    def _mine_before_answering(method, params, forward):
        """So that no run polls more often than another."""
        reply = forward(method, params)
        if method == "eth_sendRawTransaction" and "result" in reply:
            forward("evm_mine", [])
        return reply


@pytest.fixture
def rehearsal(monkeypatch, tmp_path):
    with run_anvil("--no-mining") as url, run_proxy(url) as proxy:
        yield Rehearsal(url, proxy, monkeypatch, tmp_path)


def test_a_sample_with_a_request_of_each_method(rehearsal):
    rng, methods = Random(1), rehearsal.methods
    for method, failure in zip(dict.fromkeys(methods), itertools.cycle(FAILURES)):
        rehearsal.check(rng.choice([index for index, name in enumerate(methods) if name == method]), failure)


@pytest.mark.sweep
@pytest.mark.parametrize("failure", FAILURES)
def test_each_request_in_turn(rehearsal, failure):
    # Whether the node acted matters only to a send.
    acted = FAILURES[failure][1]
    chosen = [i for i, method in enumerate(rehearsal.methods) if not acted or "send" in method]
    for index in chosen:
        rehearsal.check(index, failure)
    print(f"{failure}: {len(chosen)} of {len(rehearsal.methods)} requests")


@pytest.mark.parametrize("reply", [INTERNAL, {"result": None}], ids=["an error", "null"])
def test_a_failure_on_the_first_block_gives_no_other_folder(through, reply):
    usual = through().folder
    assert through(answer(reply, "eth_getBlockByNumber", times=1)).folder == usual


def test_a_lasting_refusal_of_the_first_block_is_inconclusive(through):
    with pytest.raises(InconclusiveError, match="internal error"):
        audit(through(answer(INTERNAL, "eth_getBlockByNumber", when=lambda params: params[0] == "0x0")))


def test_a_refused_receipt_is_not_taken_for_a_lost_transaction(world, through):
    call = payment(once="the payment")
    with pytest.raises(InconclusiveError, match=r"internal error.*may still be mined"):
        through(answer(INTERNAL, "eth_getTransactionReceipt")).sender("player").send(call)
    assert through().sender("player").send(call).succeeded
    assert received(world.url) == 1


def test_a_refusal_that_lasts_is_waited_out_once_in_a_batch(through, clock):
    answers = through(answer(INTERNAL, "eth_getBalance")).node.transport.batch(
        [("eth_getBalance", [f"{number:#042x}", "latest"]) for number in range(20)]
    )
    assert {refusal.message for refusal in answers} == {"internal error"}
    assert clock.elapsed < 30
