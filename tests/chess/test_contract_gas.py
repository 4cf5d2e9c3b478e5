"""Gas is deterministic, so its ceilings are tests. docs/chess-contract.md argues the enforced worst case."""

import statistics
from itertools import islice

import chess
import pytest

from plyproof.chain.contracts.artifacts import arena_artifact
from plyproof.chain.contracts.records import Mode
from plyproof.games.chess import Chess
from plyproof.games.chess.packing import pack_move, pack_position
from tests.support.chess_contract import ChessContract, scattered_boards
from tests.support.gas.chess_calls import CROWDED, dearest_verify, game_rows, gas_of, searches, true_claim
from tests.support.gas.ledger import Ledger

GAME = Chess()
TRANSACTION_GAS = 2**24
# What the argument allows for one position and for one list of moves.
POSITION_GAS, LIST_GAS = 40_000, 1_500_000


@pytest.fixture(scope="module")
def contract(shared_anvil):
    return ChessContract(shared_anvil)


def test_the_rules_alone(contract):
    assert statistics.median(gas_of(contract, "play", game_rows())) <= 15_000


def test_a_stored_move(anvil):
    ledger = Ledger(anvil, arena_artifact())
    ledger.deploy_game(GAME)
    arena, bot = ledger.arena, ledger.register(ledger.terms(GAME, Mode.BONDED, 6, 4))
    ledger.send(ledger.player, arena.open(bot, bot_first=False))
    receipts = []
    for _, move in game_rows():
        match = ledger.last_match()
        if match.bot_to_move:
            receipts.append(ledger.send(ledger.operator, arena.claim(match, move, -1)))
        else:
            receipts.append(ledger.send(ledger.player, arena.play(match, move)))
    assert statistics.median(receipt.gas for receipt in receipts) <= 70_000


@pytest.mark.parametrize(
    ("depth", "extension"),
    [(1, 0), (2, 0), (1, 4), *(pytest.param(*deep, marks=pytest.mark.sweep) for deep in [(3, 0), (2, 4)])],
)
def test_a_node_at_each_benchmark_position(contract, depth, extension):
    assert max(gas / nodes for gas, nodes in searches(contract, depth, extension)) <= 12_000


def test_depth_2_fits_in_a_transaction_on_the_benchmark_positions(contract):
    assert dearest_verify(contract, 2) < TRANSACTION_GAS - 100_000


def test_the_allowances_of_the_worst_case_argument(contract):
    """The two fixed positions are the dearest that hill climbing found for `outcome` and for `moves`."""
    assert (GAME.limits.enforced_depth, GAME.limits.enforced_extension) == (1, 0)
    fens = [
        "1B2QqnQ/4q1q1/1KbQ2rb/RRr1k1qQ/q2B4/2Q1q1n1/1Q5Q/Q2rQ1bb b - - 0 1",
        "n1n1q2R/1PqP2N1/1Q3qQ1/q3Q2q/2Q1q2Q/R3qQq1/bq1QrB2/kB1N1Kbr w - - 0 1",
    ]
    rows = [(pack_position(board),) for board in [*map(chess.Board, fens), *islice(scattered_boards(4), 500)]]
    # Reading a word costs more than making a move, and 3,000 is allowed for the evaluation and the search.
    assert max(gas_of(contract, "outcome", rows)) + 3_000 < POSITION_GAS
    assert max(gas_of(contract, "moves", rows)) < LIST_GAS


@pytest.mark.parametrize("fen", CROWDED)
def test_an_enforced_claim_on_a_crowded_board(contract, fen):
    board = chess.Board(fen)
    [gas] = gas_of(contract, "check", [true_claim(contract, pack_position(board))])
    assert gas < TRANSACTION_GAS // 5


@pytest.mark.parametrize(
    ("depth", "extension", "fen", "move", "score"),
    [
        (2, 0, "NB3Nk1/1QqQ1r2/q1q3b1/2Q5/Q1q1Q1bK/1Q1q2Q1/q1Qp1Qq1/RrB1q2n w - - 0 1", "a8c7", 350),
        (1, 1, "4N1k1/qQqQ1rn1/6b1/nqQ4Q/Q1q3bK/qQ2q1Q1/1NQpBQq1/R1R1qr1B w - - 0 1", "b2c4", 360),
    ],
)
def test_no_deeper_search_could_be_enforced(contract, depth, extension, fen, move, score):
    """In each position the move is the only optimal one, so an enforced bot would have no claim to make."""
    claim = pack_position(chess.Board(fen)), pack_move(chess.Move.from_uci(move)), score
    [answer] = contract.call("check", [(*claim, depth, extension, 0)])
    assert answer.words[0]
    assert answer.gas > TRANSACTION_GAS
