"""The contract's rules against python-chess, perft counts and the cases that other contracts get wrong."""

import csv
from collections import Counter
from itertools import islice

import chess
import pytest

from plyproof.chain.contracts.artifacts import load_artifact
from plyproof.games.base import Outcome
from plyproof.games.chess import Chess
from plyproof.games.chess.packing import pack_move, pack_position, repetition_key
from tests.support.chess_contract import DATA, MOST_MOVES, ChessContract, played_boards, scattered_boards

GAME = Chess()
sweep = pytest.mark.sweep


@pytest.fixture(scope="module")
def contract(shared_anvil):
    return ChessContract(shared_anvil)


def table(name):
    return list(csv.DictReader((DATA / name).read_text("utf-8").splitlines(), delimiter="\t"))


def legal_moves(board):
    return GAME.moves(board) if GAME.outcome(board) is Outcome.ONGOING else []


def assert_agreement(contract, boards):
    """Every view of every board, and of each of its moves."""
    words = [pack_position(board) for board in boards]
    rows = [(word,) for word in words]
    found = zip(
        map(sorted, contract.moves(words)),
        contract.numbers("outcome", rows),
        contract.numbers("evaluate", rows),
        contract.words("repetitionKey", rows),
        strict=True,
    )
    steps, rows = [], []
    for board, word, views in zip(boards, words, found, strict=True):
        moves = legal_moves(board)
        expected = (
            sorted(map(pack_move, moves)),
            GAME.outcome(board),
            GAME.evaluate(board),
            repetition_key(board),
        )
        assert views == expected, board.fen()
        steps += [(board, move) for move in moves]
        rows += [(word, pack_move(move)) for move in moves]

    children = []
    answers = zip(steps, contract.call("play", rows), contract.numbers("isNoisy", rows), strict=True)
    for (board, move), played, noisy in answers:
        child = GAME.play(board, move)
        word, outcome, _ = played.words
        expected = pack_position(child), GAME.outcome(child), GAME.is_noisy(board, move)
        assert (word % 2**256, outcome, noisy) == expected, f"{board.fen()} {move}"
        children.append(expected[:2])
    # A match or a dispute would be stuck if a move could lead to a word that is then refused.
    assert contract.numbers("outcome", [(word,) for word, _ in children]) == [
        result for _, result in children
    ]


def features(board):
    moves, over = legal_moves(board), GAME.outcome(board) is not Outcome.ONGOING
    found = {
        "castling": any(map(board.is_castling, moves)),
        "en passant": any(map(board.is_en_passant, moves)),
        "promotion": any(move.promotion for move in moves),
        "double check": len(board.checkers()) > 1,
        "mate": over and board.is_checkmate(),
        "stalemate": over and board.is_stalemate(),
        "insufficient material": board.is_insufficient_material(),
        "100 plies": board.halfmove_clock == 100,
    }
    return [name for name, present in found.items() if present]


def test_the_constants(contract):
    assert contract.words("start", [()]) == [pack_position(chess.Board())]
    limits = GAME.limits
    assert contract.call("limits", [()])[0].words == (
        limits.max_depth,
        limits.max_extension,
        limits.enforced_depth,
    )
    assert len(load_artifact(GAME.artifact).runtime) <= 24_576


def test_random_games(contract):
    assert_agreement(contract, list(islice(played_boards(0), 0, 3_000, 3)))


def test_scattered_pieces(contract):
    boards = list(islice(scattered_boards(0), 1_200))
    assert len({feature for board in boards for feature in features(board)}) >= 7
    assert_agreement(contract, boards)


@sweep
@pytest.mark.parametrize("source", [played_boards, scattered_boards])
def test_25_000_positions(contract, source):
    boards, seen = source(1), Counter()
    for _ in range(25):
        batch = list(islice(boards, 1_000))
        assert_agreement(contract, batch)
        seen.update(feature for board in batch for feature in features(board))
    assert len(seen) == 8, seen


def test_extremes(contract):
    fens = [
        MOST_MOVES,
        "QQQQQQQQ/QRRBBNNK/8/8/8/8/nn6/kb6 w - - 0 1",
        # Sixteen pieces that can all move, and then sixteen captures that promote.
        "4k3/8/8/8/PPPPPPPP/8/8/RNBQKBNR w KQ - 0 1",
        "rnbqnbrr/PPPPPPPP/8/8/8/k7/8/2K5 w - - 0 1",
        # The pawn that gives check is taken en passant, by either of two pawns or by the one not pinned.
        "8/8/8/2PpP3/4K3/8/8/k7 w - d6 0 1",
        "4r3/8/8/2PpP3/4K3/8/8/k7 w - d6 0 1",
        "8/1b6/8/3pP3/8/5K2/8/k7 w - d6 0 1",
        # Castling rights go with a captured rook, also when a promotion takes it.
        "r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R w KQkq - 0 1",
    ]
    boards = [chess.Board(fen) for fen in fens]
    assert_agreement(contract, boards + [board.mirror() for board in boards])


def test_every_entry_of_the_evaluations_tables(contract):
    # With and without enough officers to keep the kings in their shelters.
    armies = "8/8/8/8/8/8/8/8", "8/8/qq6/pp6/PP6/QQ6/8/8", "8/8/6qq/6pp/6PP/6QQ/8/8"
    boards = {}
    for army in armies:
        for kings in (chess.A1, chess.H8), (chess.H1, chess.A8), (chess.D1, chess.E8):
            for symbol in "PNBRQK":
                for square in chess.SQUARES:
                    board = chess.Board(f"{army} b - - 0 1")
                    board.set_piece_at(kings[1], chess.Piece(chess.KING, chess.BLACK))
                    board.set_piece_at(square, chess.Piece.from_symbol(symbol))
                    if symbol != "K":
                        board.set_piece_at(kings[0], chess.Piece(chess.KING, chess.WHITE))
                    if board.is_valid() and board.piece_at(square).symbol() == symbol:
                        boards.setdefault((symbol, square, bool(board.queens & board.occupied_co[0])), board)
    assert len({key[:2] for key in boards}) == 6 * 64 - 16
    both = [*boards.values(), *(board.mirror() for board in boards.values())]
    found = contract.numbers("evaluate", [(pack_position(board),) for board in both])
    assert found == [GAME.evaluate(board) for board in both]


@pytest.mark.parametrize("most", [100_000, pytest.param(5_000_000, marks=sweep)])
@pytest.mark.parametrize("case", table("perft.tsv"), ids=lambda case: case["name"])
def test_perft(contract, case, most):
    """The counts are those that Stockfish prints for `go perft`."""
    *inner, last = [count for count in map(int, case["nodes by depth"].split()) if count <= most]
    level = [pack_position(chess.Board(case["fen"]))]
    for count in inner:
        lists = zip(level, contract.moves(level), strict=True)
        level = contract.words("play", [(word, move) for word, moves in lists for move in moves])
        assert len(level) == count
    # An array's length is the second word of its encoding.
    assert sum(answer.words[1] for answer in contract.call("moves", [(word,) for word in level])) == last


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("case", table("chess-rule-cases.tsv"), ids=lambda case: case["case"])
def test_rule_cases(contract, case, mirrored):
    board = chess.Board(case["fen"])
    word = pack_position(board.mirror() if mirrored else board)
    outcomes = {
        "goes on": Outcome.ONGOING,
        "mate": Outcome.LOST,
        "stalemate": Outcome.DRAWN,
        "draw": Outcome.DRAWN,
    }
    if case["move"] == "-":
        assert contract.numbers("outcome", [(word,)]) == [outcomes[case["expected"]]]
        return
    move = pack_move(chess.Move.from_uci(case["move"])) ^ (56 | 56 << 6 if mirrored else 0)
    [answer] = contract.call("play", [(word, move)])
    if case["expected"] == "illegal":
        assert (answer.ok, answer.data) == (False, contract.error("IllegalMove", word, move))
    else:
        assert answer.words[1] == outcomes[case["expected"]]
