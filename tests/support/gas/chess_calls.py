"""Measures the execution gas of calls to a chess contract."""

from collections.abc import Iterable

import chess
import chess.pgn

from plyproof.games.base import WIN, Outcome, final_score
from plyproof.games.chess import Chess
from plyproof.games.chess.packing import pack_move, pack_position
from tests.support.chess_contract import DATA, MOST_MOVES, ChessContract, bench_boards

GAME = Chess()
CROWDED = [MOST_MOVES, "2QBqbKB/R7/qQ4QN/p3Q2q/p1Q5/Qp3Q2/br1Q4/kb2R1Q1 w - - 0 1"]
"""The most moves known, and the dearest search at depth 1 that hill climbing found."""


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


def true_claim(contract: ChessContract, word: int) -> tuple[int, ...]:
    """The arguments of `check` for an optimal move at depth 1."""
    [moves] = contract.moves([word])
    [value] = contract.numbers("value", [(word, 1, 0)])
    claims = ((word, move, value, 1, 0, 0) for move in moves)
    return next(claim for claim in claims if contract.numbers("check", [claim]) == [True])


def gas_of(contract: ChessContract, function: str, rows: Iterable[tuple[int, ...]]) -> list[int]:
    answers = contract.call(function, rows)
    if not all(answer.ok for answer in answers):
        raise RuntimeError(f"A call of {function} reverted.")
    return [answer.gas for answer in answers]


def searches(contract: ChessContract, depth: int, extension: int) -> list[tuple[int, int]]:
    """The gas and the nodes of `value` at each benchmark position."""
    runs = []
    for board in bench_boards():
        [answer] = contract.call("value", [(pack_position(board), depth, extension)])
        retrace = Retrace(contract, extension)
        if retrace.search(board, depth) != answer.words[0]:
            raise RuntimeError(f"The contract and its retracing disagree at {board.fen()}")
        runs.append((answer.gas, retrace.nodes))
    return runs


def dearest_verify(contract: ChessContract, depth: int) -> int:
    """Over every move of every benchmark position, without extension."""
    boards = bench_boards()
    rows = [
        (pack_position(board), pack_move(move), depth, 0) for board in boards for move in GAME.moves(board)
    ]
    return max(gas_of(contract, "verify", rows))
