"""The chains that plyproof knows by name."""

from dataclasses import dataclass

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
