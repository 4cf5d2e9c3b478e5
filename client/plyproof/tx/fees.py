"""What to offer for gas, and how much gas to allow."""

from dataclasses import dataclass

from plyproof.errors import InconclusiveError
from plyproof.ether import format_gwei
from plyproof.rpc.node import TRANSACTION_CAP, Block, Node, quantity
from plyproof.rpc.transport import RpcError


@dataclass(frozen=True)
class Fees:
    """An offer per unit of gas. With no tip it is a legacy gas price."""

    most: int
    tip: int | None

    def fields(self) -> dict[str, int]:
        if self.tip is None:
            return {"gasPrice": self.most}
        return {"maxFeePerGas": self.most, "maxPriorityFeePerGas": self.tip}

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
        return Fees(min(self.fees.most, cap), self.fees.tip)


def read_market(node: Node) -> Market:
    head = node.head()
    if head.base_fee is None:
        price = node.ask(quantity, "eth_gasPrice")
        return Market(head, price, Fees(price, None))
    try:
        tip = node.ask(quantity, "eth_maxPriorityFeePerGas")
    except RpcError:
        tip = max(node.ask(quantity, "eth_gasPrice") - head.base_fee, 0)
    # Twice the base fee outlasts six full blocks.
    return Market(head, head.base_fee + tip, Fees(2 * head.base_fee + tip, tip))


def gas_limit(estimate: int, head: Block) -> int:
    """The estimate with a margin for state that changes before the transaction is mined.

    The margin alone never takes it past a cap. An estimate that is already past one stands, since some
    chains leave deployments out of the cap.
    """
    limit = estimate + max(estimate // 4, 25_000)
    return min(limit, *(cap for cap in (TRANSACTION_CAP, head.gas_limit, limit) if cap >= estimate))
