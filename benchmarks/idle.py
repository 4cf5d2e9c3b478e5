"""What an idle daemon and an idle watcher ask of a node, with 12 s blocks and 3,000 strangers' bots.

python -m benchmarks.idle [--minutes N]

Both are real processes, each behind a proxy that counts. The operator has an enforced and a bonded bot, each
with an unfinished match. The count starts a minute after they do.
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack, chdir

from plyproof.chain import connect
from tests.support.crowd import add_strangers
from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc, run_anvil
from tests.support.processes import Role
from tests.support.proxy import run_proxy

STRANGERS, BLOCK_SECONDS, SEPOLIA = 3000, 12, 11155111


def measure(url: str, minutes: float, stack: ExitStack) -> None:
    proxies = {name: stack.enter_context(run_proxy(url)) for name in ("daemon", "watcher")}
    roles = {name: Role(name, proxy.url) for name, proxy in proxies.items()}
    os.environ["PLYPROOF_PRIVATE_KEY"] = roles["daemon"].env["PLYPROOF_PRIVATE_KEY"]
    roles["daemon"].run("deploy", "--game", "tictactoe", "--yes")
    chain = connect(rpc=url)
    enforced, bonded = new_bot(chain), new_bot(chain, mode="bonded")
    for bot in (enforced, bonded):
        staged(chain, bot, "5", "1")
    add_strangers(url, chain, enforced, STRANGERS)
    assert chain.arena.counts().bots == STRANGERS + 2
    rpc(url, "evm_setIntervalMining", BLOCK_SECONDS)

    stack.enter_context(roles["daemon"].running("bot", "run"))
    stack.enter_context(roles["watcher"].running("watch", "--yes"))
    time.sleep(60)
    print("| role | requests a minute | KB a minute | KB in the first minute |\n|---|--:|--:|--:|")
    start_up = {name: proxy.received for name, proxy in proxies.items()}
    for proxy in proxies.values():
        proxy.reset()
    time.sleep(60 * minutes)
    for name, proxy in proxies.items():
        calls, size = len(proxy.calls) / minutes, proxy.received / minutes / 1000
        print(f"| {name} | {calls:.1f} | {size:.1f} | {start_up[name] / 1000:,.0f} |")
        roles[name].stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ExitStack() as stack:
        for name in [name for name in os.environ if name.startswith("PLYPROOF_")]:
            del os.environ[name]
        os.environ["PLYPROOF_HOME"] = folder
        measure(stack.enter_context(run_anvil("--chain-id", str(SEPOLIA))), minutes, stack)


if __name__ == "__main__":
    main()
