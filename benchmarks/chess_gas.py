"""The chess contract's execution gas on anvil: the rules alone, and the verifier by the node.

python -m benchmarks.chess_gas
"""

import statistics

import chess
import chess.pgn
from rich.console import Console
from rich.table import Table

from plyproof.games.base import WIN, Outcome, final_score
from plyproof.games.chess import Chess
from plyproof.games.chess.packing import pack_move, pack_position
from tests.support.chess_contract import DATA, MOST_MOVES, ChessContract, bench_boards
from tests.support.nodes import run_anvil
from tests.verifier.probe import GAS_LIMIT

GAME = Chess()
SEARCHES = [(1, 0), (2, 0), (3, 0), (1, 4), (2, 4)]


class Retrace:
    """Counts the nodes of the contract's `value`: the same alpha-beta, in the order that `moves` gives."""

    def __init__(self, contract: ChessContract, extension: int) -> None:
        self._contract, self._floor = contract, -extension
        self.nodes = 0

    def search(self, board: chess.Board, depth: int, alpha: int = -2 * WIN, beta: int = 2 * WIN) -> int:
        self.nodes += 1
        if (outcome := GAME.outcome(board)) is not Outcome.ONGOING:
            return min(max(final_score(outcome, depth), alpha), beta)
        if depth <= 0:
            alpha = min(max(GAME.evaluate(board), alpha), beta)
            if depth == self._floor or alpha == beta:
                return alpha
        moves = {pack_move(move): move for move in GAME.moves(board)}
        for number in self._contract.moves([pack_position(board)])[0]:
            if alpha < beta and (depth > 0 or GAME.is_noisy(board, moves[number])):
                alpha = -self.search(GAME.play(board, moves[number]), depth - 1, -beta, -alpha)
        return alpha


def game_rows() -> list[tuple[int, int]]:
    """The word and the move at each ply of Kasparov against Deep Blue, 1997, game 1."""
    with (DATA / "kasparov-deep-blue-1997-1.pgn").open(encoding="utf-8") as file:
        game = chess.pgn.read_game(file)
    assert game is not None
    return [(pack_position(node.parent.board()), pack_move(node.move)) for node in game.mainline()]


def best_claim(contract: ChessContract, word: int) -> tuple[int, int]:
    """An optimal move at depth 1, and its score."""
    [moves] = contract.moves([word])
    verdicts = contract.call("verify", [(word, move, 1, 0) for move in moves])
    return next((move, said.words[1]) for move, said in zip(moves, verdicts, strict=True) if said.words[0])


def rules_table(contract: ChessContract) -> Table:
    rows, crowded = game_rows(), pack_position(chess.Board(MOST_MOVES))
    words = [word for word, _ in rows]

    def true_claims(words: list[int]) -> list[tuple[int, ...]]:
        return [(word, *best_claim(contract, word), 1, 0, 0) for word in words]

    measured = {
        "play": contract.call("play", rows),
        **{
            view: contract.call(view, [(word,) for word in words])
            for view in ("outcome", "evaluate", "moves")
        },
        "check, depth 1": contract.call("check", true_claims(words)),
        "the same, 218 moves": contract.call("check", true_claims([crowded])),
    }
    table = Table("call", "median", "most", title=f"Gas over a game of {len(rows)} plies")
    for name, answers in measured.items():
        assert all(answer.ok for answer in answers)
        gas = [answer.gas for answer in answers]
        table.add_row(name, f"{statistics.median(gas):,.0f}", f"{max(gas):,}")
    return table


def search_table(contract: ChessContract) -> Table:
    columns = "depth", "extension", "nodes in all", "a node", "a node, worst", "most gas"
    table = Table(*columns, title="Gas of `value` over chess-bench.fen")
    for depth, extension in SEARCHES:
        runs = []
        for board in bench_boards():
            [answer] = contract.call("value", [(pack_position(board), depth, extension)])
            retrace = Retrace(contract, extension)
            if retrace.search(board, depth) != answer.words[0]:
                raise AssertionError(f"The contract and its retracing disagree at {board.fen()}")
            runs.append((answer.gas, retrace.nodes))
        gas, nodes = zip(*runs, strict=True)
        figures = sum(nodes), sum(gas) // sum(nodes), max(spent // count for spent, count in runs), max(gas)
        table.add_row(str(depth), str(extension), *(f"{figure:,}" for figure in figures))
    return table


def main() -> None:
    with run_anvil("--gas-limit", str(GAS_LIMIT)) as url:
        contract = ChessContract(url)
        Console().print(rules_table(contract), search_table(contract))


if __name__ == "__main__":
    main()
