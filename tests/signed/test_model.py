"""What readers make of an opening, over every line of tic-tac-toe and all that either side can then do.

One side is honest: it signs one line, and the operator records the longest that it holds. The other may stop,
fork, resign, record or continue at any ply. tests/forge holds the contract to the same guarantees.
"""

import itertools
from random import Random

import pytest

from plyproof.arena.openings import RecordedLine, results_by_match
from plyproof.contracts.records import (
    Bot,
    Ending,
    Match,
    MatchFlag,
    Mode,
    Opening,
    Record,
    Status,
    Step,
    Terms,
)
from plyproof.games import Outcome, get_game

GAME = get_game("tictactoe")
BOT = Bot(1, "operator", Terms("rules", 9, 0, Mode.BONDED, 60), Status.ACTIVE, 0, 0)


def lines(position=GAME.start, moves=()):
    """Every line of play, finished or not, with the moves that could have been its last instead."""
    if GAME.outcome(position) is Outcome.ONGOING:
        legal = GAME.moves(position)
        for move in legal:
            after = GAME.play(position, move)
            yield (*moves, move), after, [other for other in legal if other != move]
            yield from lines(after, (*moves, move))


class Ledger:
    def __init__(self, bot_first):
        self.opening, self._ids = Opening(1, b"", bot_first, "player", b"", 0), itertools.count(1)

    def mover(self, ply):
        return "bot" if (ply % 2 == 1) == self.opening.bot_first else "player"

    def record(self, moves, ending, *, continued_at=None):
        flags = MatchFlag.RECORDED | (MatchFlag.CONTINUED if continued_at else 0)
        match = Match(
            next(self._ids), 1, "player", self.opening.bot_first, len(moves), ending, 0, moves, 0, 0, flags
        )
        record = Record(self.opening, continued_at or len(moves), Ending.NONE if continued_at else ending)
        return RecordedLine(match, BOT, record, [Step(move, 0) for move in moves])

    def read(self, *records):
        (opening,) = set(results_by_match(records).values())
        return opening.result, opening.fork


def check(moves, position, alternatives, bot_first):
    ledger, ply, outcome = Ledger(bot_first), len(moves), GAME.outcome(position)
    last = ledger.mover(ply)
    other = "player" if last == "bot" else "bot"
    won = Ending.BOT_WON if last == "bot" else Ending.PLAYER_WON
    ending = {Outcome.ONGOING: Ending.ADJOURNED, Outcome.DRAWN: Ending.DRAWN}.get(outcome, won)
    true = ledger.record(moves, ending)

    # Stopping is no result, and neither repeats nor prefixes change one.
    prefixes = [ledger.record(moves[:length], Ending.ADJOURNED) for length in range(1, ply)]
    assert ledger.read(*prefixes, true, ledger.record(moves, ending)) == (ending.result, None)

    # Whoever signed another last ply loses, even if that ply won, unless the bot has been refuted anywhere.
    for move in alternatives[:1]:
        fork = ledger.record((*moves[:-1], move), won)
        assert ledger.read(true, fork) == ledger.read(fork, true) == (other, (ply, last))
        assert ledger.read(true, fork, ledger.record(moves, Ending.REFUTED))[0] == "player"

    if outcome is Outcome.ONGOING:
        for resignation in (Ending.PLAYER_RESIGNED, Ending.BOT_RESIGNED):
            assert ledger.read(true, ledger.record(moves, resignation)) == (resignation.result, None)

    # A player may continue from its own last ply or the answer to it, and loses by going further back.
    own = ply if last == "player" else ply - 1
    for start in range(1, ply + (outcome is Outcome.ONGOING)):
        continued = ledger.record(moves[:start], Ending.BOT_TIMED_OUT, continued_at=start)
        assert ledger.read(true, continued) == (
            ("player", None) if start >= own else ("bot", (start + 1, "player"))
        )


def test_a_sample_of_lines():
    rng = Random(0)
    for _ in range(300):
        moves, position = (), GAME.start
        while GAME.outcome(position) is Outcome.ONGOING:
            move, *alternatives = rng.sample(list(GAME.moves(position)), len(GAME.moves(position)))
            moves, position = (*moves, move), GAME.play(position, move)
            check(moves, position, alternatives, rng.random() < 0.5)


@pytest.mark.sweep
@pytest.mark.parametrize("bot_first", [False, True])
def test_every_line(bot_first):
    count = 0
    for each in lines():
        check(*each, bot_first)
        count += 1
    assert count == 549_945
