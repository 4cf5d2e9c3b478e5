"""The chess contract on anvil, asked about many positions at once, and seeded positions to ask about."""

import random
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import chess
import requests
from eth_utils.crypto import keccak

from plyproof.chain.contracts.artifacts import data_creation, load_artifact
from plyproof.games.chess import Chess, network
from plyproof.games.chess.game import NeuralChess
from plyproof.games.chess.packing import position_fault
from tests.support.probe import GAME_ADDRESS, Probe

DATA = Path(__file__).parents[1] / "data"
MOST_MOVES = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"
"""218 moves, the most known for a position that a game can reach."""

_MOVES = "0x" + keccak(text="moves(uint256)")[:4].hex()
_BATCH = 500


class ChessContract(Probe):
    """A probe that can also read whole lists of moves."""

    def __init__(
        self, url: str, path: Path = Chess.artifact, others: Mapping[str, bytes] | None = None
    ) -> None:
        artifact = load_artifact(path)
        super().__init__(url, artifact, others)
        self._node, self._address = url, "0x" + keccak(artifact.runtime)[:20].hex()
        self._batch("anvil_setCode", [[self._address, "0x" + artifact.runtime.hex()]])

    def numbers(self, function: str, rows: Iterable[tuple[int, ...]]) -> list[int]:
        """The first word of each answer, signed."""
        return [answer.words[0] for answer in self.call(function, rows)]

    def words(self, function: str, rows: Iterable[tuple[int, ...]]) -> list[int]:
        """The first word of each answer, unsigned."""
        return [number % 2**256 for number in self.numbers(function, rows)]

    def moves(self, words: Iterable[int]) -> list[list[int]]:
        calls: list[object] = [
            [{"to": self._address, "data": f"{_MOVES}{word:064x}"}, "latest"] for word in words
        ]
        replies = (
            reply
            for at in range(0, len(calls), _BATCH)
            for reply in self._batch("eth_call", calls[at : at + _BATCH])
        )
        # A reply is 0x, the array's offset and length, and then its items.
        return [[int(reply[at : at + 64], 16) for at in range(130, len(reply), 64)] for reply in replies]

    def _batch(self, method: str, calls: list[object]) -> list[str]:
        body = [{"jsonrpc": "2.0", "id": n, "method": method, "params": call} for n, call in enumerate(calls)]
        replies = sorted(requests.post(self._node, json=body).json(), key=lambda reply: reply["id"])
        errors = [reply["error"] for reply in replies if "error" in reply]
        assert not errors, errors[0]
        return [reply["result"] for reply in replies]


def weights_address(game: str) -> str:
    """Where the contract of chess-nn at this address keeps its weights."""
    creation = keccak(data_creation(network.WEIGHTS_FILE.read_bytes()))
    return "0x" + keccak(b"\xff" + bytes.fromhex(game[2:]) + bytes(32) + creation)[12:].hex()


def neural_contract(url: str, weights: bytes | None = None) -> ChessContract:
    """With the shipped weights, or with others in their place, which only a test's node allows."""
    code = b"\0" + (weights or network.WEIGHTS_FILE.read_bytes())
    return ChessContract(url, NeuralChess.artifact, {weights_address(GAME_ADDRESS): code})


def bench_boards() -> list[chess.Board]:
    return [chess.Board(fen) for fen in (DATA / "chess-bench.fen").read_text("utf-8").splitlines()]


def played_boards(seed: int) -> Iterator[chess.Board]:
    """Every position of an endless series of random games, the final ones included."""
    game, rng = Chess(), random.Random(seed)
    while True:
        board = game.start
        yield board
        while not game.outcome(board):
            moves = game.moves(board)
            # Left to chance alone, few games would castle or capture en passant.
            rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
            board = game.play(board, rng.choice(rare if rare and rng.random() < 0.5 else moves))
            yield board


def scattered_board(rng: random.Random) -> chess.Board:
    """Pieces thrown on a board, with rights that fit them. It may not be a position."""
    board = chess.Board.empty()
    kinds = rng.choice(["pnbrq", "ppppnbrq", "ppppprb", "qqr", "b", "bn", "n"])
    for square in rng.sample(chess.SQUARES, rng.choice([1, 2, 3, 6, 10, 16, 24])):
        symbol = rng.choice(kinds + kinds.upper())
        if symbol not in "pP" or not chess.BB_SQUARES[square] & chess.BB_BACKRANKS:
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
    board.turn = rng.random() < 0.5
    board.halfmove_clock = rng.choice([0, 0, 0, rng.randrange(101), 98, 99])

    if rng.random() < 0.3:
        file, rank, ahead = rng.randrange(8), *((4, 8) if board.turn else (3, -8))
        victim = chess.square(file, rank)
        board.set_piece_at(victim, chess.Piece(chess.PAWN, not board.turn))
        board.remove_piece_at(victim + ahead)
        board.remove_piece_at(victim + 2 * ahead)
        board.ep_square = victim + ahead
        for beside in (file - 1, file + 1):
            if 0 <= beside < 8 and rng.random() < 0.7:
                board.set_piece_at(chess.square(beside, rank), chess.Piece(chess.PAWN, board.turn))

    for color, home in (chess.WHITE, chess.E1), (chess.BLACK, chess.E8):
        if rng.random() < 0.3:
            board.set_piece_at(home, chess.Piece(chess.KING, color))
            for corner in rng.sample([home - 4, home + 3], rng.choice([1, 2])):
                board.set_piece_at(corner, chess.Piece(chess.ROOK, color))
                board.castling_rights |= chess.BB_SQUARES[corner]
        else:
            free = [square for square in chess.SquareSet(~board.occupied) if square != board.ep_square]
            board.set_piece_at(rng.choice(free), chess.Piece(chess.KING, color))
    return board


def lopsided_boards(seed: int) -> Iterator[chess.Board]:
    """Each side has nothing, one piece, or a whole army whose pawns may all have become one piece."""
    rng = random.Random(seed)
    while True:
        board = chess.Board.empty()
        board.turn, board.halfmove_clock = rng.random() < 0.5, rng.randrange(101)
        armies = ["", rng.choice("pnbrq"), *("qrrbbnn" + 8 * kind for kind in ("q", rng.choice("pnbr")))]
        symbols = "Kk" + rng.choice(armies).upper() + rng.choice(armies)
        for symbol, square in zip(symbols, rng.sample(chess.SQUARES, 32), strict=False):
            if symbol not in "pP" or not chess.BB_SQUARES[square] & chess.BB_BACKRANKS:
                board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        if position_fault(board) is None:
            yield board


def scattered_boards(seed: int) -> Iterator[chess.Board]:
    """Positions that the contract accepts, though most could arise in no game: triple checks, for one."""
    rng = random.Random(seed)
    while True:
        board = scattered_board(rng)
        if position_fault(board) is None and not board.status() & chess.STATUS_INVALID_EP_SQUARE:
            yield board
