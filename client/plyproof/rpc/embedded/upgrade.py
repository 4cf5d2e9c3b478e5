"""Making an embedded chain's version 1 arena a version 2, at the same address.

No contract can be upgraded, but a chain that has one user can change its own state, as a hard fork does. So
the old matches keep their numbers, their history hashes and their exports, and new ones follow them.
Version 2 keeps version 1's storage layout, and adds only a flag to each match's header.
"""

from typing import Any

from eth_hash.auto import keccak

from plyproof.contracts.records import MatchFlag
from plyproof.contracts.releases import arena_release, arena_releases

# See contracts/arena/Bots.sol, Matches.sol and Header.sol.
_COUNTS_SLOT, _MATCH_COUNT_BIT = 2, 96
_MATCHES_SLOT = 3
_PLY_BIT, _ENDING_BIT, _BOT_FIRST_BIT, _FLAGS_BIT = 224, 240, 248, 249


def upgrade_arena(state: Any, address: bytes) -> None:
    """`state` is py-evm's. Anything but a version 1 arena is left alone."""
    release = arena_release(state.get_code(address))
    if release is None or release.version != 1:
        return
    state.set_code(address, arena_releases()[1].artifact.runtime)
    count = state.get_storage(address, _COUNTS_SLOT) >> _MATCH_COUNT_BIT & 0xFFFFFFFF
    for match_id in range(1, count + 1):
        slot = int.from_bytes(keccak(match_id.to_bytes(32) + _MATCHES_SLOT.to_bytes(32)))
        header = state.get_storage(address, slot)
        if _holds_fee(header):
            state.set_storage(address, slot, header | MatchFlag.FEE_HELD << _FLAGS_BIT)


def _holds_fee(header: int) -> bool:
    """Version 1 holds the fee of a match that has not ended, until the bot has moved."""
    ply, ending = header >> _PLY_BIT & 0xFFFF, header >> _ENDING_BIT & 0xFF
    first_claim = 1 if header >> _BOT_FIRST_BIT & 1 else 2
    return not ending and ply < first_claim
