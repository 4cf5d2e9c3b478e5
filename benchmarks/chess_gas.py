"""The chess contract's execution gas on anvil: the rules alone, and the verifier by the node.

python -m benchmarks.chess_gas
"""

import statistics
from collections.abc import Iterable

import chess
import chess.pgn
from rich.console import Console
from rich.table import Table

from plyproof.games.chess.packing import pack_position
from tests.support.chess_contract import ChessContract, neural_contract
from tests.support.gas.chess_calls import CROWDED, dearest_verify, game_rows, gas_of, searches, true_claim
from tests.support.nodes import run_anvil
from tests.support.probe import GAS_LIMIT

SEARCHES = [(1, 0), (2, 0), (3, 0), (1, 4), (2, 4)]


def rules_table(contract: ChessContract) -> Table:
    rows = game_rows()
    positions = [(word,) for word, _ in rows]
    calls: dict[str, Iterable[tuple[int, ...]]] = {
        "play": rows,
        **dict.fromkeys(("outcome", "evaluate", "moves"), positions),
        "check": [true_claim(contract, word) for word, _ in rows],
    }
    table = Table("call", "median", "most", title=f"Gas over {len(rows)} plies", caption="check: depth 1")
    for function, arguments in calls.items():
        gas = gas_of(contract, function, arguments)
        table.add_row(function, f"{statistics.median(gas):,.0f}", f"{max(gas):,}")
    return table


def search_table(contract: ChessContract) -> Table:
    columns = "depth", "extension", "nodes in all", "a node", "a node, worst", "most gas"
    table = Table(*columns, title="Gas of `value` over chess-bench.fen")
    for depth, extension in SEARCHES:
        runs = searches(contract, depth, extension)
        gas, nodes = zip(*runs, strict=True)
        figures = sum(nodes), sum(gas) // sum(nodes), max(spent // count for spent, count in runs), max(gas)
        table.add_row(str(depth), str(extension), *(f"{figure:,}" for figure in figures))
    return table


def main() -> None:
    with run_anvil("--gas-limit", str(GAS_LIMIT)) as url:
        contract, console = ChessContract(url), Console(highlight=False)
        console.print(rules_table(contract), search_table(contract))
        console.print(f"verify at depth 2, the dearest move there: {dearest_verify(contract, 2):,}")
        claims = [true_claim(contract, pack_position(chess.Board(fen))) for fen in CROWDED]
        console.print(f"check at depth 1, the dearest known: {max(gas_of(contract, 'check', claims)):,}")

        neural = neural_contract(url)
        console.print(
            "chess-nn, where only the first call pays 2,500 to reach the weights:", rules_table(neural)
        )
        claims = [true_claim(neural, pack_position(chess.Board(fen))) for fen in CROWDED]
        console.print(f"check at depth 1, on the same boards: {max(gas_of(neural, 'check', claims)):,}")


if __name__ == "__main__":
    main()
