"""An arena crowded with strangers' bots and matches."""

import requests

from tests.support.nodes import rpc

STRANGER = "0x" + "57" * 20
_IN_A_BLOCK = 150


def add_strangers(url, chain, like, count):
    """Register `count` enforced bots with the terms of `like`."""
    send_as_stranger(url, [chain.arena.register(like.terms)] * count)


def send_as_stranger(url, calls):
    """Many to a block."""
    rpc(url, "anvil_setBalance", STRANGER, hex(10**21))
    rpc(url, "anvil_impersonateAccount", STRANGER)
    rpc(url, "evm_setAutomine", False)
    nonce = int(rpc(url, "eth_getTransactionCount", STRANGER, "latest"), 16)
    for first in range(0, len(calls), _IN_A_BLOCK):
        batch = [
            {
                "jsonrpc": "2.0",
                "id": number,
                "method": "eth_sendTransaction",
                "params": [call.fields(STRANGER) | {"gas": hex(190_000), "nonce": hex(nonce + number)}],
            }
            for number, call in enumerate(calls[first : first + _IN_A_BLOCK], first)
        ]
        assert all("result" in reply for reply in requests.post(url, json=batch, timeout=600).json())
        rpc(url, "evm_mine")
    rpc(url, "evm_setAutomine", True)
