"""Quiet positions from noisy games, each labelled with Stockfish's score."""

import subprocess
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import chess
import numpy as np
from numpy.typing import NDArray

from plyproof.games.chess import evaluation

SAMPLE = np.dtype([("planes", "<u8", 4), ("tables", "<i2"), ("score", "<i2")])
"""Seen from the side to move: the three planes of `packing`, its pieces, the tables' estimate, the label."""

DEPTH = 4
MOST = 3000
"""The label of a mate, and the limit of any other."""

_GAMES_AT_ONCE = 200


@dataclass(frozen=True)
class Label:
    score: int
    best: chess.Move


Game = Generator[chess.Board, Label, None]


def labelled(stockfish: str, style: Callable[[Random], Game], seed: int, count: int) -> NDArray[np.void]:
    """`count` samples, in the order of their games' plies."""
    rng, samples = Random(seed), list[tuple[object, int, int]]()
    with subprocess.Popen([stockfish], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        playing: list[tuple[Game, chess.Board]] = []
        while len(samples) < count:
            while len(playing) < _GAMES_AT_ONCE:
                game = style(rng)
                playing += [(game, board) for board in [next(game, None)] if board]
            labels = list(_labels(process, [board for _, board in playing]))
            asked, playing = playing, []
            for (game, board), label in zip(asked, labels, strict=True):
                if not (board.is_check() or board.is_capture(label.best) or label.best.promotion):
                    samples.append((_planes(board), evaluation.evaluate(board), label.score))
                with suppress(StopIteration):
                    playing.append((game, game.send(label)))
    return np.array(samples[:count], SAMPLE)


def _planes(board: chess.Board) -> tuple[int, ...]:
    found = (
        board.pawns | board.bishops | board.queens,
        board.knights | board.bishops | board.kings,
        board.rooks | board.queens | board.kings,
        board.occupied_co[board.turn],
    )
    return found if board.turn == chess.WHITE else tuple(map(chess.flip_vertical, found))


def _labels(process: "subprocess.Popen[str]", boards: list[chess.Board]) -> Iterator[Label]:
    """All are asked at once. python-chess's client would take longer over each than Stockfish does."""
    assert process.stdin
    assert process.stdout
    process.stdin.write("".join(f"position fen {board.fen()}\ngo depth {DEPTH}\n" for board in boards))
    process.stdin.flush()
    for _ in boards:
        last = ""
        while not (line := process.stdout.readline()).startswith("bestmove"):
            if not line:
                raise RuntimeError("Stockfish has stopped.")
            last = line
        unit, amount = last.partition(" score ")[2].split()[:2]
        score = int(amount) * (MOST if unit == "mate" else 1)
        yield Label(max(-MOST, min(score, MOST)), chess.Move.from_uci(line.split()[1]))


def wild_game(rng: Random) -> Game:
    """Both sides blunder, and the one that leads does so more often. It teaches what material is worth."""
    board = _ending(rng) if rng.random() < 0.4 else chess.Board()
    opening, patience = rng.randint(1, 8), rng.randint(8, 24)
    while _goes_on(board, patience):
        move = None
        if board.ply() >= opening:
            label = yield board
            if abs(label.score) > 1000 and rng.random() < 0.1:
                return
            move = label.best if rng.random() > (0.15 if label.score > 100 else 0.05) else None
        board.push(move or rng.choice(list(board.legal_moves)))


def close_game(rng: Random) -> Game:
    """Random moves are tried often, and stand only if they lose little. It teaches the finer points."""
    board, patience = _ending(rng) if rng.random() < 0.25 else chess.Board(), rng.randint(8, 20)
    label: Label | None = None
    while _goes_on(board, patience):
        label = label or (yield board)
        if abs(label.score) > 500 and rng.random() < 0.25:
            return
        if rng.random() < (0.7 if board.ply() < 6 else 0.3):
            trial = board.copy(stack=False)
            trial.push(rng.choice(list(board.legal_moves)))
            if _goes_on(trial, patience):
                reply = yield trial
                if -reply.score > min(label.score, 100) - 120:
                    board, label = trial, reply
                    continue
        board.push(label.best)
        label = None


def _goes_on(board: chess.Board, patience: int) -> bool:
    """The network is not asked about a rook or a queen against a bare king."""
    bare = any(pieces.bit_count() == 1 for pieces in board.occupied_co)
    settled = (bare and bool(board.rooks | board.queens)) or board.is_insufficient_material()
    return board.halfmove_clock < patience and any(board.legal_moves) and not settled


def _ending(rng: Random) -> chess.Board:
    officers = [chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.ROOK, chess.QUEEN]
    while True:
        board, pawns, others = chess.Board.empty(), rng.randint(0, 5), rng.randint(0, 2)
        for color in chess.COLORS:
            kinds = [chess.PAWN] * max(pawns + rng.randint(-1, 1), 0)
            kinds += rng.choices(officers, k=max(others + rng.choice([-1, 0, 0, 0, 1]), 0))
            for kind in (*kinds, chess.KING):
                ranks = [1, 1, 2, 2, 3, 3, 4, 5] if kind == chess.PAWN else [0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 7]
                square = chess.square(rng.randrange(8), rng.choice(ranks))
                board.set_piece_at(square if color else square ^ 56, chess.Piece(kind, color))
        if board.is_valid():
            return board
