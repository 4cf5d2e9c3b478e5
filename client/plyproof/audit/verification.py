"""Asking the contract about one move."""

from dataclasses import dataclass
from typing import Any

from plyproof._util.reporting import Report, silent
from plyproof.analysis import score_in_words
from plyproof.analysis.inputs import GivenPosition, read_position
from plyproof.chain import Connection
from plyproof.chain.arena.game_contract import recipe
from plyproof.deploy import game_contract
from plyproof.errors import OutOfGas
from plyproof.games import AnyGame, read_move, search_terms
from plyproof.games.registry import as_game


@dataclass(frozen=True)
class Verification:
    position: str
    move: str
    depth: int
    extension: int
    optimal: bool
    score: int
    value: int
    score_words: str
    value_words: str
    gas: int | None
    """The node's estimate for the call as a transaction. None if it is too large for one."""
    call: dict[str, Any]
    """How to ask the same without this client."""


def verify(
    chain: Connection,
    game: str | AnyGame,
    position: GivenPosition,
    move: str,
    depth: int | None = None,
    extension: int | None = None,
    report: Report = silent,
) -> Verification:
    """Whether a move is optimal, by the contract's own search. Raises OutOfGas if the node cannot run it.

    With no depth given, it is the game's default or the deepest that surely fits, whichever is less.
    Where none surely fits, it is 1.
    """
    rules = as_game(game)
    start = read_position(rules, position)
    chosen = read_move(rules, start, move)
    if depth is None:
        depth = min(rules.default_depth, rules.limits.enforced_depth or 1)
    depth, extension = search_terms(rules, depth, extension)

    contract = game_contract(chain, rules, report)
    question = contract.question(start, chosen, depth, extension)
    try:
        answer = contract.verify(question)
    except OutOfGas as error:
        raise OutOfGas(
            f"Unverified by the contract at depth {depth}. {error} Use a smaller --depth, or `analyze`."
        ) from None
    try:
        gas = chain.node.estimate(contract.call(question))
    except OutOfGas:
        gas = None
    return Verification(
        rules.format_position(start),
        rules.format_move(chosen),
        depth,
        extension,
        *answer,
        score_in_words(rules, start, answer.score, depth),
        score_in_words(rules, start, answer.value, depth),
        gas,
        recipe(contract.address, question),
    )
