"""The precompile that checks a P-256 signature (EIP-7951). It came with Osaka, and py-evm stops at Prague."""

from typing import Any

ADDRESS = (0x100).to_bytes(20)
GAS = 6_900
_INPUT_BYTES = 160


class _Hashed:
    """pycryptodome verifies a hash object, and the precompile is given only its digest."""

    oid = "2.16.840.1.101.3.4.2.1"
    """SHA-256's."""

    def __init__(self, digest: bytes) -> None:
        self._digest = digest

    def digest(self) -> bytes:
        return self._digest


def is_valid(data: bytes) -> bool:
    """`data` is the hash, r, s, x and y."""
    from Crypto.PublicKey import ECC
    from Crypto.Signature import DSS

    if len(data) != _INPUT_BYTES:
        return False
    digest, signature, public = data[:32], data[32:96], b"\x04" + data[96:]
    try:
        key = ECC.import_key(public, curve_name="P-256")
        # The library reduces a coordinate that is beyond the field, which the precompile must refuse.
        if key.pointQ.is_point_at_infinity() or key.export_key(format="SEC1") != public:
            return False
        DSS.new(key, "fips-186-3").verify(_Hashed(digest), signature)
    except ValueError:
        return False
    return True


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
