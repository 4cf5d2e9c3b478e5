"""A command leaves out the slow imports that it does not need, and loses nothing by that."""

import json
import subprocess
import sys

import pytest
from eth_tester import PyEVMBackend

from plyproof.chain import connect
from tests.support.nodes import rpc

SLOW = {"web3", "eth_account", "eth_tester", "aiohttp", "py_ecc.optimized_bls12_381", "numba", "fastapi"}


def python(code, *arguments, stdin=""):
    """Run code in a new interpreter, and return its last line."""
    command = [sys.executable, "-c", f"import json, sys\n{code}", *arguments]
    return subprocess.check_output(command, input=stdin, text=True).splitlines()[-1]


def test_a_move_on_a_new_chain_needs_none_of_the_slow_imports():
    code = "from plyproof.cli.entry import run; assert run(['play']) == 0; print(*sys.modules)"
    loaded = set(python(code, stdin="5\nquit\n").split())
    assert connect().arena.match(1).ply == 2
    assert not SLOW & loaded


def test_the_bls_precompiles_load_when_they_are_called(shared_anvil):
    # Each one's address, and the size of an input of zeros that it accepts.
    sizes = {0x0B: 256, 0x0C: 160, 0x0D: 512, 0x0E: 288, 0x0F: 384, 0x10: 64, 0x11: 128}
    calls = [[{"to": f"{to:#042x}", "data": "0x" + "00" * size}, "latest"] for to, size in sizes.items()]
    code = """
from plyproof.chain import connect
transport = connect().node.transport
print(*[transport.request("eth_call", call) for call in json.load(sys.stdin)])
"""
    answers = python(code, stdin=json.dumps(calls)).split()
    assert answers == [rpc(shared_anvil, "eth_call", *call) for call in calls]


@pytest.mark.parametrize("module", ["eth_account", "plyproof.chain.rpc.embedded.evm"])
def test_deep_json_is_an_error_after_a_late_import_of_py_ecc(module):
    code = f"""
import plyproof.chain, {module}
try:
    json.loads("[" * 1_000_000)
except RecursionError:
    print("refused")
"""
    assert python(code) == "refused"


def test_a_new_chain_starts_as_eth_testers_does():
    node = connect().node
    first = node.block(0)
    theirs = PyEVMBackend(
        genesis_parameters=PyEVMBackend.generate_genesis_params({"timestamp": first.timestamp}),
        genesis_state=PyEVMBackend.generate_genesis_state(num_accounts=2),
    ).chain
    assert (node.chain_id, first.hash) == (theirs.chain_id, "0x" + theirs.get_canonical_head().hash.hex())
