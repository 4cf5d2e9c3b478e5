"""An arena crowded with strangers' bots."""

from tests.support.nodes import rpc

STRANGER = "0x" + "57" * 20


def add_strangers(url, chain, like, count):
    """Register `count` enforced bots with the terms of `like`, many to a block."""
    rpc(url, "anvil_setBalance", STRANGER, hex(10**21))
    rpc(url, "anvil_impersonateAccount", STRANGER)
    fields = chain.arena.register(like.terms).fields(STRANGER) | {"gas": hex(150_000)}
    rpc(url, "evm_setAutomine", False)
    for number in range(1, count + 1):
        rpc(url, "eth_sendTransaction", fields)
        if number % 150 == 0 or number == count:
            rpc(url, "evm_mine")
    rpc(url, "evm_setAutomine", True)
