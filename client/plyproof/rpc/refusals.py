"""What a node's JSON-RPC error means: an answer to the request, or a failure that may pass.

Providers share few codes and fewer words, so an error counts as an answer only if it is recognised as one.
"""

import re
from collections.abc import Sequence
from typing import Any

from plyproof.contracts.reverts import as_revert
from plyproof.rpc.transport import RpcError

_NO_SUCH_METHOD, _INVALID_PARAMS, _LIMIT_EXCEEDED, _PRUNED = -32601, -32602, -32005, 4444
_TOO_LARGE = 413
_RATE_LIMIT_CODES = (429, -32007, -32016, -32029, -32090)


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_RATE_LIMIT = _words(r"rate.?limit|too many requests|per second|try again later")
_FORGOTTEN = _words(r"pruned|pruning|histor\w+ .*(not |un)available|history has expired|archive")
_NO_BLOCK = _words(r"(block|header).*not found|unknown block|beyond|after last accepted|future")
_NO_STATE = _words(r"\btrie\b|\bstate\b")
_INDEXING = _words(r"indexing")
_NO_TAG = _words(r"final|safe|\btag\b|invalid (block|argument|param)|unknown block")
_EXECUTION = _words(
    r"revert|\bgas\b|OutOf|funds|balance|execution (aborted|timeout|timed out)|opcode|evm error|vm exception"
)
_POOL = _words(
    r"nonce|\bknown\b|already|underpriced|funds|balance|\bgas\b|fee|in-flight|delegated|oversized|chain.?id"
)
_ANSWERS = {
    "eth_call": _EXECUTION,
    "eth_estimateGas": _EXECUTION,
    "eth_sendRawTransaction": _POOL,
    "eth_getTransactionReceipt": _INDEXING,
    "eth_getTransactionByHash": _INDEXING,
}


def is_rate_limit(error: RpcError) -> bool:
    # Providers use -32005 both for a rate limit and for too many logs.
    if error.code == _LIMIT_EXCEEDED and error.method != "eth_getLogs":
        return True
    return error.code in _RATE_LIMIT_CODES or bool(_RATE_LIMIT.search(error.message))


def is_pruned(error: RpcError) -> bool:
    """Whether the node has discarded the history that was asked for."""
    return error.code == _PRUNED or bool(_FORGOTTEN.search(error.message))


def is_beyond_the_node(error: RpcError) -> bool:
    """Whether this node will never serve the request, though another may."""
    return error.code in (_NO_SUCH_METHOD, _TOO_LARGE) or is_pruned(error)


def lacks_block(error: RpcError) -> bool:
    return is_pruned(error) or bool(_NO_BLOCK.search(error.message))


def is_indexing(error: RpcError) -> bool:
    """While geth builds its index, it gives an error for a transaction that it does not know."""
    return bool(_INDEXING.search(error.message))


def is_answer(error: RpcError, params: Sequence[Any]) -> bool:
    """Whether the error speaks of the request itself, so that asking again would only repeat it."""
    if spans_blocks(error.method, params):
        # Caps on a range are worded in many ways. The reader's retry is to ask for fewer blocks.
        return True
    if error.code == _INVALID_PARAMS and not lacks_block(error):
        return True
    if error.method == "eth_getLogs":
        return error.code == _LIMIT_EXCEEDED
    if error.method == "eth_getCode" and params[1] != "latest":
        return bool(_NO_STATE.search(error.message))
    if error.method == "eth_getBlockByNumber":
        return params[0] == "finalized" and bool(_NO_TAG.search(error.message))
    words = _ANSWERS.get(error.method)
    return bool(words and words.search(error.message)) or as_revert(error) is not None


def spans_blocks(method: str, params: Sequence[Any]) -> bool:
    return method == "eth_getLogs" and params[0].get("fromBlock") != params[0].get("toBlock")
