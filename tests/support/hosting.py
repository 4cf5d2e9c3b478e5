"""An operator whose site runs in a process of its own."""

import contextlib

from plyproof.play.opponents import RemoteHost
from plyproof.signed.protocol import Unreachable
from tests.support.nodes import rpc
from tests.support.processes import Role, eventually


def operator_of(anvil, *bots):
    operator = Role("operator", anvil)
    operator.run("deploy", "--yes")
    for terms in bots:
        operator.run("bot", "register", *terms)
    return operator


def answers(url):
    with contextlib.suppress(Unreachable):
        return RemoteHost(url).info()


@contextlib.contextmanager
def serving(operator, port, *options):
    url = f"http://127.0.0.1:{port}"
    with operator.running("serve", "--port", port, *options):
        eventually(lambda: answers(url), operator)
        yield url


def slow_blocks(anvil):
    rpc(anvil, "evm_setAutomine", False)
    rpc(anvil, "evm_setIntervalMining", 12)
