"""How the embedded chain, a development node and a public chain differ. Other code asks for the trait."""

from dataclasses import dataclass
from typing import Literal

from plyproof.chain import networks


@dataclass(frozen=True)
class Traits:
    title: str
    free_ether: bool = False
    """Nothing is confirmed before it is paid for, and missing contracts are deployed unasked."""
    funded_accounts: Literal["embedded", "development"] | None = None
    """The well-known keys that have ether here."""
    holds_all_keys: bool = False
    """Nobody else uses the chain. This process signs for the site, for every bot, and for both sides of a
    dispute, always with the funded accounts."""
    mines_on_demand: bool = False
    """A transaction is mined before the node answers, and nothing else makes a block. So nothing is ever
    pending, late or reorganised, and the clock stands still unless it is skipped."""
    poll: float = 2
    """Seconds between looks at the node."""


EMBEDDED = Traits(
    "Embedded chain",
    free_ether=True,
    funded_accounts="embedded",
    holds_all_keys=True,
    mines_on_demand=True,
    poll=0.2,
)
DEVELOPMENT = Traits("Development node", free_ether=True, funded_accounts="development", poll=0.2)


def traits_of(chain_id: int) -> Traits:
    """For a chain that is reached over HTTP."""
    if chain_id in networks.DEVELOPMENT_CHAIN_IDS:
        return DEVELOPMENT
    testnet = networks.testnet_with_id(chain_id)
    return Traits(testnet.name.replace("-", " ").title() if testnet else "Unknown chain")
