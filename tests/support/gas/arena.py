"""What the arena costs: Prague receipts on anvil, and the same work computed at Glamsterdam's prices."""

import re
import statistics
from collections.abc import Iterator

import chess
import chess.pgn

from plyproof.chain.contracts.records import DAY, HOUR, Attack, Bot, DisputeVerdict, Ending, Mode
from plyproof.engines import engine_for
from plyproof.engines.hints import hints_for
from plyproof.games import AnyGame, Outcome, get_game
from plyproof.games.base import MAX_PLIES
from tests.support.gas.ledger import Cost, Ledger, total
from tests.support.nodes import ROOT

SNAPSHOT = ROOT / "benchmarks" / "gas.tsv"
MANUAL = ROOT / "docs" / "benchmarks.md"
TABLE = re.compile(r"^\| operation .*\n(\|.*\n)*", re.MULTILINE)
COLUMNS = (
    "operation",
    "gas",
    "new slots",
    "rewritten slots",
    "code bytes",
    "calldata bytes",
    "Glamsterdam (computed)",
)
TICTACTOE, FINGERS, CHESS, CHESS_NN = map(get_game, ("tictactoe", "fingers", "chess", "chess-nn"))
DISPUTE_DEPTHS, EXTENSION = (2, 4, 6, 8), 4
NEURAL_SEARCHES = (8, 6), (9, 8)

FALSE_SCORE = -20_000
"""No evaluation is this low and no loss this high, so the claim is false wherever it is made."""

DISPUTED_PLY = 41
"""A middle game with enough captures for the extension to run its full length."""

Rows = Iterator[tuple[str, Cost]]


def median(costs: list[Cost]) -> Cost:
    return statistics.median_high(costs)


def drawn_match(ledger: Ledger, bot: Bot, opening: int, hinted: bool) -> list[Cost]:
    """The nine transactions of a tic-tac-toe draw. After the opening, each side takes its first best move."""
    arena, engine = ledger.arena, engine_for(TICTACTOE)
    costs = [ledger.pay(ledger.player, arena.open_and_play(bot, opening))]
    position = TICTACTOE.play(TICTACTOE.start, opening)
    while TICTACTOE.outcome(position) is Outcome.ONGOING:
        match = ledger.last_match()
        score, (move, *_) = engine.best_moves(position, 9)
        if match.bot_to_move:
            hints = hints_for(engine, position, move, 9) if hinted else 0
            costs.append(ledger.pay(ledger.operator, arena.claim(match, move, score, hints)))
        else:
            costs.append(ledger.pay(ledger.player, arena.play(match, move)))
        position = TICTACTOE.play(position, move)
    if ledger.last_match().ending is not Ending.DRAWN:
        raise RuntimeError("Best play did not draw.")
    return costs


def tictactoe(ledger: Ledger) -> Rows:
    def dearest(mode: Mode, hinted: bool) -> tuple[list[Cost], list[Cost]]:
        """The draw after the dearest of the nine openings, and then the same draw again."""
        with ledger.scratch():
            bot = ledger.register(ledger.terms(TICTACTOE, mode, 9))
            matches = [drawn_match(ledger, bot, opening, hinted) for opening in range(9)]
            first = max(matches, key=total)
            return first, drawn_match(ledger, bot, matches.index(first), hinted)

    bonded, _ = dearest(Mode.BONDED, hinted=False)
    enforced, repeated = dearest(Mode.ENFORCED, hinted=True)
    unhinted, _ = dearest(Mode.ENFORCED, hinted=False)
    yield "tic-tac-toe: opening with the first move", bonded[0]
    yield "tic-tac-toe: a player's move, median", median(bonded[2::2])
    yield "tic-tac-toe: a bonded claim, median", median(bonded[1::2])
    yield "tic-tac-toe: an enforced first reply", enforced[1]
    yield "tic-tac-toe: an enforced first reply, remembered", repeated[1]
    yield "tic-tac-toe: a bonded match", total(bonded)
    yield "tic-tac-toe: an enforced match", total(enforced)
    yield "tic-tac-toe: an enforced match, no hints", total(unhinted)
    yield "tic-tac-toe: an enforced match, seen before", total(repeated)


def upkeep(ledger: Ledger) -> Rows:
    """A bot's life, with each way for a match to end without the rules."""
    arena, operator, player = ledger.arena, ledger.operator, ledger.player
    yield "register, enforced", ledger.pay(operator, arena.register(ledger.terms(FINGERS, Mode.ENFORCED, 4)))
    bonded = ledger.terms(TICTACTOE, Mode.BONDED, 9)
    yield "register, bonded", ledger.pay(operator, arena.register(bonded))
    bot = arena.bot(arena.counts().bots)
    yield "open", ledger.pay(player, arena.open(bot, bot_first=True))
    yield "resign", ledger.pay(player, arena.resign(ledger.last_match()))
    ledger.send(player, arena.open(bot, bot_first=True))
    ledger.rpc("evm_increaseTime", HOUR + 1)
    yield "claimTime", ledger.pay(player, arena.claim_time(ledger.last_match()))
    ledger.send(player, arena.open(bot, bot_first=True))
    yield "setPaused", ledger.pay(operator, arena.set_paused(bot, True))
    yield "retire", ledger.pay(operator, arena.retire(bot))
    yield "award", ledger.pay(player, arena.award(ledger.last_match()))
    ledger.rpc("evm_increaseTime", DAY)
    yield "releaseBond", ledger.pay(operator, arena.release_bond(bot))
    yield "withdraw", ledger.pay(operator, arena.withdraw(operator))


def recorded_game() -> list[chess.Move]:
    with (ROOT / "tests" / "data" / "kasparov-deep-blue-1997-1.pgn").open(encoding="utf-8") as file:
        game = chess.pgn.read_game(file)
    assert game is not None
    return list(game.mainline_moves())


def capture_lines(board: chess.Board, length: int) -> Iterator[list[chess.Move]]:
    if length == 0:
        yield []
        return
    for move in sorted(CHESS.noisy_moves(board), key=chess.Move.uci):
        yield from ([move, *rest] for rest in capture_lines(CHESS.play(board, move), length - 1))


def whole_dispute(ledger: Ledger, game: AnyGame, depth: int, extension: int) -> list[Cost]:
    """The line follows the recorded game to the full depth, then captures to the end of the extension."""
    arena, moves = ledger.arena, recorded_game()
    bot = ledger.register(ledger.terms(game, Mode.BONDED, depth, extension))
    replay = ledger.play_out(game, bot, moves[:DISPUTED_PLY], FALSE_SCORE)
    board, line = replay.plies[-1].position, moves[DISPUTED_PLY - 1 :][:depth]
    for move in line:
        board = CHESS.play(board, move)
    first, *rest = map(CHESS.pack_move, line + next(capture_lines(board, extension)))

    challenge = arena.challenge(bot, ledger.last_match(), replay.proof(DISPUTED_PLY), Attack.BETTER, first)
    costs = [ledger.pay(ledger.challenger, challenge)]
    for number in rest:
        dispute = arena.dispute(1)
        sender = ledger.challenger if dispute.challenger_to_move else ledger.operator
        costs.append(ledger.pay(sender, arena.argue(dispute, number)))
    if (arena.dispute(1).verdict, arena.dispute(1).step) != (DisputeVerdict.REFUTED, depth + extension):
        raise RuntimeError("The line did not refute the claim at its last ply.")
    return costs


def neural_dispute(ledger: Ledger, depth: int, extension: int) -> Rows:
    costs = whole_dispute(ledger, CHESS_NN, depth, extension)
    yield f"chess-nn dispute: all {len(costs)} plies at depth {depth}", total(costs)


def chess_dispute(ledger: Ledger, depth: int) -> Rows:
    costs = whole_dispute(ledger, CHESS, depth, EXTENSION)
    yield f"chess dispute: all {len(costs)} plies at depth {depth}", total(costs)
    if depth == DISPUTE_DEPTHS[-1]:
        yield "chess dispute: the challenge", costs[0]
        yield "chess dispute: a move in the line, median", median(costs[1:-1])
        yield "chess dispute: the move that slashes", costs[-1]


def chess_moves(ledger: Ledger) -> Rows:
    arena = ledger.arena
    bot = ledger.register(ledger.terms(CHESS, Mode.BONDED, 8, EXTENSION))
    replay = ledger.play_out(CHESS, bot, recorded_game(), 0)
    receipts = (arena.node.receipt(ply.step.tx) for ply in replay.plies[1::2] if ply.step.tx)
    yield "chess: a player's move, median", median([ledger.cost(receipt) for receipt in receipts if receipt])


def longest_match() -> Iterator[chess.Move]:
    """The kings' knights go out and back, and a pawn steps forward before the fifty-move rule can end it."""
    board = CHESS.start
    for _ in range(MAX_PLIES):
        legal = {move.uci(): move for move in CHESS.moves(board)}
        if board.halfmove_clock < 90:
            move = next(legal[uci] for uci in ("g1f3", "f3g1", "g8f6", "f6g8") if uci in legal)
        else:
            move = legal[min(uci for uci in legal if board.is_zeroing(legal[uci]) and uci[0] == uci[2])]
        yield move
        board = CHESS.play(board, move)


def oldest_claim(ledger: Ledger) -> Rows:
    bot = ledger.register(ledger.terms(CHESS, Mode.BONDED, 8, EXTENSION))
    proof = ledger.play_out(CHESS, bot, longest_match(), FALSE_SCORE).proof(1)
    if ledger.last_match().ending is not Ending.PLY_LIMIT:
        raise RuntimeError("The match did not reach the last ply.")
    challenge = ledger.arena.challenge(bot, ledger.last_match(), proof, Attack.BETTER, proof.move)
    yield "chess dispute: challenging ply 1 of 1,000", ledger.pay(ledger.challenger, challenge)


def measure(ledger: Ledger) -> dict[str, Cost]:
    for game in (TICTACTOE, FINGERS, CHESS, CHESS_NN):
        ledger.deploy_game(game)
    costs = {f"deploy {name}": cost for name, cost in ledger.deployments.items()}
    disputes = [chess_dispute(ledger, depth) for depth in DISPUTE_DEPTHS]
    neural = [neural_dispute(ledger, *search) for search in NEURAL_SEARCHES]
    for scenario in (
        upkeep(ledger),
        tictactoe(ledger),
        chess_moves(ledger),
        *disputes,
        oldest_claim(ledger),
        *neural,
    ):
        with ledger.scratch():
            costs.update(scenario)
    return costs


def as_tsv(costs: dict[str, Cost]) -> str:
    rows = [COLUMNS, *((name, *cost, cost.glamsterdam) for name, cost in costs.items())]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def as_markdown(costs: dict[str, Cost]) -> str:
    rows = [(name, *(f"{n:,}" for n in (*cost, cost.glamsterdam))) for name, cost in costs.items()]
    rule = ("---", *["--:"] * (len(COLUMNS) - 1))
    return "".join(f"| {' | '.join(row)} |\n" for row in (COLUMNS, rule, *rows))
