"""What a transaction will cost on the chain in use, and what its account must hold to send it."""

from contextlib import suppress
from dataclasses import dataclass

from plyproof.errors import InconclusiveError
from plyproof.rpc.node import Call, Node
from plyproof.tx.fees import TOTAL_FEE_CAP, Fees, Market, gas_limit, read_market, within_total_cap
from plyproof.tx.rollups import data_fee, fee_on_top

_MOVE_BYTES, _MOVE_GAS = 164, 100_000
"""A claim's calldata, and the least gas that the forecasts allow for a move."""
_PLAIN_GAS, _MOST_NEW_SLOTS, _GAS_A_BYTE = 200_000, 5, 64


@dataclass(frozen=True)
class Quote:
    estimate: int
    gas: int
    """The limit."""
    fees: Fees
    cost: int
    """The wei that it is likely to cost, apart from its value."""
    besides_gas: int
    """Its value, and a rollup's data fee."""

    @property
    def needed(self) -> int:
        """The balance without which a node refuses it."""
        return self.gas * self.fees.most + self.besides_gas


def quote(node: Node, market: Market, call: Call, estimate: int, fees: Fees) -> Quote:
    gas = gas_limit(estimate, market.head, node.new_slot_gas)
    # Room for the price to rise is worth more than a wide margin, where both do not fit under the cap.
    gas = min(gas, max(TOTAL_FEE_CAP // max(fees.most, 1), estimate + node.new_slot_gas))
    offer, on_top = fees.capped(within_total_cap(fees.most, gas, market)), fee_on_top(node, len(call.data))
    return Quote(estimate, gas, offer, estimate * market.price + on_top, call.value + on_top)


def estimate_for(node: Node, market: Market, call: Call, sender: str, balance: int) -> int:
    """The gas of a call, even from an account that is too poor for nodes to run it."""
    try:
        return node.estimate(call, sender)
    except InconclusiveError:
        if balance >= call.value + _PLAIN_GAS * market.fees.most:
            raise
    with suppress(InconclusiveError):
        return node.estimate_if_funded(call, sender)
    return most_gas(node, len(call.data))


def most_gas(node: Node, size: int) -> int:
    """For an arena's call with so many bytes of data that the node will not estimate."""
    return _PLAIN_GAS + _MOST_NEW_SLOTS * node.new_slot_gas + _GAS_A_BYTE * size


def forecast_price(node: Node) -> int:
    """The price of gas for forecasts of many moves, with a rollup's data fee spread over each move's gas."""
    return read_market(node).price - (-data_fee(node, _MOVE_BYTES) // _MOVE_GAS)
