"""Encoding calls and decoding answers by a contract's ABI."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from eth_abi.abi import decode, encode
from eth_abi.exceptions import DecodingError
from eth_hash.auto import keccak

from plyproof.errors import Trouble


def _type(parameter: dict[str, Any]) -> str:
    kind: str = parameter["type"]
    if not kind.startswith("tuple"):
        return kind
    return f"({','.join(map(_type, parameter['components']))}){kind.removeprefix('tuple')}"


@dataclass(frozen=True)
class Member:
    """A function, event or error."""

    name: str
    signature: str
    digest: bytes
    inputs: list[str]
    outputs: list[str]

    @property
    def selector(self) -> bytes:
        return self.digest[:4]

    @property
    def topic(self) -> str:
        return "0x" + self.digest.hex()

    def encode(self, *arguments: Any) -> bytes:
        return self.selector + encode(self.inputs, arguments)

    def decode(self, output: bytes) -> tuple[Any, ...]:
        try:
            return decode(self.outputs, output)
        except (DecodingError, OverflowError):
            raise Trouble(f"The contract's answer to {self.name} is empty or malformed.") from None


def members(abi: Sequence[dict[str, Any]], kind: str) -> dict[str, Member]:
    """The ABI's entries of one kind, by name."""
    found = {}
    for entry in abi:
        if entry["type"] == kind:
            inputs, outputs = ([_type(p) for p in entry.get(side, ())] for side in ("inputs", "outputs"))
            signature = f"{entry['name']}({','.join(inputs)})"
            found[entry["name"]] = Member(
                entry["name"], signature, keccak(signature.encode()), inputs, outputs
            )
    return found
