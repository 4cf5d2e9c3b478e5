"""One chain as a command sees it: the node, the accounts, and the contracts whose code is known."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from plyproof.chain import networks
from plyproof.chain.arena import Arena
from plyproof.chain.artifacts import arena_artifact
from plyproof.chain.code import (
    Creation,
    UnknownCode,
    checked_creation,
    created_address,
    identify_game,
    is_runtime_of,
)
from plyproof.chain.deployments import Deployment, read_deployment
from plyproof.chain.game_contract import GameContract
from plyproof.chain.node import Node
from plyproof.chain.records import Bot
from plyproof.chain.settings import read_settings
from plyproof.chain.transport import attempts
from plyproof.chain.units import parse_address, parse_amount
from plyproof.errors import InputError
from plyproof.files import home
from plyproof.games import AnyGame

if TYPE_CHECKING:
    from eth_account.signers.local import LocalAccount

    from plyproof.chain.sender import Policy, Sender

Role = Literal["operator", "player"]
_NEIGHBOURS = 8


@dataclass(frozen=True)
class Options:
    """What the caller chose. Whatever is None comes from the environment or `.env`."""

    network: str | None = None
    rpc: str | None = None
    arena: str | None = None
    keystore: Path | None = None
    password_file: Path | None = None
    max_fee: int | None = None
    confirmations: int | None = None
    ask_password: Callable[[Path], str] | None = None


class Connection:
    def __init__(self, node: Node, options: Options, settings: Mapping[str, str], *, embedded: bool) -> None:
        self.node, self.options, self.settings, self.embedded = node, options, settings, embedded
        self.local = embedded or node.chain_id in networks.DEVELOPMENT_CHAIN_IDS
        """Whether this is the embedded chain or a development node, where ether is free."""
        self.testnet = networks.testnet_with_id(node.chain_id)
        self._senders: dict[Role, Sender] = {}
        self._games: dict[str, AnyGame | None] = {}
        self._arena: Arena | None = None
        self.creation: Creation | None = None
        """The arena's deployment, once the arena has been checked and if the node has that block."""

    def __str__(self) -> str:
        if self.embedded:
            return f"the embedded chain in {home()}"
        name = (
            self.testnet.name if self.testnet else "a development node" if self.local else "an unknown chain"
        )
        return f"{name} (chain id {self.node.chain_id}) at {self.node.name}"

    @cached_property
    def folder(self) -> Path:
        """Where this chain's records are kept. Local chains share ids, and differ in their first block."""
        genesis = self.node.block(0) if self.local else None
        suffix = f"-{int(genesis.hash, 16) >> 208:012x}" if genesis else ""
        folder = home() / "chains" / f"{self.node.chain_id}{suffix}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @property
    def record(self) -> Path:
        return self.folder / "deployment.json"

    def deployment(self) -> Deployment:
        return read_deployment(self.record, self.node.chain_id)

    def link(self, kind: Literal["address", "tx"], value: str) -> str | None:
        """A block explorer's page for an address or a transaction."""
        return f"{self.testnet.explorer}/{kind}/{value}" if self.testnet else None

    def named_arena(self) -> str | None:
        """The arena's address, if the caller or the environment gives one."""
        text = self.options.arena or (None if self.embedded else self.settings.get("ARENA"))
        return parse_address(text) if text else None

    def has_arena(self) -> bool:
        return bool(self.named_arena() or self.deployment().arena)

    @property
    def arena(self) -> Arena:
        """The named or remembered arena. Raises UnknownCode unless it is one that this client knows."""
        if self._arena is None:
            address = self.named_arena() or self.deployment().arena
            if address is None and self.embedded:
                raise InputError(
                    "Nothing has been played on the embedded chain yet. Start with `plyproof play`."
                )
            if address is None:
                raise InputError("No arena is known on this chain. Name one with --arena, or run `deploy`.")
            self._arena = self._checked_arena(address)
        return self._arena

    def use_arena(self, address: str | None) -> None:
        """Name the arena from now on. None leaves it to the environment and the deployment record."""
        self.options, self._arena = replace(self.options, arena=address), None

    def code_at(self, address: str) -> bytes:
        # A lagging node may not have a new contract yet.
        return next(filter(None, (self.node.code(address) for _ in attempts(1 if self.embedded else 3))), b"")

    def game_at(self, address: str) -> AnyGame | None:
        """The game whose contract is at this address, or None for unknown code."""
        if address not in self._games:
            code = self.code_at(address)
            if not code:
                return None
            self._games[address] = identify_game(code)
        return self._games[address]

    def game_of(self, bot: Bot) -> AnyGame:
        game = self.game_at(bot.terms.game)
        if game is None:
            raise UnknownCode(f"The rules of bot {bot.id}, at {bot.terms.game}, are unknown code.")
        return game

    def find_game(self, game: AnyGame) -> GameContract | None:
        """A deployed copy of a game: ours, one deployed just before the arena, or one that a bot uses."""
        address = self.deployment().games.get(game.name)
        if address and self.game_at(address) is game:
            return GameContract(self.node, address, game)
        if not self.has_arena():
            return None
        candidates = [bot.terms.game for bot in self.arena.bots()]
        if made := self.creation:
            nonces = range(max(made.nonce - _NEIGHBOURS, 0), made.nonce)
            nearby = [created_address(made.deployer, nonce) for nonce in nonces]
            candidates += [address for address in nearby if self.node.code(address)]
        address = next((address for address in candidates if self.game_at(address) is game), None)
        return GameContract(self.node, address, game) if address else None

    def sender(self, role: Role) -> "Sender":
        """The role's account: the user's own key, or on a local chain without one, a well-known account."""
        from plyproof.chain import keys
        from plyproof.chain.sender import Sender

        if role not in self._senders:
            index = ("operator", "player").index(role)
            if self.embedded:
                account = keys.embedded_account(index)
            elif self.own_account:
                account = self.own_account
            elif self.local:
                account = keys.development_account(index)
            else:
                raise InputError("This needs a key. Run `plyproof key new`, or set PLYPROOF_PRIVATE_KEY.")
            self._senders[role] = Sender(
                self.node, account, self.folder / f"{account.address}.sqlite", self.policy
            )
        return self._senders[role]

    @cached_property
    def policy(self) -> "Policy":
        from plyproof.chain.sender import Policy

        policy = Policy(poll=0.2) if self.local else Policy()
        max_fee = self.options.max_fee
        if max_fee is None:
            max_fee = parse_amount(self.settings.get("MAX_FEE", f"{policy.max_fee}wei"), "gwei")
        # The embedded chain mines only when it is sent something, so nothing there is ever buried.
        confirmations = 1 if self.embedded else self.options.confirmations or policy.confirmations
        return replace(policy, max_fee=max_fee, confirmations=confirmations, no_pool=self.embedded)

    def skip_to(self, timestamp: int) -> None:
        """Move the embedded chain's clock forward."""
        self.node.transport.request("evm_increaseTime", [timestamp - self.node.head().timestamp])

    @cached_property
    def own_account(self) -> "LocalAccount | None":
        from plyproof.chain import keys

        options = self.options
        return keys.own_account(self.settings, options.keystore, options.password_file, options.ask_password)

    def _checked_arena(self, address: str) -> Arena:
        code = self.code_at(address)
        if not code:
            raise InputError(f"There is no contract at {address} on {self}. Check the network and --arena.")
        if not is_runtime_of(code, arena_artifact()):
            raise UnknownCode(
                f"The contract at {address} is unknown code, not an arena that this client knows."
            )
        arena = Arena(self.node, address)
        self.creation = checked_creation(self.node, address, arena.deployment_block, arena_artifact())
        if self.creation is None and address not in self.deployment().arenas:
            logging.getLogger(__name__).warning(
                "Warning: the code at %s is known, but the node cannot show the transaction that deployed "
                "it, so its first storage is unchecked. Stake only if you trust its deployer.",
                address,
            )
        return arena


def embedded_path() -> Path:
    return home() / "embedded.sqlite"


def connect(
    network: str | None = None,
    rpc: str | None = None,
    arena: str | None = None,
    options: Options | None = None,
) -> Connection:
    """Open the named chain, the one in the environment, or failing both the embedded chain."""
    options = options or Options()
    options = replace(
        options, network=network or options.network, rpc=rpc or options.rpc, arena=arena or options.arena
    )
    settings = read_settings()
    name = options.network.strip().lower() if options.network else None
    url = options.rpc.strip() if options.rpc else settings.get("RPC_URL")
    if name == networks.EMBEDDED and options.rpc:
        raise InputError("The embedded chain has no URL: leave out --rpc or --network.")
    if name == networks.EMBEDDED or not (name or url):
        from plyproof.chain.embedded.rpc import EmbeddedTransport

        return Connection(Node(EmbeddedTransport(embedded_path())), options, settings, embedded=True)

    from plyproof.chain.http import HttpTransport

    testnet = networks.testnet_named(name) if name and name != networks.LOCAL else None
    node = Node(HttpTransport(url or (testnet.rpc if testnet else networks.LOCAL_RPC)))
    if name and node.chain_id not in ([testnet.chain_id] if testnet else networks.DEVELOPMENT_CHAIN_IDS):
        raise InputError(f"The node at {node.name} is on chain id {node.chain_id}, which is not {name}.")
    return Connection(node, options, settings, embedded=False)
