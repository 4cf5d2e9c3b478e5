"""The messages of a signed match, as EIP-712 digests. contracts/arena/Signatures.sol is their twin."""

from functools import lru_cache
from typing import Literal, NamedTuple

from eth_abi.abi import encode
from eth_hash.auto import keccak

from plyproof.contracts.records import Opening

Kind = Literal["Ply", "Resignation", "Repetition"]

_STATE = "bytes32 opening,uint16 ply,bytes24 history"
_FIELDS = {
    "EIP712Domain": "string name,string version,uint256 chainId,address verifyingContract",
    "Opening": "uint32 botId,bytes32 termsHash,bool botFirst,address player,bytes32 salt,uint32 expires",
    "Ply": _STATE,
    "Resignation": _STATE,
    "Repetition": _STATE,
    "Continuation": f"{_STATE},address account",
}


class Domain(NamedTuple):
    """What binds a signature to one arena."""

    chain_id: int
    arena: str

    def opening(self, opening: Opening) -> bytes:
        """The opening's hash. Its first 24 bytes are the history hash of ply 0."""
        return self._digest("Opening", *opening)

    def message(self, kind: Kind, opening_hash: bytes, ply: int, history: bytes) -> bytes:
        return self._digest(kind, opening_hash, ply, history)

    def continuation(self, opening_hash: bytes, ply: int, history: bytes, account: str) -> bytes:
        return self._digest("Continuation", opening_hash, ply, history, account)

    def _digest(self, kind: str, *values: object) -> bytes:
        return keccak(b"\x19\x01" + _separator(self) + _hash_struct(kind, *values))


@lru_cache(maxsize=16)
def _separator(domain: Domain) -> bytes:
    return _hash_struct("EIP712Domain", keccak(b"plyproof"), keccak(b"2"), *domain)


def _hash_struct(kind: str, *values: object) -> bytes:
    """A string is given as its hash."""
    types = [field.split()[0].replace("string", "bytes32") for field in _FIELDS[kind].split(",")]
    return keccak(keccak(f"{kind}({_FIELDS[kind]})".encode()) + encode(types, values))
