"""The standard CREATE2 factory, through which a contract has the same address on every chain.

The address is a hash of the factory, a salt and the deployment code. So it proves the constructor, whoever
sent the transaction and whatever became of its block.
"""

from eth_typing import HexAddress, HexStr
from web3.utils.address import get_create2_address

from plyproof.contracts.artifacts import Artifact

FACTORY = "0x4e59b44847b379578588920cA78FbF26c0B4956C"
FACTORY_CODE = bytes.fromhex(
    "7f" + "ff" * 31 + "e03601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
)
_SALT = bytes(32)


def shared_address(artifact: Artifact) -> str:
    salt, bytecode = (HexStr("0x" + part.hex()) for part in (_SALT, artifact.bytecode))
    return get_create2_address(HexAddress(HexStr(FACTORY)), salt, bytecode)


def factory_input(artifact: Artifact) -> bytes:
    """What to send to the factory."""
    return _SALT + artifact.bytecode
