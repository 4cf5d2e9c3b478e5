"""The `replay` of chess-nn against its own `play`, a move at a time, and against python-chess."""

import random

import chess
import pytest
from eth_abi import decode
from web3.exceptions import ContractCustomError

from plyproof.chain.contracts.artifacts import load_artifact
from plyproof.games import Outcome, get_game
from plyproof.games.chess.packing import pack_move, pack_position
from tests.support.chess_contract import neural_contract, played_boards
from tests.support.gas.arena import longest_match
from tests.support.nodes import deploy_contract

GAME = get_game("chess-nn")
SHUFFLE = "Nf3 Nf6 Ng1 Ng8 "
ENDINGS = {
    "checkmate": "f3 e5 g4 Qh4#",
    "stalemate": "e3 a5 Qh5 Ra6 Qxa5 h5 h4 Rah6 Qxc7 f6 Qxd7+ Kf7 Qxb7 Qd3 Qxb8 Qh7 Qxc8 Kg6 Qe6",
    "insufficient material": (
        "e4 d5 exd5 Qxd5 Bd3 Qxa2 Bxh7 Qxb1 Bxg8 Qxc2 Bxf7+ Kxf7 Rxa7 Qxc1 Rxb7 Rxh2 Rxb8 Rxg2 Qxc1 Rxg1+ "
        "Rxg1 Rxb8 Qxc7 Rxb2 Qxc8 Rxd2 Qxf8+ Kxf8 Rxg7 Rxf2 Rxe7 Kxe7 Kxf2"
    ),
    "100 plies with no capture or pawn move": SHUFFLE * 25,
}
MATE_AT_THE_LIMIT = "f3 e6 g4 e5 " + "Nh3 Nh6 Ng1 Ng8 " * 24 + "Nc3 Nc6 Nb1 Qh4#"


@pytest.fixture(scope="module")
def rules(shared_anvil):
    return deploy_contract(shared_anvil, load_artifact(GAME.artifact)).functions


@pytest.fixture(scope="module")
def contract(shared_anvil):
    return neural_contract(shared_anvil)


def packed(numbers):
    """With scores, which must make no difference."""
    rng = random.Random(len(numbers))
    return b"".join(number.to_bytes(4) + rng.randbytes(2) for number in numbers)


def line_of(text):
    board = chess.Board()
    return [board.push_san(san) for san in text.split()]


def boards_of(moves):
    boards = [GAME.start]
    for move in moves:
        boards.append(GAME.play(boards[-1], move))
    return boards


def random_games(seed, count):
    boards = played_boards(seed)
    for _ in range(count):
        moves, board = [], next(boards)
        while not GAME.outcome(board):
            board = next(boards)
            moves.append(board.peek())
        yield moves


def assert_replays(rules, contract, moves):
    boards, numbers = boards_of(moves), [pack_move(move) for move in moves]
    positions, outcome = rules.replay(packed(numbers)).call()
    assert (positions, outcome) == ([pack_position(b) for b in boards], GAME.outcome(boards[-1]))
    played = [answer.words for answer in contract.call("play", zip(positions[:-1], numbers, strict=True))]
    assert [words[0] % 2**256 for words in played] == positions[1:]
    assert [words[1] for words in played] == [*[Outcome.ONGOING] * (len(moves) - 1), outcome][: len(moves)]


def assert_refuses(rules, contract, moves, number, then=()):
    word = pack_position(boards_of(moves)[-1])
    with pytest.raises(ContractCustomError) as refusal:
        rules.replay(packed([*map(pack_move, moves), number, *map(pack_move, then)])).call()
    data = bytes.fromhex(refusal.value.data[2:])
    assert decode(["uint256", "uint256"], data[4:]) == (word, number)
    [answer] = contract.call("play", [(word, number)])
    assert data.ljust(96, b"\0") == answer.data == contract.error("IllegalMove", word, number)


@pytest.mark.parametrize("count", [4, pytest.param(150, marks=pytest.mark.sweep)])
def test_random_games_whole_and_cut_short_and_spoilt(rules, contract, count):
    rng = random.Random(count)
    for moves in random_games(count, count):
        assert_replays(rules, contract, moves)
        cut = rng.randrange(len(moves))
        assert_replays(rules, contract, moves[:cut])
        board, number = boards_of(moves[:cut])[-1], pack_move(moves[cut])
        near = {number ^ 1 << bit for bit in (*rng.sample(range(15), 3), rng.randrange(15, 32))}
        for wrong in near.union(map(pack_move, board.pseudo_legal_moves)) - set(
            map(pack_move, board.legal_moves)
        ):
            assert_refuses(rules, contract, moves[:cut], wrong, moves[cut + 1 :])


def test_no_plies_give_the_start(rules, contract):
    assert_replays(rules, contract, [])


@pytest.mark.parametrize(
    ("ending", "text"), [*ENDINGS.items(), ("checkmate", MATE_AT_THE_LIMIT)], ids=lambda t: t[:12]
)
def test_each_ending_and_a_move_after_it(rules, contract, ending, text):
    moves = line_of(text)
    last = boards_of(moves)[-1]
    assert GAME.outcome(last) is not Outcome.ONGOING
    assert GAME.describe_ending(last) == ending
    assert last.halfmove_clock == 100 or len(moves) < 100
    assert_replays(rules, contract, moves)
    assert_refuses(rules, contract, moves, pack_move(next(iter(last.pseudo_legal_moves))))


def test_a_threefold_repetition_ends_nothing(rules, contract):
    assert_replays(rules, contract, line_of(SHUFFLE * 3 + "e4"))


def test_a_ply_costs_no_more_in_the_longest_match(rules, contract):
    moves = list(longest_match())
    assert_replays(rules, contract, moves)
    short, long = (
        rules.replay(packed([pack_move(m) for m in moves[:n]])).estimate_gas() for n in (100, 1000)
    )
    assert long < 10 * short
