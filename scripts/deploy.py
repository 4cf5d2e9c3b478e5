"""Deploy the games and the arena with Brownie.

    brownie run scripts/deploy.py --network anvil
    brownie run scripts/deploy.py main KEYSTORE --network sepolia

This runs in Brownie's environment, without the client. Unlike `plyproof deploy`, it does not resume.
"""

import json
import sys
from pathlib import Path
from typing import Any

from brownie import accounts, chain, network, project, rpc, web3

ARTIFACTS = Path(__file__).resolve().parent.parent / "client" / "plyproof" / "artifacts"
# The client looks for an arena's games among the transactions that its deployer sent just before it.
CONTRACTS = ("TicTacToe", "Fingers", "Chess", "Arena")


def without_metadata(code: str) -> bytes:
    raw = bytes.fromhex(code.removeprefix("0x"))
    return raw[: -2 - int.from_bytes(raw[-2:])]


def require_known(name: str, bytecode: str) -> None:
    shipped = json.loads((ARTIFACTS / f"{name}.json").read_text("utf-8"))["bytecode"]
    if without_metadata(bytecode) != without_metadata(shipped):
        sys.exit(
            f"Brownie's {name} differs from the client's, which would call it unknown code. "
            f"Run `make contracts` and `brownie compile --all`."
        )


def deployer(keystore: str | None) -> Any:
    if keystore is None:
        if not rpc.is_active():
            sys.exit("A live network needs a keystore: brownie run scripts/deploy.py main KEYSTORE")
        return accounts[0]
    account = accounts.load(keystore)
    question = f"Deploy on chain id {chain.id} from {account}, which has {account.balance() / 1e18:.4g} ETH?"
    if input(f"{question} [y/N] ").strip().lower() not in ("y", "yes"):
        sys.exit("Not confirmed, so nothing was sent.")
    return account


def main(keystore: str | None = None) -> None:
    (compiled,) = project.get_loaded_projects()
    for name in CONTRACTS:
        require_known(name, compiled[name].bytecode)
    account = deployer(keystore)

    # Brownie's defaults for a development node are a whole block of gas, at a price of zero.
    network.gas_limit("auto")
    if web3.eth.get_block("latest").get("baseFeePerGas"):
        network.priority_fee("auto")
    addresses = {name: compiled[name].deploy({"from": account}).address for name in CONTRACTS}

    for name, address in addresses.items():
        print(f"{name:<10} {address}")
    if rpc.is_child():
        print("Brownie's own node stops now. To keep the contracts, start anvil first.")
    else:
        url = web3.provider.endpoint_uri if rpc.is_active() else "URL"
        print(f"Play with: plyproof play --rpc {url} --arena {addresses['Arena']}")
