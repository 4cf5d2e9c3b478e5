"""The embedded chain's P-256 precompile answers as anvil's does."""

from Crypto.Hash import SHA256

from plyproof.chain import connect
from plyproof.chain.rpc.node import Call
from plyproof.signed.recording import checks_p256
from tests.support.nodes import run_anvil
from tests.support.signing import BrowserKey

ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
FIELD = 2**256 - 2**224 + 2**192 + 2**96 - 1


def test_it_agrees_with_osaka_on_good_and_bad_input(chain):
    valid = SHA256.new(b"ply").digest() + BrowserKey().sign(b"ply")

    def changed(index, number):
        return valid[: 32 * index] + number.to_bytes(32) + valid[32 * index + 32 :]

    twin = changed(2, ORDER - int.from_bytes(valid[64:96]))
    bad = [b"", valid[:-1], valid + b"\0", valid[:96] + bytes(64)]
    bad += [changed(index, number) for index in range(5) for number in (0, 1, ORDER, FIELD)]
    calls = [Call("0x" + "100".zfill(40), data, "verifying") for data in (valid, twin, *bad)]
    with run_anvil(hardfork="osaka") as url:
        for node in (connect().node, connect(rpc=url).node):
            assert [node.call(call) for call in calls] == [(1).to_bytes(32)] * 2 + [b""] * len(bad)
            assert checks_p256(node)
    assert not checks_p256(chain.node)
