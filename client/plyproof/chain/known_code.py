"""What is deployed at an address. The client trusts code that it knows, and never an address."""

from contextlib import suppress

from plyproof.chain.arena.binding import Arena
from plyproof.chain.arena.creation import created_address
from plyproof.chain.arena.game_contract import GameContract
from plyproof.chain.contracts.artifacts import Artifact, load_artifact, shared_address
from plyproof.chain.contracts.records import Mode, Terms
from plyproof.chain.contracts.releases import arena_release, identify_game
from plyproof.chain.networks import Traits
from plyproof.chain.origins import ARCHIVE_ADVICE, Origins
from plyproof.chain.rpc.node import Node
from plyproof.chain.rpc.transport import attempts
from plyproof.errors import UnknownCode
from plyproof.games import AnyGame
from plyproof.games.base import Limits

_NEIGHBOURS = 8


class KnownCode:
    """Each address is looked up once."""

    def __init__(self, node: Node, traits: Traits, origins: Origins) -> None:
        self._node, self._origins = node, origins
        # A lagging node may not have a new contract yet.
        self._attempts = 1 if traits.mines_on_demand else 3
        self._games: dict[str, AnyGame | None] = {}
        self._shared: dict[str, bytes] = {}
        """The code of each shared contract that has been found."""
        self._codes: dict[str, bytes] = {}
        self._original: dict[tuple[str, str | None], bool] = {}
        """By a game's address and an arena's, whether the game is proved to have had no other code."""
        self._complete: set[str] = set()
        """The games that have any data that they need."""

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

    def game_at(self, address: str, arena: Arena | None) -> AnyGame:
        """Raises UnknownCode unless the address has a game's code, and has never had any other."""
        game = self._game_by_code(address)
        if game is None:
            raise UnknownCode("They are not those of any game that is installed here.")
        # An arena's deployer or operators may prove what could not be proved without it.
        key = (address, arena.address if arena else None)
        if key not in self._original:
            code, artifact = self._codes[address], load_artifact(game.artifact)
            self._original[key] = self._origins.has_had_no_other_code(address, code, artifact, arena)
        if not self._original[key]:
            raise UnknownCode(
                f"They look like {game.name} now, but no node shows a transaction that deployed them, so "
                f"the address may have held other code. {ARCHIVE_ADVICE}"
            )
        return game

    def game_of(self, terms: Terms, arena: Arena | None) -> AnyGame:
        """As `game_at`, if that game would let a bot register on these terms."""
        game = self.game_at(terms.game, arena)
        if not _within(game.limits, terms):
            raise UnknownCode(f"Its search is beyond the limits of {game.name}.")
        if terms.game not in self._complete and not GameContract(self._node, terms.game, game).is_complete():
            raise UnknownCode(f"The data of {game.name} is not installed there.")
        self._complete.add(terms.game)
        return game

    def _game_by_code(self, address: str) -> AnyGame | None:
        if address not in self._games:
            code = self._shared.get(address) or self.code_at(address)
            if not code:
                return None
            self._codes[address] = code
            self._games[address] = identify_game(code)
        return self._games[address]

    def arena_at(self, address: str) -> Arena | None:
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
        self._origins.check_arena(arena)
        return arena

    def game_near(self, arena: Arena, game: AnyGame) -> str | None:
        """The address of a copy of a game that a bot uses, or that was deployed just before the arena."""
        candidates = [bot.terms.game for bot in arena.bots()]
        if made := self._origins.creations.get(arena.address):
            nonces = range(max(made.nonce - _NEIGHBOURS, 0), made.nonce)
            nearby = [created_address(made.deployer, nonce) for nonce in nonces]
            candidates += [address for address in nearby if self._node.code(address)]
        for address in candidates:
            with suppress(UnknownCode):
                if self._game_by_code(address) is game and self.game_at(address, arena):
                    return address
        return None


def _within(limits: Limits, terms: Terms) -> bool:
    if terms.mode is Mode.ENFORCED:
        return limits.enforceable(terms.depth, terms.extension)
    return terms.depth <= limits.max_depth and terms.extension <= limits.max_extension
