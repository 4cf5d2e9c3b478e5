"""What to offer for a transaction that must be mined by a deadline."""

from plyproof.chain.rpc.node import Call, Urgency
from plyproof.chain.tx.fees import Fees, Market

_LONGEST_PATIENCE = 45


def is_urgent(call: Call, market: Market) -> bool:
    """Past its deadline, nothing more is worth paying."""
    return call.urgency is not None and market.head.timestamp <= call.urgency.deadline


def patience(urgency: Urgency, market: Market) -> float:
    """The seconds of chain time after which an offer is raised: a twentieth of those that are left."""
    return min((urgency.deadline - market.head.timestamp) / 20, _LONGEST_PATIENCE)


def first_offer(urgency: Urgency, market: Market, cap: int) -> Fees:
    """The market's offer, with up to five times its tip. It needs no more unless it is passed over."""
    fees = market.offer(cap, "--max-dispute-fee, or the account's balance")
    if fees.tip is None:
        return fees
    tip = int(fees.tip * (1 + 4 * _pressure(urgency, market)))
    most = min(fees.most + tip - fees.tip, cap)
    return Fees(most, min(tip, most))


def next_offer(fees: Fees, urgency: Urgency, market: Market, cap: int) -> Fees | None:
    """From an eighth more when the clock starts to three times as much at its end. None at the cap."""
    factor = 1 + 2 * _pressure(urgency, market)
    if fees.tip is None:
        return fees.raised(Fees(max(int(fees.most * factor), market.fees.most), None), cap)
    # A tip of next to nothing would take too many steps to grow.
    tip = max(int(fees.tip * factor), market.fees.tip or 0, market.price // 100)
    return fees.raised(Fees(market.fees.most + tip, tip), cap)


def _pressure(urgency: Urgency, market: Market) -> float:
    """From 0 when the clock starts to 1 at the deadline, rising slowly at first."""
    left = (urgency.deadline - market.head.timestamp) / urgency.clock
    return (1 - min(max(left, 0), 1)) ** 2
