"""The evaluation's terms, and that they are enough to finish a won game."""

from collections import Counter
from random import Random

import chess
import pytest

from plyproof.engines.chess.engine import ChessEngine
from plyproof.games import WIN, Outcome
from plyproof.games.chess import Chess
from tests.support.chess_contract import ChessContract

GAME = Chess()

# A rook is tempted to shuttle along its seventh rank in these, instead of making a waiting move.
SHUTTLES = ["8/4R3/8/4K3/8/4k3/8/8 b", "8/5R2/8/8/3K4/8/4k3/8 b", "8/6R1/8/8/2K5/8/2k5/8 b"]


@pytest.fixture(scope="module")
def engine():
    return ChessEngine(GAME, threads=1)


@pytest.mark.parametrize(
    ("fen", "score"),
    [
        (chess.STARTING_FEN, 0),
        # A pawn has gone from a square worth 5 to one worth 30.
        ("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1", -25),
        # 2,800 of officers: the kings want shelter, worth 75 on g1 and 45 on e8.
        ("3qk2r/8/8/8/8/8/8/3Q2KR w - - 0 1", 75 - 45),
        # 1,800: they want the centre, worth 10 on g1 and 25 on e8.
        ("3qk3/8/8/8/8/8/8/3Q2K1 w - - 0 1", 10 - 25),
        # A lead under 400 starts no hunt.
        ("4k3/p7/8/8/8/8/P7/B3K3 w - - 0 1", 335),
        # The kings are 7 nearer than opposite corners.
        ("4k3/p7/8/8/8/8/P7/R3K3 w - - 0 1", 530 + 10 * 7),
        # A bare king is chased, and e8 is 10 on the edge table.
        ("4k3/8/8/8/8/8/8/R3K3 w - - 0 1", 530 + 20 * (7 + 10)),
    ],
)
def test_worked_examples(engine, fen, score):
    for board in (chess.Board(fen), chess.Board(fen).mirror()):
        assert GAME.evaluate(board) == engine.value(board, 0) == score


def test_the_greatest_army_is_far_from_a_win():
    board = GAME.parse_position("QQQQQQQB/QQRRBNN1/8/8/8/7K/8/7k b - - 0 1")
    assert 10_000 < -GAME.evaluate(board) < WIN / 2


def test_all_three_agree_on_every_square_of_a_bare_king(engine, shared_anvil):
    boards = {}
    for army in ("8/8/8/8/8/8/8/KR6", "6RK/8/8/8/8/8/8/8"):
        for square in chess.SQUARES:
            board = chess.Board(f"{army} b - - 0 1")
            board.set_piece_at(square, chess.Piece(chess.KING, chess.BLACK))
            if board.is_valid() and GAME.outcome(board) is Outcome.ONGOING:
                boards[square] = board
    assert len(boards) == 64
    both = [*boards.values(), *(board.mirror() for board in boards.values())]
    expected = [GAME.evaluate(board) for board in both]
    assert [engine.value(board, 0) for board in both] == expected
    words = [(GAME.pack_position(board),) for board in both]
    assert ChessContract(shared_anvil).numbers("evaluate", words) == expected


def lone_kings(symbol, number, rng):
    """Random positions where a king and one piece, of either colour, are to move against a bare king."""
    while number:
        board = chess.Board.empty()
        for piece, square in zip(f"Kk{symbol}", rng.sample(chess.SQUARES, 3), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(piece))
        if board.is_valid():
            number -= 1
            yield board.mirror() if number % 2 else board


def check_mate(engine, board, rng, depth=None):
    """The bot mates a defender who looks seven plies ahead, and repeats whenever that is safe."""
    start, seen = board.fen(), Counter()
    while GAME.outcome(board) is Outcome.ONGOING:
        seen[GAME.repetition_key(board)] += 1
        assert max(seen.values()) < 3, f"a repetition from {start}"
        if board.occupied_co[board.turn].bit_count() > 1:
            move, _ = engine.choose(
                board, depth or engine.game.default_depth, engine.game.default_extension, rng, seen
            )
        else:
            scores = engine.scores(board, 7, 1)
            move = max(
                scores,
                key=lambda move: scores[move] + 1000 * seen[GAME.repetition_key(GAME.play(board, move))],
            )
        board = GAME.play(board, move)
    assert board.is_checkmate(), f"a draw from {start}"


@pytest.mark.parametrize("symbol", "QR")
@pytest.mark.parametrize("number", [30, pytest.param(1000, marks=pytest.mark.sweep)])
def test_one_piece_mates_a_bare_king(engine, symbol, number):
    rng = Random(number)
    for board in lone_kings(symbol, number, rng):
        check_mate(engine, board, rng)


@pytest.mark.parametrize("fen", SHUTTLES)
def test_a_rook_makes_its_waiting_move(engine, fen):
    for seed in range(3):
        check_mate(engine, chess.Board(fen), Random(seed))


@pytest.mark.parametrize("ahead", [True, False])
def test_only_the_side_ahead_avoids_repeating(engine, ahead):
    # The king's steps to d4 and to e4 are worth the same, whoever has the extra pawn.
    board = chess.Board(f"k7/p7/P7/{'P' if ahead else 'p'}7/{'8' if ahead else 'p7'}/4K3/8/8 w - - 0 1")
    score, (stale, fresh) = engine.best_moves(board, 1)
    assert (score > 0) == ahead
    seen = {GAME.repetition_key(GAME.play(board, stale)): 1}
    chosen = {engine.choose(board, 1, 0, Random(seed), seen) for seed in range(20)}
    assert chosen == ({(fresh, score)} if ahead else {(stale, score), (fresh, score)})
