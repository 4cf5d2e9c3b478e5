import pytest
from eth_account import Account

from tests.support.clock import Clock
from tests.support.nodes import rpc, run_anvil
from tests.support.proxy import run_proxy


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def owner(monkeypatch):
    """The account in PLYPROOF_PRIVATE_KEY."""
    account = Account.from_key(bytes(range(1, 33)))
    monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", account.key.to_0x_hex())
    return account


@pytest.fixture
def sepolia(owner):
    """The URL of a local node with Sepolia's chain id, on which the owner has 1 ETH."""
    with run_anvil("--chain-id", "11155111") as url:
        rpc(url, "anvil_setBalance", owner.address, hex(10**18))
        yield url


@pytest.fixture
def proxy(sepolia):
    with run_proxy(sepolia) as proxy:
        yield proxy
