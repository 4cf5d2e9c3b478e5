import sqlite3
from contextlib import closing

import pytest

from plyproof.audit import audit
from plyproof.audit.cache import Cache
from plyproof.audit.document import match_json
from plyproof.chain.arena.binding import Arena
from tests.support.matches import claim, new_bot, staged
from tests.support.nodes import rpc


@pytest.fixture
def session(chain):
    return staged(chain, new_bot(chain, mode="bonded"), "1", "5", "2", "3")


@pytest.fixture
def asked(chain, monkeypatch):
    """The log queries and the verifier's calls that reach the node."""
    transport, seen = chain.node.transport, {"logs": [], "verify": 0}
    request, batch = transport.request, transport.batch

    def watch_request(method, params):
        if method == "eth_getLogs":
            seen["logs"].append((int(params[0]["fromBlock"], 16), int(params[0]["toBlock"], 16)))
        return request(method, params)

    def watch_batch(requests):
        seen["verify"] += sum(method == "eth_call" for method, _ in requests)
        return batch(requests)

    monkeypatch.setattr(transport, "request", watch_request)
    monkeypatch.setattr(transport, "batch", watch_batch)
    return seen


def found(chain, **options):
    return [match_json(report) for report in audit(chain, **options).matches]


def cache_path(chain):
    return chain.folder / f"audit-{chain.arena.address}.sqlite"


def test_a_second_audit_fetches_only_what_is_new(chain, session, asked):
    first = found(chain)
    asked.update(logs=[], verify=0)
    assert found(chain) == first
    assert asked == {"logs": [], "verify": 0}

    old_block = session.match.last_block
    session.move("7")
    claim(session, "4")
    asked.update(logs=[], verify=0)
    assert len(found(chain)[0]["moves"]) == 6
    assert asked == {"logs": [(old_block, session.match.last_block)], "verify": 1}


def test_a_reorg_that_changes_the_moves_is_followed(chain, anvil, session):
    found(chain)
    rpc(anvil, "anvil_reorg", 1, [])
    session.refresh()
    for entry in chain.sender("operator").pending():
        chain.sender("operator").forget(entry.call)
    claim(session, "9")
    assert found(chain)[0]["moves"][-1]["move"] == "9"
    assert found(chain) == found(chain, cached=False)


def test_a_reorg_that_only_moves_a_transaction_is_followed(chain, anvil, session):
    before = found(chain)[0]["moves"][-1]
    rpc(anvil, "anvil_reorg", 1, [])
    chain.sender("operator").poll()
    after = found(chain)[0]["moves"][-1]
    assert (after["tx"], after["block"]) == (before["tx"], before["block"] + 1)


def test_a_reorg_during_an_audit_starts_it_again(chain, anvil, session, monkeypatch):
    disputes, reorgs = Arena.disputes, [1]

    def read_then_reorg(*arguments, **options):
        found = disputes(*arguments, **options)
        if reorgs:
            rpc(anvil, "anvil_reorg", reorgs.pop(), [])
        return found

    monkeypatch.setattr(Arena, "disputes", read_then_reorg)
    monkeypatch.setattr("plyproof.chain.rpc.transport.pause", lambda _: None)
    (match,) = found(chain)
    assert (len(match["moves"]), match["problems"]) == (3, [])


def test_forged_rows_are_not_believed(chain, session):
    true = found(chain)
    cache = Cache(cache_path(chain))
    steps = cache.steps("match", [1])
    cache.save_steps("match", {}, {1: [*steps[1][:3], steps[1][3]._replace(move=8)]})
    with closing(sqlite3.connect(cache_path(chain))) as db:
        keys = [key for (key,) in db.execute("SELECT key FROM rows WHERE kind = 'answer'")]
    assert keys
    cache.write("answer", [(key, 0, [False, 0, 9]) for key in keys])
    assert found(chain) == true


def test_a_changed_row_and_a_damaged_file_are_replaced(chain, session):
    true = found(chain)
    with closing(sqlite3.connect(cache_path(chain))) as db, db:
        db.execute("UPDATE rows SET value = replace(value, '0x', '0x00')")
    assert found(chain) == true
    cache_path(chain).write_bytes(b"damaged" * 1000)
    assert found(chain) == true
