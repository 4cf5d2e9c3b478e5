"""What to offer for gas, and how much gas to allow."""

from dataclasses import dataclass

from plyproof.errors import InconclusiveError
from plyproof.ether import ETHER, GWEI, format_gwei
from plyproof.rpc.node import DEAREST_SLOT, TRANSACTION_CAP, Block, Node, quantity
from plyproof.rpc.transport import RpcError

LEAST_TIP = GWEI // 1000
"""Some nodes suggest a tip of nothing, and then refuse it or never mine it."""
TOTAL_FEE_CAP = ETHER
"""By default, geth and reth refuse a transaction whose gas limit times its offer is more."""


@dataclass(frozen=True)
class Fees:
    """An offer per unit of gas. With no tip it is a legacy gas price."""

    most: int
    tip: int | None

    def fields(self) -> dict[str, int]:
        if self.tip is None:
            return {"gasPrice": self.most}
        return {"maxFeePerGas": self.most, "maxPriorityFeePerGas": self.tip}

    def capped(self, cap: int) -> "Fees":
        return Fees(min(self.most, cap), self.tip and min(self.tip, cap))

    def raised(self, market: "Fees", cap: int) -> "Fees | None":
        """An offer that nodes accept as a replacement, or None if the cap leaves no room for one."""
        least = _bumped(self.most)
        if least > cap:
            return None
        most = max(least, min(market.most, cap))
        return Fees(most, None if self.tip is None else min(max(_bumped(self.tip), market.tip or 0), most))

    def outbidding(self, other: "Fees") -> "Fees":
        """This offer, raised as far as it must be to replace another."""
        most = max(self.most, _bumped(other.most))
        return Fees(most, None if self.tip is None else min(max(self.tip, _bumped(other.tip or 0)), most))


def _bumped(fee: int) -> int:
    return fee + fee // 8 + 1


@dataclass(frozen=True)
class Market:
    head: Block
    price: int
    """What a unit of gas is likely to cost."""
    fees: Fees

    def offer(self, cap: int, option: str = "--max-fee") -> Fees:
        if self.price > cap:
            raise InconclusiveError(
                f"Gas costs {format_gwei(self.price)}, above the cap of {format_gwei(cap)}. "
                f"Wait, or raise {option}."
            )
        return self.fees.capped(cap)


def read_market(node: Node) -> Market:
    head = node.head()
    if head.base_fee is None:
        price = node.ask(quantity, "eth_gasPrice")
        return Market(head, price, Fees(price, None))
    try:
        tip = node.ask(quantity, "eth_maxPriorityFeePerGas")
    except RpcError:
        tip = max(node.ask(quantity, "eth_gasPrice") - head.base_fee, 0)
    tip = max(tip, LEAST_TIP)
    # Twice the base fee outlasts six full blocks.
    return Market(head, head.base_fee + tip, Fees(2 * head.base_fee + tip, tip))


def within_total_cap(offer: int, gas: int, market: Market) -> int:
    """An offer cut to what nodes accept, unless that could not be mined. Then only a laxer node will do."""
    return min(offer, most) if (most := TOTAL_FEE_CAP // gas) >= market.price else offer


def gas_limit(estimate: int, head: Block, new_slot: int = DEAREST_SLOT) -> int:
    """The estimate with a margin for state that changes before the transaction is mined.

    The margin covers a slot that is emptied meanwhile, as a credit's is by a withdrawal. It alone never takes
    the limit past a cap. An estimate that is already past one stands, since some chains leave deployments out
    of the cap.
    """
    limit = estimate + max(estimate // 4, new_slot + new_slot // 10, 25_000)
    return min(limit, *(cap for cap in (TRANSACTION_CAP, head.gas_limit, limit) if cap >= estimate))
