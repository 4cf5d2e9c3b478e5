import logging
from dataclasses import replace

import pytest

from plyproof.chain import connect
from tests.network.world import API_KEY, build
from tests.support.clock import Clock
from tests.support.nodes import rpc, run_anvil
from tests.support.proxy import run_proxy


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture(scope="session")
def built_world(tmp_path_factory):
    with run_anvil() as url:
        with pytest.MonkeyPatch.context() as patch:
            folder = tmp_path_factory.mktemp("world")
            patch.setattr("os.environ", {"PLYPROOF_HOME": str(folder)})
            patch.chdir(folder)
            world = build(url)
        yield world


@pytest.fixture
def world(built_world):
    """Whatever a test does to the chain is undone after it."""
    snapshot = rpc(built_world.url, "evm_snapshot")
    yield built_world
    rpc(built_world.url, "anvil_dropAllTransactions")
    rpc(built_world.url, "evm_setAutomine", True)
    assert rpc(built_world.url, "evm_revert", snapshot)
    base_fee = rpc(built_world.url, "eth_getBlockByNumber", "latest", False)["baseFeePerGas"]
    rpc(built_world.url, "anvil_setNextBlockBaseFeePerGas", base_fee)


@pytest.fixture
def proxy(world, home, caplog):
    """Its URL holds an API key, which no test may leave in a log or a file."""
    caplog.set_level(logging.DEBUG)
    with run_proxy(world.url) as proxy:
        proxy.url += f"/v2/{API_KEY}"
        yield proxy
    assert not [record for record in caplog.get_records("call") if API_KEY in record.getMessage()]
    assert not [path for path in home.rglob("*") if path.is_file() and API_KEY.encode() in path.read_bytes()]


@pytest.fixture
def through(world, proxy):
    """Connects by way of these faults, knowing only the arena's address."""

    def open_chain(*faults, **policy):
        proxy.faults[:] = faults
        chain = connect(rpc=proxy.url, arena=world.arena)
        chain.policy = replace(chain.policy, **{"poll": 4} | policy)
        return chain

    return open_chain
