"""Names the known networks, and says how the embedded chain, a development node and a public chain differ."""

from dataclasses import dataclass
from typing import Literal

from plyproof.errors import InputError, quote

EMBEDDED = "embedded"
EMBEDDED_CHAIN_ID = 131277322940537
LOCAL = "local"
LOCAL_RPC = "http://127.0.0.1:8545"
DEVELOPMENT_CHAIN_IDS = (1337, 31337)


@dataclass(frozen=True)
class Testnet:
    name: str
    chain_id: int
    rpc: str
    explorer: str
    spares: tuple[str, ...] = ()
    """Other providers' nodes, for when the first is down, limited or pruned."""


TESTNETS = (
    Testnet(
        "sepolia",
        11155111,
        "https://ethereum-sepolia-rpc.publicnode.com",
        "https://sepolia.etherscan.io",
        ("https://sepolia.gateway.tenderly.co", "https://rpc.sepolia.ethpandaops.io"),
    ),
    Testnet(
        "hoodi",
        560048,
        "https://ethereum-hoodi-rpc.publicnode.com",
        "https://hoodi.etherscan.io",
        ("https://hoodi.gateway.tenderly.co", "https://rpc.hoodi.ethpandaops.io"),
    ),
    Testnet(
        "base-sepolia",
        84532,
        "https://sepolia.base.org",
        "https://sepolia.basescan.org",
        ("https://base-sepolia.gateway.tenderly.co", "https://base-sepolia-rpc.publicnode.com"),
    ),
    Testnet(
        "op-sepolia",
        11155420,
        "https://sepolia.optimism.io",
        "https://sepolia-optimism.etherscan.io",
        ("https://optimism-sepolia.gateway.tenderly.co", "https://optimism-sepolia-rpc.publicnode.com"),
    ),
    Testnet(
        "arbitrum-sepolia",
        421614,
        "https://sepolia-rollup.arbitrum.io/rpc",
        "https://sepolia.arbiscan.io",
        ("https://arbitrum-sepolia.gateway.tenderly.co", "https://arbitrum-sepolia-rpc.publicnode.com"),
    ),
)


def testnet_named(name: str) -> Testnet:
    for testnet in TESTNETS:
        if testnet.name == name:
            return testnet
    if name == "holesky":
        raise InputError("Holesky is closed. Use hoodi or sepolia.")
    names = ", ".join([EMBEDDED, LOCAL, *(testnet.name for testnet in TESTNETS)])
    # A URL given here by mistake may hold a key.
    shown = "with such a name (a URL goes with --rpc)" if "/" in name else quote(name, 30)
    raise InputError(f"There is no network {shown}. The networks are {names}.")


def testnet_with_id(chain_id: int) -> Testnet | None:
    return next((testnet for testnet in TESTNETS if testnet.chain_id == chain_id), None)


def name_of_chain(chain_id: int) -> str:
    """What `--network` calls it."""
    if testnet := testnet_with_id(chain_id):
        return testnet.name
    if chain_id == EMBEDDED_CHAIN_ID:
        return EMBEDDED
    if chain_id in DEVELOPMENT_CHAIN_IDS:
        return LOCAL
    raise InputError(
        f"The match is on chain id {chain_id}, which has no preset. Name a node of it with --rpc."
    )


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


EMBEDDED_TRAITS = Traits(
    "Embedded chain",
    free_ether=True,
    funded_accounts="embedded",
    holds_all_keys=True,
    mines_on_demand=True,
    poll=0.2,
)
DEVELOPMENT_TRAITS = Traits("Development node", free_ether=True, funded_accounts="development", poll=0.2)


def traits_of(chain_id: int) -> Traits:
    """For a chain that is reached over HTTP."""
    if chain_id in DEVELOPMENT_CHAIN_IDS:
        return DEVELOPMENT_TRAITS
    testnet = testnet_with_id(chain_id)
    return Traits(testnet.name.replace("-", " ").title() if testnet else "Unknown chain")
