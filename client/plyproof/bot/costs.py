"""What a bot's moves are likely to cost, for its fee and its budget. No gas limit comes from here."""

from collections.abc import Callable

from plyproof.arena.game_contract import GameContract
from plyproof.contracts.records import Mode, Terms
from plyproof.games import AnyGame
from plyproof.rpc.node import Call

# Rounded up from the dearest price list that a supported chain uses: see docs/gas.md.
CLOSING_GAS = 60_000
_MOVE_GAS = 100_000
_FIRST_MOVE_GAS = 250_000

_LONG_MATCH = 100
"""The bot's moves in a game with no fixed length. A longer match costs the operator more than its fee."""


def moves_left(game: AnyGame, ply: int) -> int:
    """How many more moves the bot should expect to make in a match of `ply` plies."""
    length = game.plies_left(game.start)
    return max(_LONG_MATCH - ply // 2, _LONG_MATCH // 5) if length is None else (length - ply + 1) // 2


def move_gas(contract: GameContract, terms: Terms, estimate: Callable[[Call], int] | None = None) -> int:
    """One move. For an enforced bot, the node or `estimate` is asked what the check costs at the start."""
    if terms.mode is Mode.BONDED:
        return _MOVE_GAS
    game = contract.game
    question = contract.question(game.start, game.moves(game.start)[0], terms.depth, terms.extension)
    # The checks of a game of fixed length shrink as it goes on. Those of chess grow as pieces come out.
    check = (estimate or contract.node.estimate)(contract.call(question))
    return _MOVE_GAS + (2 * check if game.plies_left(game.start) is None else check // 2)


def match_gas(game: AnyGame, one_move: int, ply: int = 0) -> int:
    """The rest of a match."""
    return moves_left(game, ply) * one_move + (_FIRST_MOVE_GAS if ply < 2 else 0)
