"""What a rollup charges for publishing a transaction's bytes on Ethereum."""

from eth_hash.auto import keccak

from plyproof.rpc.node import Call, Node

GAS_PRICE_ORACLE = "0x420000000000000000000000000000000000000F"
"""The OP Stack's, as on Base and OP."""
ARB_GAS_INFO = "0x000000000000000000000000000000000000006C"

_ENVELOPE = 50
"""The bytes of an unsigned transaction, apart from its data."""


def fee_on_top(node: Node, size: int) -> int:
    """The most wei that a transaction with so many bytes of data pays besides its gas."""
    if not node.has_predeploy(GAS_PRICE_ORACLE):
        return 0
    return _words(node, GAS_PRICE_ORACLE, "getL1FeeUpperBound(uint256)", size + _ENVELOPE)[0]


def data_fee(node: Node, size: int) -> int:
    """The same, or on Arbitrum what it pays as further gas, which estimates and receipts there include."""
    if not node.has_predeploy(ARB_GAS_INFO):
        return fee_on_top(node, size)
    each_transaction, each_byte = _words(node, ARB_GAS_INFO, "getPricesInWei()")
    return each_transaction + each_byte * size


def _words(node: Node, address: str, signature: str, *arguments: int) -> tuple[int, int]:
    """The first two words of a view's answer."""
    question = keccak(signature.encode())[:4] + b"".join(argument.to_bytes(32) for argument in arguments)
    answer = node.call(Call(address, question, "reading the L1 data fee"))
    return int.from_bytes(answer[:32]), int.from_bytes(answer[32:64])
