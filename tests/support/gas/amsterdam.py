"""The operations of `arena`, from receipts on Hardhat under Amsterdam's rules."""

import re

from plyproof.chain.contracts.artifacts import arena_artifact
from plyproof.chain.rpc.node import Call, Receipt
from tests.support.gas.arena import SNAPSHOT, measure
from tests.support.gas.ledger import Cost, Ledger
from tests.support.nodes import run_hardhat

TABLE = re.compile(r"^\| on Hardhat .*\n(\|.*\n)*", re.MULTILINE)
_GAS_LIMIT = 50_000_000


class HardhatLedger(Ledger):
    """Hardhat mines before it answers. It has no tracer of changes to the state, so only gas is counted."""

    def mine(self, sender: str, call: Call) -> str:
        return str(self.rpc("eth_sendTransaction", call.fields(sender) | {"gas": hex(_GAS_LIMIT)}))

    def cost(self, receipt: Receipt) -> Cost:
        return Cost(receipt.gas, 0, 0, 0, 0)


def table() -> str:
    """The operations that cost more there than under Prague's rules."""
    with run_hardhat("amsterdam") as url:
        costs = measure(HardhatLedger(url, arena_artifact()))
    prague = dict(line.split("\t")[:2] for line in SNAPSHOT.read_text("utf-8").splitlines())
    rows = [f"| {name} | {cost.gas:,} |\n" for name, cost in costs.items() if str(cost.gas) != prague[name]]
    return "| on Hardhat | gas |\n| --- | --: |\n" + "".join(rows)
