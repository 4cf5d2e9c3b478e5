"""Speaks JSON-RPC to a node, be it over HTTP or the embedded chain.

py_ecc, which eth-account and py-evm both load, lifts the recursion limit to 100,000 when it is first
imported. Deeply nested JSON, from a file or a node, would then overflow the C stack instead of raising
RecursionError. So its top module, which is small, is imported here before either, and the limit put back.
"""

import importlib
import sys

_PY_ECC_LIMIT = 100_000
_EVM_LIMIT = 1024 * 12
"""What py-evm needs for the deepest chain of calls."""


def restore_recursion_limit() -> None:
    importlib.import_module("py_ecc")
    if sys.getrecursionlimit() == _PY_ECC_LIMIT:
        sys.setrecursionlimit(_EVM_LIMIT)


restore_recursion_limit()
