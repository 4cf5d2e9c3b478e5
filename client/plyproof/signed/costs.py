"""What recording a bot's match is likely to cost, and whether its longest match could be recorded at all."""

from typing import NamedTuple

from plyproof.arena.game_contract import GameContract
from plyproof.contracts.records import Mode, Terms
from plyproof.games.base import MAX_PLIES
from plyproof.rpc.node import TRANSACTION_CAP

_TRANSACTION_GAS = 21_000
_BASE_GAS = 130_000
_NEW_SLOTS = 3
_GAS_A_PLY = 2_000
"""The arena's own work on a ply, and its calldata."""
_LONG_MATCH = 200
"""The plies that the budget allows for a game of no fixed length."""


class RecordGas(NamedTuple):
    likely: int
    longest: int

    @property
    def fits(self) -> bool:
        return self.longest <= TRANSACTION_CAP


def record_gas(contract: GameContract, terms: Terms) -> RecordGas:
    """From what the node says that the first move costs to play and, for an enforced bot, to check."""
    game, node = contract.game, contract.node
    first = game.moves(game.start)[0]
    one_ply = _GAS_A_PLY + node.estimate(contract.play_call(game.start, first)) - _TRANSACTION_GAS
    if terms.mode is Mode.ENFORCED:
        question = contract.question(game.start, first, terms.depth, terms.extension)
        one_ply += (node.estimate(contract.call(question)) - _TRANSACTION_GAS) // 2
    base, length = _BASE_GAS + _NEW_SLOTS * node.new_slot_gas, game.plies_left(game.start)
    if length:
        # The checks of a game of fixed length shrink as it goes on.
        return RecordGas(base + min(length, 4) * one_ply + length * _GAS_A_PLY, base + length * one_ply)
    return RecordGas(base + _LONG_MATCH * one_ply, base + MAX_PLIES * one_ply)
