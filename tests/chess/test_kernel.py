"""The kernel gives the definition's values, whatever it is asked and however it is set up."""

from functools import cache
from pathlib import Path
from random import Random

import chess
import pytest

from plyproof.engines import engine_for
from plyproof.engines.base import GenericEngine
from plyproof.engines.chess.engine import ChessEngine
from plyproof.errors import InputError, InvalidPosition
from plyproof.games.base import WIN, Outcome, final_score
from plyproof.games.chess import Chess
from plyproof.search.reference import value

GAME = Chess()
DATA = Path(__file__).parent.parent / "data"
BENCH = (DATA / "chess-bench.fen").read_text().splitlines()
RULE_CASES = sorted(
    {row.split("\t")[1] for row in (DATA / "chess-rule-cases.tsv").read_text().splitlines()[1:]}
)
TRAPS = {
    "promotions and castling": "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "castling mates": "8/8/8/8/2p1p3/2pkp3/8/R3K1N1 w Q - 0 1",
    "en passant mates": "5K2/8/2qk4/2nPp3/3r4/6B1/B7/3R4 w - e6 0 1",
    "en passant takes the checker": "8/8/8/2k5/3Pp3/8/8/4K3 b - d3 0 1",
    "a king's step uncovers mate": "kb6/p7/K7/8/8/8/6P1/7B w - - 0 1",
    "a capture stalemates": "7k/5p2/8/5K2/2Q5/8/8/8 w - - 0 1",
    "the loser blocks the last pawn": "6bk/5prp/5PpP/p5P1/8/8/1K6/B7 w - - 0 1",
    "a queen would stalemate": "8/5P1k/5K2/8/8/8/8/8 w - - 0 1",
    "a capture leaves a lone knight": "8/8/4k3/3r4/8/2N5/8/K7 w - - 0 1",
    "bishops on one colour": "8/8/2b1k3/3p4/8/1B6/8/K7 w - - 0 1",
    "a knight each": "kn6/8/1K6/3N4/8/8/8/8 w - - 0 1",
    "the loser runs out the clock": "6k1/pp3ppp/8/3q4/8/8/5PPP/6K1 w - - 99 90",
    "a capture leaves a bare king": "8/8/4k3/8/1p6/8/8/KR6 w - - 0 1",
    "a trade starts the endgame": "3qr1k1/5ppp/8/8/8/8/5PPP/3QR1K1 b - - 0 1",
}


@pytest.fixture(scope="module")
def engine():
    """One engine for every test, so that its table is full of other searches' entries."""
    return ChessEngine(GAME)


@cache
def played(seed, games):
    """Every eleventh position of random games, and the last few of each."""
    rng, found = Random(seed), []
    for _ in range(games):
        line = [GAME.start]
        while GAME.outcome(line[-1]) is Outcome.ONGOING:
            line.append(GAME.play(line[-1], rng.choice(GAME.moves(line[-1]))))
        found += line[5::11] + line[-4:]
    return found


def scattered(seed, number):
    """A few pieces near each other, often with little time left: games end at every turn here."""
    rng = Random(seed)
    while number:
        board = chess.Board.empty()
        symbols = ["K", "k", *rng.choices("PPPNBRQpppnbrq", k=rng.randint(1, 6))]
        squares = [square for square in chess.SQUARES if square % 8 < 4 and square >= 24]
        for symbol, square in zip(symbols, rng.sample(squares, len(symbols)), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        board.turn, board.halfmove_clock = rng.random() < 0.5, rng.choice([0, 0, 96, 97, 98, 99, 100])
        try:
            yield GAME.parse_position(board.fen())
        except InvalidPosition:
            continue
        number -= 1


def check(engine, board, terms, judge):
    for depth, extension in terms:
        expected = judge(board, depth, extension)
        assert engine.value(board, depth, extension) == expected, (board.fen(), depth, extension)


def reference(board, depth, extension):
    return value(GAME, board, depth, extension)


def test_chess_gets_the_kernel_but_a_variant_does_not():
    class Materialist(Chess):
        def evaluate(self, position):
            return 0

    assert isinstance(engine_for(GAME), ChessEngine)
    assert isinstance(engine_for(Materialist()), GenericEngine)


@pytest.mark.parametrize("fen", [*TRAPS.values(), *RULE_CASES])
def test_traps_match_the_unpruned_reference(engine, fen):
    board = GAME.parse_position(fen)
    for side in (board, board.mirror()):
        check(engine, side, [(-2, 2), (-1, 3), (0, 0), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)], reference)


def test_played_positions_match_the_unpruned_reference(engine):
    for board in played(1, 4):
        check(engine, board, [(0, 0), (0, 3), (1, 0), (1, 1), (2, 0)], reference)


def test_scattered_positions_match_the_unpruned_reference(engine):
    for board in scattered(2, 200):
        check(engine, board, [(0, 2), (1, 0), (1, 2), (2, 1)], reference)


@pytest.mark.parametrize("fen", [*BENCH, *TRAPS.values()])
def test_the_generic_search_agrees_to_depth_four(engine, fen):
    check(engine, chess.Board(fen), [(3, 0), (4, 0), (3, 4), (4, 2)], GenericEngine(GAME).value)


def test_the_generic_search_agrees_in_endings(engine):
    for board in scattered(3, 40):
        check(engine, board, [(3, 2), (4, 0), (5, 1)], GenericEngine(GAME).value)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(10, 14))
def test_many_more_positions(engine, seed):
    for board in [*played(seed, 4), *scattered(seed, 500)]:
        check(engine, board, [(2, 2)] if board.occupied.bit_count() < 12 else [(1, 2)], reference)
        check(engine, board, [(3, 4), (4, 0), (4, 4)], GenericEngine(GAME).value)


@pytest.mark.parametrize("make", [ChessEngine, GenericEngine])
@pytest.mark.parametrize("clocks", [range(92, 101), range(100, 91, -1)])
def test_the_table_tells_clocks_apart(make, clocks):
    """White mates on the third ply, unless the hundredth comes first."""
    engine = make(GAME)
    for clock in clocks:
        board = chess.Board(f"7k/8/5K2/8/8/8/8/R7 w - - {clock} 90")
        assert engine.value(board, 4) == (WIN + 1 if clock <= 97 else 0), clock


def test_the_table_tells_rights_apart(engine):
    for fen, right in [(TRAPS["castling mates"], " Q "), (TRAPS["en passant mates"], " e6 ")]:
        with_right, without = chess.Board(fen), chess.Board(fen.replace(right, " - "))
        for board in (with_right, without, with_right):
            check(engine, board, [(2, 0)], reference)
        assert engine.value(with_right, 2) != engine.value(without, 2)


def test_scores_and_ties_match_the_reference(engine):
    tied = 0
    for board in [*played(4, 1)[::2], *scattered(5, 40)]:
        if GAME.outcome(board) is Outcome.ONGOING:
            scores = {move: -reference(GAME.play(board, move), 1, 1) for move in GAME.moves(board)}
            best = max(scores.values())
            ties = [move for move, score in scores.items() if score == best]
            assert engine.best_moves(board, 2, 1) == (best, ties), board.fen()
            assert engine.scores(board, 2, 1) == scores, board.fen()
            tied += len(ties) > 1
    assert tied > 5


@pytest.mark.parametrize(("depth", "extension"), [(5, 0), (6, 4)])
def test_the_line_leads_to_the_score(engine, depth, extension):
    for board in map(chess.Board, [*BENCH, *TRAPS.values()]):
        result = engine.search(board, depth, extension)
        assert (result.move, result.depth) == (result.line[0], depth)
        for ply, move in enumerate(result.line):
            assert move in GAME.moves(board)
            assert ply < depth or GAME.is_noisy(board, move)
            board = GAME.play(board, move)
        outcome, left = GAME.outcome(board), depth - len(result.line)
        assert outcome is not Outcome.ONGOING or -extension <= left <= 0
        leaf = GAME.evaluate(board) if outcome is Outcome.ONGOING else final_score(outcome, left)
        assert result.score == leaf * (-1) ** len(result.line)


@pytest.mark.parametrize(("threads", "table_bytes"), [(1, 0), (4, 4096), (4, 1 << 24)])
def test_threads_and_table_size_never_change_the_answer(threads, table_bytes):
    for board in map(chess.Board, BENCH):
        expected = ChessEngine(GAME, threads=1).best_moves(board, 6, 4)
        assert ChessEngine(GAME, threads=threads, table_bytes=table_bytes).best_moves(board, 6, 4) == expected


def test_the_position_with_the_most_moves(engine):
    board = GAME.parse_position("R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1")
    assert len(GAME.moves(board)) == 218
    assert engine.best_moves(board, 2, 2) == GenericEngine(GAME).best_moves(board, 2, 2)


@pytest.mark.parametrize(
    ("fen", "depth", "extension", "cause"),
    [
        (BENCH[0], 0, 0, "at least 1"),
        (BENCH[0], 16, 0, "to 15, not 16"),
        (BENCH[0], 1, 16, "to 15, not 16"),
        (BENCH[0], 1, -1, "to 15, not -1"),
        ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", 2, 0, "game is over"),
    ],
)
def test_impossible_searches_are_refused(engine, fen, depth, extension, cause):
    with pytest.raises(InputError, match=cause):
        engine.search(chess.Board(fen), depth, extension)


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        (chess.Board.empty(), "no kings"),
        (chess.Board("4k3/4R3/8/8/8/8/8/4K3 w - - 0 1"), "has just moved is in check"),
        (chess.Board("QQQQQQBk/Q5RB/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1"), "promoted pieces"),
        (chess.Board.from_chess960_pos(0), "Chess960"),
    ],
)
def test_a_board_that_no_parser_has_checked_is_refused(engine, board, cause):
    with pytest.raises(InvalidPosition, match=cause):
        engine.value(board, 2)
