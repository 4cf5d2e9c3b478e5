"""Encoding calls and decoding answers by a contract's ABI."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from eth_abi.abi import decode, encode
from eth_abi.exceptions import DecodingError
from eth_hash.auto import keccak
from eth_utils.abi import abi_to_signature, get_abi_input_types, get_abi_output_types

from plyproof.errors import NodeError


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

    def arguments(self, data: bytes) -> tuple[Any, ...]:
        """What `encode` was given."""
        return decode(self.inputs, data.removeprefix(self.selector))

    def decode(self, output: bytes) -> tuple[Any, ...]:
        try:
            return decode(self.outputs, output)
        except (DecodingError, OverflowError):
            raise NodeError(f"The contract's answer to {self.name} is empty or malformed.") from None


def members(abi: Sequence[Any], kind: str) -> dict[str, Member]:
    """The ABI's entries of one kind, by name."""
    return {entry["name"]: _member(entry) for entry in abi if entry["type"] == kind}


def _member(entry: Any) -> Member:
    signature = abi_to_signature(entry)
    outputs = get_abi_output_types(entry) if entry["type"] == "function" else []
    return Member(entry["name"], signature, keccak(signature.encode()), get_abi_input_types(entry), outputs)
