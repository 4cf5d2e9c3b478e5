"""The small games' execution gas on anvil, over every position and move.

python -m benchmarks.verifier_gas
"""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table

from plyproof.chain.contracts.artifacts import load_artifact
from plyproof.games import Game
from tests.support.claims import FINGERS, TICTACTOE, hinted, misled, near_claims, true_claims, unfinished
from tests.support.nodes import run_anvil
from tests.support.probe import GAS_LIMIT, Probe


def worst(probe: Probe, function: str, rows: Iterable[Sequence[int]]) -> str:
    answers = probe.call(function, rows)
    if not all(answer.ok for answer in answers):
        raise RuntimeError(f"A call of {function} reverted.")
    return f"{max(answer.gas for answer in answers):,}"


def new_table(title: str, first: str, *numbers: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in numbers), title=title)


def by_stones(probe: Probe) -> Table:
    table = new_table("Tic-tac-toe at full depth: the worst true claim", "stones", "no hints", "hints")
    for stones in range(9):
        among = [position for position in unfinished(TICTACTOE) if position.bit_count() == stones]
        claims = list(true_claims(TICTACTOE, among, 9))
        helped = [hinted(TICTACTOE, claim) for claim in claims]
        table.add_row(str(stones), worst(probe, "check", claims), worst(probe, "check", helped))
    return table


def by_depth(probe: Probe, game: Game[int, int]) -> Table:
    columns = ("true, no hints", "true, hints", "false, no hints", "misleading hints", "verify", "value")
    table = new_table(f"{game.title}: the worst of all positions", "depth", *columns)
    among = unfinished(game)
    moves = [(position, move) for position in among for move in game.moves(position)]
    for depth in range(1, game.limits.max_depth + 1):
        claims = list(near_claims(game, among, depth))
        table.add_row(
            str(depth),
            worst(probe, "check", [claim for claim, true in claims if true]),
            worst(probe, "check", [hinted(game, claim) for claim, true in claims if true]),
            worst(probe, "check", [claim for claim, true in claims if not true]),
            worst(probe, "check", [misled(game, claim) for claim, _ in claims]),
            worst(probe, "verify", [(position, move, depth, 0) for position, move in moves]),
            worst(probe, "value", [(position, depth, 0) for position in among]),
        )
    size = len(load_artifact(game.artifact).runtime)
    table.caption = f"play: {worst(probe, 'play', moves)} gas. Code: {size:,} bytes."
    return table


def main() -> None:
    console = Console()
    with run_anvil("--gas-limit", str(GAS_LIMIT)) as url:
        probes = {game: Probe(url, load_artifact(game.artifact)) for game in (TICTACTOE, FINGERS)}
        console.print(by_stones(probes[TICTACTOE]))
        for game, probe in probes.items():
            console.print(by_depth(probe, game))


if __name__ == "__main__":
    main()
