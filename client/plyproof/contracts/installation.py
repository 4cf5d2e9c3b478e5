"""A game's data, which its contract takes in a second transaction. See contracts/IInstall.sol."""

from eth_hash.auto import keccak

from plyproof.contracts.abi import members
from plyproof.contracts.artifacts import load_artifact
from plyproof.errors import InconclusiveError
from plyproof.games.base import AnyGame, data_file_of

INSTALLED = keccak(b"installed()")[:4]
"""The call that asks whether the data is there."""


def data_of(game: AnyGame) -> bytes | None:
    path = data_file_of(game)
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise InconclusiveError(f"Cannot read the data of {game.name}: {error}") from error


def install_input(game: AnyGame) -> bytes | None:
    """What to send to the game's contract once it is deployed, or None if it needs nothing."""
    data = data_of(game)
    if data is None:
        return None
    return members(load_artifact(game.artifact).abi, "function")["install"].encode(data)


def data_creation(data: bytes) -> bytes:
    """The code that creates a contract whose own code is a STOP and then the data."""
    # PUSH2 size, DUP1, PUSH1 10, PUSH0, CODECOPY, PUSH0, RETURN, and the STOP.
    return b"\x61" + (len(data) + 1).to_bytes(2) + bytes.fromhex("80600a5f395ff300") + data
