"""What UCI's `go` asks for, and how much of a clock to spend on one move."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import chess

from plyproof.errors import InputError, quote

_NUMBERS = ("wtime", "btime", "winc", "binc", "movestogo", "movetime", "depth", "nodes", "mate")
_WORDS = (*_NUMBERS, "infinite", "ponder", "searchmoves")

_RESERVE = 0.1
"""Seconds of a clock that are never planned for: stopping a search and passing on its move take time."""
_STOPPING = 0.03
_HORIZON = 30
"""The moves over which a clock is spread, unless it is refilled sooner."""


@dataclass
class Go:
    numbers: dict[str, int] = field(default_factory=dict)
    infinite: bool = False
    ponder: bool = False
    moves: list[chess.Move] = field(default_factory=list)
    """The moves to choose among. Empty for all."""
    faults: list[str] = field(default_factory=list)
    """What was left out. A `go` must be answered all the same."""

    def depth(self, most: int) -> int:
        mate = 2 * self.numbers["mate"] - 1 if "mate" in self.numbers else most
        return max(min(self.numbers.get("depth", most), mate, most), 1)

    def seconds(self, turn: chess.Color) -> tuple[float, float]:
        """The time after which no depth is begun, and the time at which the search is abandoned."""
        side = "w" if turn == chess.WHITE else "b"
        begin = end = math.inf
        if f"{side}time" in self.numbers:
            usable = max(self.numbers[f"{side}time"] / 1000 - _RESERVE, 0)
            moves = min(max(self.numbers.get("movestogo", 0), 0) or _HORIZON, _HORIZON)
            share = usable / moves + max(self.numbers.get(f"{side}inc", 0), 0) / 2000
            # An increment comes after the move, so it cannot be spent beyond what is on the clock.
            end = min(2.5 * share, usable / 2)
            # A depth takes several times as long as all those before it.
            begin = min(share, end) / 2
        if "movetime" in self.numbers:
            end = min(end, self.numbers["movetime"] / 1000 - _STOPPING)
        return min(begin, end), end


def read_go(words: Sequence[str], board: chess.Board) -> Go:
    go, key = Go(), ""
    for word in words:
        try:
            if word in _WORDS:
                key = word
                go.infinite |= word == "infinite"
                go.ponder |= word == "ponder"
            elif key == "searchmoves":
                go.moves.append(read_uci_move(board, word))
            elif key in _NUMBERS:
                name, key = key, ""
                go.numbers[name] = read_number(name, word)
        except InputError as error:
            go.faults.append(str(error))
    return go


def read_number(name: str, text: str) -> int:
    if not (text.removeprefix("-").isdecimal() and len(text) <= 20):
        raise InputError(f"{name} takes a whole number, not {quote(text)}.")
    return int(text)


def read_uci_move(board: chess.Board, text: str) -> chess.Move:
    try:
        move = board.parse_uci(text.lower())
    except ValueError:
        move = chess.Move.null()
    if not move:
        raise InputError(f"{quote(text)} is not a legal move at {board.fen()}.")
    return chess.Move(move.from_square, _castled(board, move), move.promotion)


def _castled(board: chess.Board, move: chess.Move) -> chess.Square:
    """Where the piece lands: some programs write castling as the king taking its rook."""
    if not board.is_castling(move):
        return move.to_square
    return move.from_square + (2 if board.is_kingside_castling(move) else -2)
