"""What a node means when its transaction pool refuses a send."""

import re

from plyproof._util.units import GWEI, format_ether, format_gwei
from plyproof.chain.tx.fees import TOTAL_FEE_CAP, Fees

_KNOWN = re.compile(r"already.?(known|imported|exists)|\bknown transaction", re.IGNORECASE)
_NONCE_USED = re.compile(r"nonce.*too low|old.?nonce|nonce.*already", re.IGNORECASE)
_ONE_AT_A_TIME = re.compile(r"in-?flight transaction limit|gapped-nonce tx from delegated", re.IGNORECASE)
_UNDERPRICED = re.compile(r"^(?!.*replacement).*(underpriced|below minimum|fee.?too.?low)", re.IGNORECASE)
_TIP_NEEDED = re.compile(r"(?:tip needed|minimum needed:?|pool gas tip cap \()\s*(\d{1,20})")
_TOTAL_FEE = re.compile(r"exceeds the configured cap", re.IGNORECASE)


def is_known(refusal: str) -> bool:
    return bool(_KNOWN.search(refusal))


def is_nonce_used(refusal: str) -> bool:
    return bool(_NONCE_USED.search(refusal))


def must_queue(refusal: str) -> bool:
    """Pools take one transaction at a time from an account with delegated code (EIP-7702)."""
    return bool(_ONE_AT_A_TIME.search(refusal))


def is_over_total_cap(refusal: str) -> bool:
    return bool(_TOTAL_FEE.search(refusal))


def with_tip_needed(refusal: str, fees: Fees, cap: int) -> Fees | None:
    """The offer to make next, if the pool found this one too low and the cap allows more."""
    if not _UNDERPRICED.search(refusal):
        return None
    named, tip = _TIP_NEEDED.search(refusal), fees.most if fees.tip is None else fees.tip
    needed = int(named[1]) if named and int(named[1]) > tip else max(4 * tip, GWEI // 10)
    if needed > cap:
        return None
    return Fees(min(fees.most + needed - tip, cap), None if fees.tip is None else needed)


def advice(refusal: str, gas: int) -> str:
    """What to do about a refusal, to follow it in a message."""
    if is_over_total_cap(refusal):
        return f". {total_cap_advice(gas)}"
    return ". Raise --max-fee if it is below what the node asks." if _UNDERPRICED.search(refusal) else ""


def total_cap_advice(gas: int) -> str:
    return (
        f"Most nodes refuse a transaction that may cost over {format_ether(TOTAL_FEE_CAP)}. Wait until gas "
        f"costs less than {format_gwei(TOTAL_FEE_CAP // gas)}, or use a node with a higher --rpc.txfeecap."
    )
