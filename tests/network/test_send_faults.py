"""Sending through nodes that lose, repeat, delay and undo transactions. Nothing may be paid for twice."""

from dataclasses import replace
from itertools import pairwise

import pytest

from plyproof._util.units import GWEI, parse_amount
from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.chain.rpc.node import TRANSACTION_CAP, Block
from plyproof.chain.tx.fees import gas_limit
from plyproof.chain.tx.journal import Journal
from plyproof.errors import InconclusiveError, Reverted, Unfunded
from plyproof.play import Session
from tests.network.world import NOBODY, findings, payment, received, unfinished
from tests.support.nodes import rpc, run_anvil
from tests.support.proxy import DROP, Http, answer, before, error, rewrite, signed

SEND, RECEIPT = "eth_sendRawTransaction", "eth_getTransactionReceipt"
NULL = {"result": None}
BAD_GATEWAY = Http(502, "<h1>Bad Gateway</h1>")


def stop_mining(world):
    rpc(world.url, "evm_setAutomine", False)


def miner(world):
    return lambda: rpc(world.url, "evm_mine")


def other_program(world, **fields):
    """Another program's transaction from the player's account."""
    mine(world, {"from": world.player, "to": world.player} | fields)


def mine(world, fields):
    tx = rpc(world.url, "eth_sendTransaction", fields)
    while rpc(world.url, "eth_getTransactionReceipt", tx) is None:
        rpc(world.url, "evm_mine")


def stale_nonce(through, world, by=1, **limit):
    count = through().node.nonce(world.player)
    return answer({"result": hex(count - by)}, "eth_getTransactionCount", **limit)


@pytest.mark.parametrize("reply", [NULL, error(-32000, "transaction indexing is in progress")])
def test_the_receipt_is_late(world, through, proxy, clock, reply):
    chain = through(answer(reply, RECEIPT, when=lambda _: clock.elapsed < 20))
    assert chain.sender("player").send(payment()).succeeded
    assert (received(world.url), len(signed(proxy))) == (1, 1)


def test_the_receipt_never_comes(world, through):
    with pytest.raises(
        InconclusiveError, match=r"\(0x[0-9a-f]{64}\) has been used, but the node has no receipt"
    ):
        through(answer(NULL, RECEIPT)).sender("player").send(payment())
    assert received(world.url) == 1


def test_a_stale_nonce_does_not_pass_off_an_old_match_as_new(world, through):
    chain = through()
    first = Session(chain, chain.arena.bot(1)).open()
    chain = through(stale_nonce(through, world, times=2))
    assert Session(chain, chain.arena.bot(1)).open().id == first.id + 1


def test_the_state_is_late_after_a_move(world, through, clock):
    block = rpc(world.url, "eth_blockNumber")

    def lagging(method, params, forward):
        return forward(method, [params[0], block] if method == "eth_call" and clock.elapsed < 5 else params)

    session = unfinished(through(lagging))
    session.move("9")
    assert session.match.ply == 3
    assert clock.elapsed >= 5


def test_a_move_that_a_reorg_undoes_is_sent_again(world, through, proxy, clock):
    fork, session = rpc(world.url, "evm_snapshot"), unfinished(through(confirmations=3))
    clock.after(2, lambda: rpc(world.url, "evm_revert", fork))
    clock.after(10, lambda: rpc(world.url, "anvil_mine", "0x2"))
    receipt = session.move("9")
    assert session.match.ply == 3
    assert session.chain.node.head().number >= receipt.block + 2
    assert (proxy.count(SEND), len(signed(proxy))) == (2, 1)


def test_with_the_nodes_own_reorg():
    with run_anvil() as url:
        rpc(url, "anvil_mine", "0x5")
        sender = connect(rpc=url).sender("player")
        hashes = [sender.send(payment(wei)).tx for wei in (1, 10)]
        rpc(url, "anvil_reorg", 3, [])
        assert received(url) == 0
        restarted = connect(rpc=url).sender("player")
        assert [restarted.wait(entry).tx for entry in restarted.pending()] == hashes
        assert received(url) == 11


def test_a_move_that_no_longer_fits_is_given_up_and_its_nonce_freed(world, through):
    fork, session = rpc(world.url, "evm_snapshot"), unfinished(through())
    chain, match = session.chain, session.match
    sender = chain.sender("player")
    session.move("9")
    later = sender.submit(payment())
    rpc(world.url, "evm_revert", fork)
    chain.sender("operator").send(chain.arena.resign(match))
    assert sender.wait(later).succeeded
    assert (received(world.url), sender.pending()) == (1, [])
    assert chain.arena.match(match.id).ply == 2


@pytest.mark.parametrize("loss", [BAD_GATEWAY, DROP], ids=["502", "dropped"])
@pytest.mark.parametrize("mined", [True, False], ids=["mined", "in the pool"])
def test_the_answer_to_a_send_is_lost(world, through, proxy, clock, loss, mined):
    rpc(world.url, "evm_setAutomine", mined)
    clock.after(10, miner(world))
    assert through(answer(loss, SEND, times=1, after_forwarding=True)).sender("player").send(payment())
    assert (received(world.url), proxy.count(SEND), len(signed(proxy))) == (1, 2, 1)


@pytest.mark.parametrize(
    "words", ["already known", "Known transaction: 0x12", "AlreadyKnown", "nonce too low"]
)
def test_and_the_node_that_is_asked_next_lags(world, through, proxy, clock, words):
    chain = through(
        answer(BAD_GATEWAY, SEND, times=1, after_forwarding=True),
        answer(error(-32000, words), SEND, times=1),
        answer(NULL, RECEIPT, when=lambda _: clock.elapsed < 15),
        answer(NULL, "eth_getTransactionByHash"),
    )
    assert chain.sender("player").send(payment()).succeeded
    assert (received(world.url), len(signed(proxy))) == (1, 1)


def test_the_hash_is_on_the_disk_before_the_send(world, through):
    chain, saved = through(), []
    path = chain.folder / f"{world.player}.sqlite"
    through(before(SEND, lambda: saved.extend(Journal(path).since(0))))
    assert [chain.sender("player").send(payment()).tx] == saved[0].hashes


@pytest.mark.parametrize("arrived", [True, False])
def test_an_outage_during_the_send_and_a_second_run(world, through, proxy, arrived):
    with pytest.raises(InconclusiveError, match=r"HTTP 502.*\(0x[0-9a-f]{64}\) may still be mined"):
        through(answer(BAD_GATEWAY, SEND, after_forwarding=arrived)).sender("player").send(
            replace(payment(), once="the deed")
        )
    assert through().sender("player").send(replace(payment(), once="the deed")).succeeded
    assert (received(world.url), len(signed(proxy))) == (1, 1)


@pytest.mark.parametrize("words", ["unknown error", "insufficient funds for gas * price + value"])
def test_a_refused_transaction_is_not_left_to_be_sent_later(world, through, words):
    with pytest.raises(InconclusiveError, match=f"The node refused the payment: {words[:13]}"):
        through(answer(error(-32000, words), SEND)).sender("player").send(payment())
    assert through().sender("player").pending() == []


def test_another_program_takes_the_nonce(world, through, proxy):
    assert through(before(SEND, lambda: other_program(world))).sender("player").send(payment()).succeeded
    first, second = signed(proxy)
    assert (second["nonce"], received(world.url)) == (first["nonce"] + 1, 1)


def test_the_nonce_is_from_a_node_that_stays_behind(world, through):
    assert through(stale_nonce(through, world, by=2)).sender("player").send(payment()).succeeded
    assert received(world.url) == 1


def test_the_nonce_is_low_because_of_our_own_transaction(world, through, proxy):
    chain = through(answer(error(-32000, "nonce too low"), SEND, after_forwarding=True))
    assert chain.sender("player").send(payment()).succeeded
    assert (received(world.url), proxy.count(SEND)) == (1, 1)


def test_another_program_takes_every_nonce(world, through):
    with pytest.raises(InconclusiveError, match="Another program keeps using the nonces"):
        through(before(SEND, lambda: other_program(world), times=99)).sender("player").send(payment())
    assert received(world.url) == 0


def test_a_wallet_replaces_the_transaction(world, through):
    stop_mining(world)
    sender = through().sender("player")
    entry = sender.submit(payment())
    other_program(
        world, nonce=hex(entry.nonce), maxFeePerGas=hex(99 * GWEI), maxPriorityFeePerGas=hex(9 * GWEI)
    )
    with pytest.raises(InconclusiveError, match="has been used, but the node has no receipt"):
        sender.wait(entry)
    assert received(world.url) == 0


def test_a_dropped_transaction_is_sent_again(world, through, proxy, clock):
    stop_mining(world)
    clock.after(2, lambda: rpc(world.url, "anvil_dropAllTransactions"))
    clock.after(20, miner(world))
    assert through().sender("player").send(payment()).succeeded
    assert (received(world.url), proxy.count(SEND), len(signed(proxy))) == (1, 2, 1)


def test_a_stuck_transaction_is_repriced_up_to_the_cap(world, through, proxy):
    stop_mining(world)
    cap = 3 * GWEI // 2
    with pytest.raises(InconclusiveError, match=r"still pending.*--max-fee") as failure:
        through(max_fee=cap, timeout=400, poll=25).sender("player").send(payment())
    offers = [(tx["maxFeePerGas"], tx["maxPriorityFeePerGas"]) for tx in signed(proxy)]
    assert len(offers) == 4
    for old, new in pairwise(offers):
        assert cap >= new[0] >= 1.1 * old[0]
        assert new[1] >= 1.1 * old[1]
    rpc(world.url, "evm_mine")
    (mined,) = rpc(world.url, "eth_getBlockByNumber", "latest", False)["transactions"]
    assert mined in str(failure.value)
    assert received(world.url) == 1


def test_the_base_fee_leaps_past_the_offer(world, through, proxy, clock):
    stop_mining(world)
    sender = through().sender("player")
    entry = sender.submit(payment())
    rpc(world.url, "anvil_setNextBlockBaseFeePerGas", hex(50 * GWEI))
    clock.after(1, miner(world))
    clock.after(60, miner(world))
    assert sender.wait(entry).gas_price > 40 * GWEI
    assert (received(world.url), len(signed(proxy))) == (1, 2)


def test_the_replacement_is_underpriced_and_the_first_is_mined(world, through, proxy, clock):
    stop_mining(world)
    entry = through().sender("player").submit(payment())
    clock.after(100, miner(world))
    sender = through(answer(error(-32000, "replacement transaction underpriced"), SEND)).sender("player")
    assert sender.wait(entry).tx == entry.hashes[0]
    assert len(signed(proxy)) == 3
    assert received(world.url) == 1


def test_gas_above_the_cap_sends_nothing(through, proxy):
    with pytest.raises(InconclusiveError, match=r"above the cap of 0\.5 gwei"):
        through(max_fee=GWEI // 2).sender("player").send(payment())
    assert proxy.count(SEND) == 0


def test_a_move_that_is_under_way_wins_over_a_different_one(world, through, clock):
    stop_mining(world)
    session = unfinished(through())
    entry = session.chain.sender("player").submit(session.move_call("2"))
    clock.after(1, miner(world))
    assert unfinished(through()).move("9").tx == entry.hashes[0]


def test_no_base_fee_and_long_extra_data(world, through, clock):
    def before_london(block):
        return {key: value for key, value in block.items() if key != "baseFeePerGas"} | {
            "extraData": "0x" + "ab" * 97
        }

    no_tip = answer(error(-32601, "no such method"), "eth_maxPriorityFeePerGas")
    chain = through(rewrite("eth_getBlockByNumber", before_london), no_tip)
    assert findings(audit(chain)) == world.truth
    stop_mining(world)
    clock.after(60, miner(world))
    price = int(rpc(world.url, "eth_gasPrice"), 16)
    tx = rpc(world.url, "eth_getTransactionByHash", unfinished(chain).move("9").tx)
    assert tx["type"] == "0x0"
    assert int(tx["gasPrice"], 16) >= 1.1 * price


def test_on_a_chain_from_before_london():
    with run_anvil(hardfork="berlin") as url:
        assert connect(rpc=url).sender("player").send(payment()).succeeded
        assert received(url) == 1


def test_a_base_fee_but_no_suggested_tip(world, through, proxy):
    chain = through(answer(error(-32601, "no such method"), "eth_maxPriorityFeePerGas"))
    assert chain.sender("player").send(payment()).succeeded
    assert signed(proxy)[0]["maxPriorityFeePerGas"] > 0


def scaled_estimate(factor):
    return rewrite("eth_estimateGas", lambda gas: hex(int(int(gas, 16) * factor)))


def test_the_margin_covers_a_slightly_stale_estimate(through, proxy):
    chain = through(scaled_estimate(0.85))
    assert Session(chain, chain.arena.bot(1)).move("5").succeeded
    assert proxy.count(SEND) == 1


def test_out_of_gas_is_noticed_and_sent_again_with_more(world, through, proxy):
    chain = through(scaled_estimate(0.45))
    session = Session(chain, chain.arena.bot(1))
    session.move("5")
    first, second = signed(proxy)
    assert second["gas"] > 1.9 * first["gas"]
    assert (session.match.id, chain.arena.counts().matches) == (4, 4)


def test_a_mined_revert_gives_the_contracts_reason(world, through):
    direct = connect(rpc=world.url, arena=world.arena)
    resign = direct.arena.resign(unfinished(direct).match).fields(direct.sender("operator").address)
    session = unfinished(through(before(SEND, lambda: mine(world, resign))))
    with pytest.raises(Reverted, match=r"the match is over \(the bot resigned\)"):
        session.move("9")


def test_failures_end_and_never_ask_for_more_than_the_cap(through, proxy):
    failed = rewrite(RECEIPT, lambda receipt: receipt | {"status": "0x0", "gasUsed": hex(15_000_000)})
    with pytest.raises(InconclusiveError, match="failed three times"):
        through(failed).sender("player").send(payment())
    assert [tx["gas"] for tx in signed(proxy)] == [46_000, TRANSACTION_CAP, TRANSACTION_CAP]


@pytest.mark.parametrize(
    ("estimate", "limit"),
    [
        (21_000, 46_000),
        (10**6, 1_250_000),
        (16_000_000, 2**24),
        (38_000_000, 47_500_000),
        (59 * 10**6, 6 * 10**7),
    ],
)
def test_the_margin_stops_at_a_cap_but_an_estimate_is_never_cut(estimate, limit):
    assert gas_limit(estimate, Block(1, "", 0, 60_000_000, 1), new_slot=22_100) == limit


def test_foreign_logs_in_a_receipt(through):
    def crowded(receipt):
        ours = receipt["logs"][0]
        transfer = ours | {"address": "0x" + "ff" * 19 + "fe", "topics": ["0x" + "dd" * 32]}
        impostor = ours | {"address": NOBODY, "topics": [ours["topics"][0], f"{1:#066x}"]}
        return receipt | {
            "logs": [transfer, ours | {"address": NOBODY, "topics": []}, impostor, *receipt["logs"]]
        }

    chain = through(rewrite(RECEIPT, crowded))
    assert Session(chain, chain.arena.bot(1)).open().id == 4


@pytest.mark.parametrize("balance", [0, 1000])
def test_an_empty_account_is_told_an_amount_that_is_enough(world, through, balance):
    rpc(world.url, "anvil_setBalance", world.player, hex(balance))
    with pytest.raises(Unfunded, match=f"The account {world.player} has") as refusal:
        unfinished(through()).move("9")
    amount = str(refusal.value).partition("needs about ")[2].partition(" for ")[0]
    rpc(world.url, "anvil_setBalance", world.player, hex(parse_amount(amount)))
    assert unfinished(through()).move("9").succeeded
