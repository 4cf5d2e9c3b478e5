"""A private key and its address, and the signing of its transactions.

eth-account does the same, but takes longer to import than the rest of a command's start. The tests compare
the two.
"""

from collections.abc import Mapping
from typing import Any

import rlp
from eth_hash.auto import keccak
from eth_keys.datatypes import PrivateKey


class Account:
    def __init__(self, key: bytes) -> None:
        self.key = key
        self.address: str = PrivateKey(key).public_key.to_checksum_address()


def sign_transaction(account: Account, fields: Mapping[str, Any]) -> bytes:
    """Returns the raw transaction: of EIP-155 if `fields` has a gasPrice, and otherwise of EIP-1559."""
    key, chain_id = PrivateKey(account.key), fields["chainId"]
    to = bytes.fromhex(fields["to"].removeprefix("0x")) if fields["to"] else b""
    call = [fields["gas"], to, fields["value"], fields["data"]]
    if "gasPrice" in fields:
        body = [fields["nonce"], fields["gasPrice"], *call]
        v, r, s = key.sign_msg_hash(keccak(rlp.encode([*body, chain_id, 0, 0]))).vrs
        return bytes(rlp.encode([*body, 35 + 2 * chain_id + v, r, s]))
    body = [chain_id, fields["nonce"], fields["maxPriorityFeePerGas"], fields["maxFeePerGas"], *call, []]
    signature = key.sign_msg_hash(keccak(b"\x02" + rlp.encode(body)))
    return b"\x02" + bytes(rlp.encode([*body, *signature.vrs]))
