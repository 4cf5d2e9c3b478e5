"""One game's contract alone in an EVM in memory, with no chain, keys or files."""

from typing import Any, NamedTuple, Self

from eth.constants import CREATE_CONTRACT_ADDRESS
from eth.exceptions import OutOfGas
from eth.vm.message import Message
from eth_tester import PyEVMBackend
from eth_typing import Address

from plyproof.chain.contracts.artifacts import install_input, load_artifact
from plyproof.chain.rpc.node import TRANSACTION_CAP
from plyproof.games import AnyGame

_CALLER, _CONTRACT = Address(b"\xaa" * 20), Address(b"\xbb" * 20)


class Run(NamedTuple):
    succeeded: bool
    output: bytes
    gas: int
    """Execution gas, without a transaction's base and calldata."""
    out_of_gas: bool


class Sandbox:
    def __init__(self, bytecode: bytes) -> None:
        backend: Any = PyEVMBackend
        chain = backend(genesis_state=backend.generate_genesis_state(num_accounts=1)).chain
        self._state = chain.get_vm().state
        self._context = self._state.get_transaction_context_class()(gas_price=0, origin=_CALLER)
        creation = Message(
            TRANSACTION_CAP, CREATE_CONTRACT_ADDRESS, _CALLER, 0, b"", bytecode, create_address=_CONTRACT
        )
        self._state.computation_class.apply_create_message(self._state, creation, self._context)
        self.code: bytes = self._state.get_code(_CONTRACT)
        """What the constructor left behind: nothing, if it failed."""

    @classmethod
    def of(cls, game: AnyGame) -> Self:
        """With the game's data installed, if it has any and the contract accepts it."""
        sandbox = cls(load_artifact(game.artifact).bytecode)
        if data := install_input(game):
            sandbox._run(data, TRANSACTION_CAP, static=False)
        return sandbox

    def call(self, data: bytes, gas: int = TRANSACTION_CAP) -> Run:
        """A STATICCALL, as the arena makes."""
        return self._run(data, gas, static=True)

    def _run(self, data: bytes, gas: int, *, static: bool) -> Run:
        message = Message(gas, _CONTRACT, _CALLER, 0, data, self.code, is_static=static)
        done = self._state.computation_class.apply_message(self._state, message, self._context)
        out_of_gas = done.is_error and isinstance(done.error, OutOfGas)
        return Run(done.is_success, done.output, done.get_gas_used(), out_of_gas)
