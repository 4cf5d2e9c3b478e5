"""Signing a digest, and finding who signed one with either kind of key that the arena accepts."""

from hashlib import sha256
from typing import TYPE_CHECKING

from eth_hash.auto import keccak
from eth_keys.datatypes import Signature
from eth_keys.exceptions import BadSignature
from eth_utils.exceptions import ValidationError

from plyproof.p256 import is_signed
from plyproof.units import checksummed

if TYPE_CHECKING:
    from eth_account.signers.local import LocalAccount

ETHEREUM_BYTES = 65
"""r, s, and a v of 27 or 28."""
P256_BYTES = 128
"""r, s, and the public key's x and y."""


def sign(account: "LocalAccount", digest: bytes) -> bytes:
    return bytes(account.unsafe_sign_hash(digest).signature)  # type: ignore[arg-type]


def signer_of(signature: bytes, digest: bytes) -> str | None:
    """The signer's address, or None if the signature is not one."""
    try:
        if len(signature) == ETHEREUM_BYTES and signature[-1] in (27, 28):
            recoverable = Signature(signature[:-1] + bytes([signature[-1] - 27]))
            return recoverable.recover_public_key_from_msg_hash(digest).to_checksum_address()
        if len(signature) == P256_BYTES:
            return _p256_signer(signature, digest)
    except (BadSignature, ValidationError, ValueError):
        pass
    return None


def _p256_signer(signature: bytes, digest: bytes) -> str | None:
    """WebCrypto hashes whatever it signs, so the digest is the message."""
    public = signature[64:]
    if not is_signed(sha256(digest).digest(), signature[:64], public):
        return None
    return checksummed("0x" + keccak(public)[12:].hex())
