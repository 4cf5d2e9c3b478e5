"""The embedded chain: py-evm, with its state in SQLite.

py-evm imports its BLS12-381 precompiles as it loads, and they spend a quarter of a command's start on tables
that no game uses. So it is loaded here with stand-ins for them, which import the real ones when called.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

_BLS = "eth.precompiles.bls12_381"


class _StandIns(ModuleType):
    def __getattr__(self, name: str) -> Callable[[Any], Any]:
        if not name.startswith("bls12_"):
            raise AttributeError(name)
        return lambda computation: getattr(import_module(_BLS), name)(computation)


if "eth" not in sys.modules:
    sys.modules[_BLS] = _StandIns(_BLS)
    try:
        import_module("eth")
    finally:
        del sys.modules[_BLS]
