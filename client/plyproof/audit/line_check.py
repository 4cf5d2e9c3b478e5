"""Having a game's contract play one line and score its end, where a whole search is too deep for it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from plyproof.contracts.abi import members
from plyproof.contracts.records import Terms
from plyproof.contracts.releases import game_release
from plyproof.errors import InconclusiveError
from plyproof.games import AnyGame, Outcome, final_score
from plyproof.rpc.node import Call, Node


class LineCheck(NamedTuple):
    score: int
    """Of the line's end, from the side that makes its first move."""
    cast: str
    """The command that has the contract score the end, without this client."""


def check_line(node: Node, game: AnyGame, terms: Terms, position: Any, line: Sequence[Any]) -> LineCheck:
    """This shows that the line is legal and what its end is worth. Only a dispute shows that it is best."""
    functions = members(game_release(game).artifact.abi, "function")

    def ask(name: str, *arguments: int) -> tuple[Any, ...]:
        return functions[name].decode(node.call(Call(terms.game, functions[name].encode(*arguments), name)))

    word, outcome = game.pack_position(position), Outcome.ONGOING
    for played, move in enumerate(map(game.pack_move, line)):
        if played >= terms.depth and not ask("isNoisy", word, move)[0]:
            raise InconclusiveError(f"The contract does not follow move {played + 1} of the line.")
        word, result = ask("play", word, move)
        outcome = Outcome(result)
    if outcome is Outcome.ONGOING:
        scorer, (score,) = functions["evaluate"], ask("evaluate", word)
    else:
        scorer, score = functions["outcome"], final_score(outcome, terms.depth - len(line))
    cast = f"cast call {terms.game} '{scorer.signature}({scorer.outputs[0]})' {word}"
    return LineCheck(-score if len(line) % 2 else score, cast)
