"""Calling a game's contract many thousand times on anvil, with raw eth_calls, and metering each call."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from eth_utils import keccak

from plyproof.chain.contracts.artifacts import Artifact
from scripts.compile import build
from tests.support.nodes import rpc

GAS_LIMIT = 1_000_000_000
"""What the node must allow one eth_call."""
GAME_ADDRESS = "0x" + "aa" * 20
_BATCH = 500
_WORD = 2**256
_NO_CODE = "0x" + "ee" * 20


class Answer(NamedTuple):
    ok: bool
    gas: int
    """Execution gas: neither the transaction's base and calldata, nor the caller's CALL."""
    data: bytes

    @property
    def words(self) -> tuple[int, ...]:
        """The first three words returned, as signed numbers, with zeros after a shorter answer."""
        assert self.ok, f"reverted with {self.data.hex()}"
        return tuple(int.from_bytes(self.data[at : at + 32], signed=True) for at in (0, 32, 64))


@cache
def _probe_code() -> str:
    return str(build(Path(__file__).with_name("Probe.sol"))["runtime"])


def _encode(*numbers: int) -> bytes:
    return b"".join((number % _WORD).to_bytes(32) for number in numbers)


class Probe:
    """A compiled game. Its code is lent to each eth_call, so nothing is deployed or mined."""

    def __init__(self, url: str, artifact: Artifact, others: Mapping[str, bytes] | None = None) -> None:
        """`others` is the code of any other contracts that the game reads, by address."""
        self._url = url
        self._game, self._probe = GAME_ADDRESS, "0x" + "bb" * 20
        self._code = {
            self._game: {"code": "0x" + artifact.runtime.hex()},
            self._probe: {"code": _probe_code()},
            **{address: {"code": "0x" + code.hex()} for address, code in (others or {}).items()},
        }
        self._selectors = {
            entry["name"]: keccak(text=f"{entry['name']}({','.join(i['type'] for i in entry['inputs'])})")[:4]
            for entry in artifact.abi
            if "name" in entry
        }
        self._overhead = 0
        self._overhead = self._send(_NO_CODE, [b"\0"])[0].gas

    def call(self, function: str, rows: Iterable[Sequence[int]]) -> list[Answer]:
        """One answer for each row of arguments."""
        calls = [self._selectors[function] + _encode(*row) for row in rows]
        batches = (calls[at : at + _BATCH] for at in range(0, len(calls), _BATCH))
        return [answer for batch in batches for answer in self._send(self._game, batch)]

    def error(self, name: str, *arguments: int) -> bytes:
        """The `data` of an answer that reverted with this error."""
        return (self._selectors[name] + _encode(*arguments)).ljust(96, b"\0")

    def _send(self, target: str, calls: list[bytes]) -> list[Answer]:
        data = _encode(int(target, 16), len(calls[0])) + b"".join(calls)
        request = {"to": self._probe, "data": "0x" + data.hex(), "gas": hex(GAS_LIMIT)}
        raw = bytes.fromhex(rpc(self._url, "eth_call", request, "latest", self._code)[2:])
        assert len(raw) == 160 * len(calls)
        return [
            Answer(
                bool(raw[at + 31]),
                int.from_bytes(raw[at + 32 : at + 64]) - self._overhead,
                raw[at + 64 : at + 160],
            )
            for at in range(0, len(raw), 160)
        ]
