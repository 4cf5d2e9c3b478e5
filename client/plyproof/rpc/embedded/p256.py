"""The precompile that checks a P-256 signature (EIP-7951). It came with Osaka, and py-evm stops at Prague."""

from typing import Any

from plyproof.p256 import is_signed

ADDRESS = (0x100).to_bytes(20)
GAS = 6_900
_INPUT_BYTES = 160


def is_valid(data: bytes) -> bool:
    """`data` is the hash, r, s, x and y."""
    return len(data) == _INPUT_BYTES and is_signed(data[:32], data[32:96], data[96:])


def _run(computation: Any) -> Any:
    computation.consume_gas(GAS, reason="P256VERIFY precompile")
    computation.output = (1).to_bytes(32) if is_valid(computation.msg.data_as_bytes) else b""
    return computation


def with_precompile(chain_class: Any) -> Any:
    """A py-evm chain class like the given one, which has one fork."""
    ((first_block, vm),) = chain_class.vm_configuration
    state = vm.get_state_class()
    precompiles = {**state.computation_class.get_precompiles(), ADDRESS: _run}
    computation = state.computation_class.configure(_precompiles=precompiles)
    vm = vm.configure(_state_class=state.configure(computation_class=computation))
    return chain_class.configure(vm_configuration=((first_block, vm),))
