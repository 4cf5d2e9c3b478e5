"""A win or draw that the ledger has shown for an honest side never worsens, and it never forks.

Every order of records, Continues, plies on chain, resignations, repetitions, timeouts, retirement and awards
is tried, up to a number of matches. tests/forge holds the contract to its guarantees about money and claims.
"""

from dataclasses import replace
from functools import cache
from random import Random

import pytest

from plyproof.chain.arena.openings import results_by_match
from plyproof.chain.arena.replays import ReplayReader
from plyproof.chain.contracts.records import DAY, Ending
from plyproof.chain.tx.keys import sign
from plyproof.errors import Reverted
from plyproof.games import Outcome, get_game
from plyproof.signed.recording import continue_call, record_call
from tests.signed import model
from tests.signed.model import HonestBot, HonestPlayer, Tree, Tx, Violation, honest_players, search
from tests.support.matches import new_bot, pass_time
from tests.support.signing import STRANGER, line, opened

TICTACTOE = get_game("tictactoe")


class Stones:
    """Each side takes a stone or passes. Whoever takes the second wins, and four passes repeat thrice."""

    start = (2, 0)

    def moves(self, position):
        return ["pass", "take"]

    def play(self, position, move):
        return position[0] - (move == "take"), 1 - position[1]

    def outcome(self, position):
        return Outcome.ONGOING if position[0] else Outcome.LOST

    def repetition_key(self, position):
        return position


def every_line(game, plies, position=None, moves=()):
    position = game.start if position is None else position
    yield moves
    if len(moves) < plies and game.outcome(position) is Outcome.ONGOING:
        for move in game.moves(position):
            yield from every_line(game, plies, game.play(position, move), (*moves, move))


@cache
def one_game_of_each_kind():
    """The rule compares moves only for equality, so games differ to it only in length and outcome."""
    kinds = {}

    def visit(position, moves):
        if (outcome := TICTACTOE.outcome(position)) is not Outcome.ONGOING:
            kinds.setdefault((len(moves), outcome is Outcome.DRAWN), moves)
        elif len(kinds) < 6:
            for move in TICTACTOE.moves(position):
                visit(TICTACTOE.play(position, move), (*moves, move))

    visit(TICTACTOE.start, ())
    return kinds


def with_detours(game, moves, first):
    """A game, and at each ply from `first` another move and an answer. Those end the game where they can."""

    def pick(position, options):
        return max(options, key=lambda move: game.outcome(game.play(position, move)) is not Outcome.ONGOING)

    yield moves
    position = game.start
    for ply, move in enumerate(moves):
        if ply + 1 >= first and (others := [other for other in game.moves(position) if other != move]):
            detour = [pick(position, others)]
            if game.outcome(then := game.play(position, detour[0])) is Outcome.ONGOING:
                detour.append(pick(then, game.moves(then)))
            yield (*moves[:ply], *detour)
        position = game.play(position, move)


def tictactoe(kind, bot_first, first_detour=1):
    return Tree(TICTACTOE, with_detours(TICTACTOE, one_game_of_each_kind()[kind], first_detour), bot_first)


def stones(plies, bot_first):
    return Tree(Stones(), every_line(Stones(), plies), bot_first)


def honest_bots(tree):
    """One that plays the first line, and for each of its turns there one that does something else."""
    usual = {line: node.moves[0] for line, node in tree.items() if node.moves and tree.to_move(line) == "bot"}
    yield HonestBot(tree, usual)
    main = ()
    while (node := tree[main]).moves:
        if tree.to_move(main) == "bot":
            endings = [Ending.BOT_RESIGNED] * bool(main) + [Ending.REPETITION] * node.repeated
            declared = [Tx("record", main, ending) for ending in endings]
            yield from (HonestBot(tree, usual | {main: other}) for other in node.moves[1:] + declared)
        main = (*main, node.moves[0])


HONEST = {"bot": honest_bots, "player": honest_players}
KINDS = [*((plies, False) for plies in range(5, 10)), (9, True)]


def check(tree, side, most_matches):
    states = sum(search(honest, most_matches) for honest in HONEST[side](tree))
    print(f"{states:,} states")
    assert states > 1000


@pytest.mark.parametrize("side", HONEST)
def test_a_short_game(side):
    check(tictactoe((5, False), bot_first=side == "bot", first_detour=4), side, most_matches=2)


@pytest.mark.parametrize("side", HONEST)
def test_a_short_game_with_a_repetition(side):
    tree = Tree(Stones(), [("pass",) * 4 + ("take",) * 2], bot_first=side == "bot")
    check(tree, side, most_matches=2)


@pytest.mark.sweep
@pytest.mark.parametrize("side", HONEST)
@pytest.mark.parametrize("bot_first", [False, True])
class TestInFull:
    @pytest.mark.parametrize("kind", KINDS, ids=str)
    def test_every_kind_of_tictactoe_game(self, kind, bot_first, side):
        check(tictactoe(kind, bot_first), side, most_matches=2)

    def test_every_line_of_a_game_with_repetitions(self, bot_first, side):
        check(stones(6, bot_first), side, most_matches=2)

    def test_tictactoe_with_three_matches(self, bot_first, side):
        check(tictactoe((5, False), bot_first, first_detour=5), side, most_matches=3)

    def test_a_repetition_with_three_matches(self, bot_first, side):
        check(Tree(Stones(), [("pass",) * 5], bot_first), side, most_matches=3)


def continued_first(lines):
    result, fork = model.read(lines)
    continued = next((line for line in lines if line.match.continued), None)
    return continued.ending.result if continued and not fork else result, fork


def test_the_search_finds_the_fault_in_a_rule_that_ranks_a_continued_match_first():
    with pytest.raises(Violation, match="honest bot's result worsens"):
        search(next(honest_bots(tictactoe((5, False), bot_first=True))), 2, continued_first)


@pytest.mark.parametrize("message", [Tx("continue"), Tx("record", (), Ending.PLAYER_RESIGNED)])
def test_the_search_finds_the_fork_of_a_player_who_signs_on_after_its_last_message(message):
    tree, moves = tictactoe((5, False), bot_first=False), one_game_of_each_kind()[5, False]
    with pytest.raises(Violation, match="honest player is named"):
        search(HonestPlayer(tree, moves[:3], message._replace(line=moves[:2])), 2)


class RealOpening:
    """The model's transactions as calls to a real arena, with every signature at hand."""

    def __init__(self, chain, anvil, game, tree):
        self.chain, self.anvil, self.game, self.tree = chain, anvil, game, tree
        self.bot = new_bot(chain, game.name, depth=1, mode="bonded", fee=0, move_clock=DAY)
        self.start = opened(chain, self.bot, bot_first=tree.bot_first, life=30 * DAY)

    def transcript(self, moves, declared=None):
        claims = ((self.game.format_move(move), 0) for move in moves)
        return line(self.chain, self.start, *claims, declared=declared)

    def call(self, tx, ledger):
        """With its sender."""
        arena, roles = self.chain.arena, {"player": "player", "bot": "operator"}
        if tx.kind == "retire":
            return "operator", arena.retire(self.bot)
        if tx.kind == "record":
            return "player", record_call(arena, self.transcript(tx.line, tx.ending), [])
        if tx.kind == "continue":
            held, account = self.transcript(tx.line), self.chain.signer("player").address
            digest = held.domain.continuation(held.opening_hash, held.ply, held.history, account)
            return "player", continue_call(arena, replace(held, player_signature=sign(STRANGER, digest)), 0)
        match = arena.match(arena.continued_as(self.start.opening_hash))
        if tx.kind == "move":
            move = self.game.pack_move(tx.line[-1])
            return (
                ("operator", arena.claim(match, move, 0))
                if match.bot_to_move
                else ("player", arena.play(match, move))
            )
        if tx.ending is Ending.REPETITION:
            replay = self.transcript(model.continued_line(ledger)).replay
            first = replay.proof(1)
            return "player", arena.claim_repetition(match, *(replay.repetition() or (first, first)))
        if tx.ending is Ending.BOT_RETIRED:
            return "player", arena.award(match)
        if tx.ending in model.RESIGNED.values():
            return roles["bot" if tx.ending.result == "player" else "player"], arena.resign(match)
        return roles[tx.ending.result], arena.claim_time(match)

    def takes(self, tx, ledger):
        role, call = self.call(tx, ledger)
        try:
            self.chain.node.call(call, sender=self.chain.signer(role).address)
        except Reverted:
            return False
        return True

    def send(self, tx, ledger):
        role, call = self.call(tx, ledger)
        self.chain.sender(role).send(call)
        self.chain.sender(role).forget(call)
        pass_time(self.anvil, DAY + 1)

    def lines(self):
        arena, opening = self.chain.arena, self.start.opening
        return ReplayReader(arena).lines_of(opening, arena.bot(self.bot.id), arena.matches(self.bot.id))


def conceivable(tree, ledger):
    """What might be sent next, whether or not the contract takes it, apart from records."""
    yield from (Tx("retire"), Tx("continue", (tree[()].moves[0],)))
    if moves := model.continued_line(ledger):
        yield from (Tx("move", (*moves, move)) for move in tree[moves].moves)
        endings = (*model.RESIGNED.values(), *model.TIMED_OUT.values(), Ending.REPETITION, Ending.BOT_RETIRED)
        yield from (Tx("end", (), ending) for ending in endings)


def chess_with_a_repetition(bot_first):
    game, moves = get_game("chess"), []
    position = game.start
    for text in ("Nf3", "Nf6", "Ng1", "Ng8") * 2 + ("f3", "e5", "g4", "Qh4"):
        moves.append(game.parse_move(position, text))
        position = game.play(position, moves[-1])
    return Tree(game, [tuple(moves)], bot_first)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.sweep) for n in range(2, 12))])
def test_the_model_does_as_the_contract_does(chain, anvil, seed):
    rng, game = Random(seed), get_game(("tictactoe", "chess")[seed % 2])
    for bot_first in (False, True):
        tree = chess_with_a_repetition(bot_first) if seed % 2 else tictactoe(rng.choice(KINDS), bot_first)
        real, ledger = RealOpening(chain, anvil, game, tree), ()
        # Late in the longest line, where the endings are.
        longest = max(tree, key=len)
        entries = [tx for tx in model.entries(tree) if len(tx.line) >= len(longest) - 4]
        for _ in range(7):
            turns, is_continued = list(model.turns(tree, ledger)), model.continued_line(ledger) is not None
            for tx in conceivable(tree, ledger):
                assert real.takes(tx, ledger) == (not is_continued if tx.kind == "continue" else tx in turns)

            by_kind = {}
            for tx in (*turns, *entries):
                by_kind.setdefault(tx.kind, []).append(tx)
            weights = {"record": 2, "continue": 0 if is_continued else 6, "move": 4, "end": 3, "retire": 1}
            (kind,) = rng.choices(list(by_kind), [weights[kind] for kind in by_kind])
            real.send(tx := rng.choice(by_kind[kind]), ledger)
            ledger = model.after(ledger, tx)

            found, modelled = real.lines(), model.lines_of(tree, ledger, 0)
            assert [shape(each, lambda move: move) for each in found] == [
                shape(each, game.pack_move) for each in modelled
            ]
            if found:
                (opening,) = set(results_by_match(found).values())
                assert (opening.result, opening.fork, opening.so_far) == (*model.read(modelled), False)


def shape(recorded, pack):
    match, record = recorded.match, recorded.record
    moves = [pack(step.move) for step in recorded.steps]
    return moves, match.continued, match.ending, recorded.ending, record.plies, record.ending
