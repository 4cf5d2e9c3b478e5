"""What is deployed at an address. The client trusts code that it knows, and never an address."""

import logging

from plyproof.arena.binding import Arena
from plyproof.arena.creation import Creation, checked_creation, created_address
from plyproof.chain.deployments import Deployment
from plyproof.chain.traits import Traits
from plyproof.contracts.artifacts import Artifact
from plyproof.contracts.factory import shared_address
from plyproof.contracts.releases import arena_release, identify_game
from plyproof.errors import UnknownCode
from plyproof.games import AnyGame
from plyproof.rpc.node import Node
from plyproof.rpc.transport import attempts

_NEIGHBOURS = 8


class KnownCode:
    """Each address is looked up once."""

    def __init__(self, node: Node, traits: Traits) -> None:
        self._node = node
        # A lagging node may not have a new contract yet.
        self._attempts = 1 if traits.mines_on_demand else 3
        self._games: dict[str, AnyGame | None] = {}
        self._shared: dict[str, bytes] = {}
        """The code of each shared contract that has been found."""
        self.creations: dict[str, Creation | None] = {}
        """The deployment of each arena that has been checked, if the node has that block."""

    def code_at(self, address: str) -> bytes:
        for _ in attempts(self._attempts):
            if code := self._node.code(address):
                return code
        # A development node may have been reset.
        self._shared.pop(address, None)
        return b""

    def find_shared(self, artifact: Artifact) -> str | None:
        address = shared_address(artifact)
        if address not in self._shared and (code := self._node.code(address)):
            self._shared[address] = code
        return address if address in self._shared else None

    def game_at(self, address: str) -> AnyGame | None:
        if address not in self._games:
            code = self._shared.get(address) or self.code_at(address)
            if not code:
                return None
            self._games[address] = identify_game(code)
        return self._games[address]

    def arena_at(self, address: str, ours: Deployment) -> Arena | None:
        """The arena with its own release's ABI, or None if there is no contract. Raises UnknownCode."""
        code = self._shared.get(address) or self.code_at(address)
        if not code:
            return None
        release = arena_release(code)
        if release is None:
            raise UnknownCode(
                f"The contract at {address} is unknown code, not an arena that this client knows."
            )
        arena = Arena(self._node, address, release)
        self.creations[address] = checked_creation(self._node, address, arena.deployment_block, release)
        if self.creations[address] is None and address not in ours.arenas:
            logging.getLogger(__name__).warning(
                "Warning: the code at %s is known, but the node cannot show the transaction that deployed "
                "it, so its first storage is unchecked. Stake only if you trust its deployer.",
                address,
            )
        return arena

    def game_near(self, arena: Arena, game: AnyGame) -> str | None:
        """The address of a copy of a game that a bot uses, or that was deployed just before the arena."""
        candidates = [bot.terms.game for bot in arena.bots()]
        if made := self.creations.get(arena.address):
            nonces = range(max(made.nonce - _NEIGHBOURS, 0), made.nonce)
            nearby = [created_address(made.deployer, nonce) for nonce in nonces]
            candidates += [address for address in nearby if self._node.code(address)]
        return next((address for address in candidates if self.game_at(address) is game), None)
