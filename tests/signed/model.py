"""A model of one opening on the arena, between an honest side and one that does anything.

A line is a tuple of moves. A ledger is a tuple of the transactions that have succeeded, in order.
test_model.py searches every ledger, and holds `entries`, `turns` and `lines_of` to the real contract.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plyproof.chain.arena.openings import RecordedLine, results_by_match, unordered
from plyproof.chain.contracts.records import (
    Bot,
    Ending,
    LogPosition,
    Match,
    MatchFlag,
    Mode,
    Opening,
    Record,
    Status,
    Step,
    Terms,
)
from plyproof.games import Outcome

MOVE_CLOCK = 60
RESIGNED = {"player": Ending.PLAYER_RESIGNED, "bot": Ending.BOT_RESIGNED}
TIMED_OUT = {"player": Ending.PLAYER_TIMED_OUT, "bot": Ending.BOT_TIMED_OUT}
_BOT = Terms("rules", 9, 0, Mode.BONDED, MOVE_CLOCK)


class Tx(NamedTuple):
    kind: str
    """One of "record", "continue", "move", "end" and "retire"."""
    line: tuple = ()
    """The line that is recorded or continued, or that the continued match has after a move."""
    ending: Ending = Ending.NONE
    """What a record declares, or what ends the continued match. BOT_RETIRED is an `award`."""


class Node(NamedTuple):
    ending: Ending
    repeated: bool
    """Whether the position stands for the third time."""
    moves: list


class Tree(dict[tuple, Node]):
    """Some lines of a game, with all their beginnings."""

    def __init__(self, game, lines, bot_first):
        self.bot_first = bot_first
        self[()] = Node(Ending.NONE, False, [])
        for line in lines:
            position = game.start
            keys = [game.repetition_key(position)]
            for ply, move in enumerate(line, 1):
                position = game.play(position, move)
                keys.append(game.repetition_key(position))
                if line[:ply] not in self:
                    ending = self._ruling(game.outcome(position), line[:ply])
                    self[line[:ply]] = Node(ending, bool(keys[-1]) and keys.count(keys[-1]) >= 3, [])
                    self[line[: ply - 1]].moves.append(move)

    def to_move(self, line):
        return "bot" if (len(line) % 2 == 0) == self.bot_first else "player"

    def _ruling(self, outcome, line):
        if outcome in (Outcome.ONGOING, Outcome.DRAWN):
            return Ending.NONE if outcome is Outcome.ONGOING else Ending.DRAWN
        is_bots = (outcome is Outcome.WON) == (self.to_move(line) == "bot")
        return Ending.BOT_WON if is_bots else Ending.PLAYER_WON


# The contract.


def continued_line(ledger):
    return next((tx.line for tx in reversed(ledger) if tx.kind in ("continue", "move")), None)


def entries(tree):
    """Every record and Continue that the contract would take, given the signatures."""
    for line, node in tree.items():
        if line:
            yield Tx("record", line)
        if line and not node.ending:
            yield Tx("continue", line)
            declared = [*RESIGNED.values(), *[Ending.REPETITION] * node.repeated]
            yield from (Tx("record", line, ending) for ending in declared)


def turns(tree, ledger):
    """Every other transaction that it would take now, from some party and after some wait."""
    kinds, line = [tx.kind for tx in ledger], continued_line(ledger)
    in_play = line is not None and "end" not in kinds and not tree[line].ending
    if "retire" not in kinds:
        yield Tx("retire")
        if in_play:
            yield from (Tx("move", (*line, move)) for move in tree[line].moves)
            endings = [*RESIGNED.values(), TIMED_OUT[tree.to_move(line)]]
            yield from (Tx("end", (), end) for end in endings + [Ending.REPETITION] * tree[line].repeated)
    elif in_play and kinds.index("continue") < kinds.index("retire"):
        yield Tx("end", (), Ending.BOT_RETIRED)


def after(ledger, tx):
    """The arena keeps the time of a match's last move only, so earlier moves need no place of their own."""
    return (*(past for past in ledger if not past.kind == tx.kind == "move"), tx)


def lines_of(tree, ledger, tick):
    """The ledger as a reader has it. Transactions are `tick` seconds apart, and a timeout waits its turn."""
    opening, now, retired_at, stop = Opening(1, b"", tree.bot_first, "player", b"", 0), 1, 0, None
    matches, continued = [], None
    for index, (kind, line, ending) in enumerate(ledger):
        now, log = now + tick, LogPosition(1, index)
        if kind == "record":
            ending = ending or tree[line].ending or Ending.ADJOURNED
            matches.append(_Match(line, ending, now, Record(opening, len(line), ending), log))
        elif kind == "continue":
            ending = Ending.BOT_RETIRED if stop else Ending.NONE
            matches.append(continued := _Match(line, ending, now, Record(opening, len(line), ending), log))
        elif kind == "move":
            continued.line, continued.ending, continued.moved_at = line, tree[line].ending, now
            continued.log = log
        elif kind == "end":
            if ending in TIMED_OUT.values():
                now = max(now, continued.moved_at + MOVE_CLOCK + 1)
            continued.ending, continued.log = ending, stop or log
        else:
            retired_at, stop = now, log
            if continued and not continued.ending:
                continued.log = log
    bot = Bot(1, "operator", _BOT, Status.RETIRED if stop else Status.ACTIVE, retired_at, 0)
    return [each.as_line(number, bot, each is continued) for number, each in enumerate(matches, 1)]


@dataclass(slots=True)
class _Match:
    line: tuple
    ending: Ending
    moved_at: int
    record: Record
    log: LogPosition

    def as_line(self, number, bot, continued):
        flags = _CONTINUED if continued else MatchFlag.RECORDED
        state = len(self.line), self.ending, 0, self.line, self.moved_at, 1
        match = Match(number, 1, "player", self.record.opening.bot_first, *state, flags)
        return RecordedLine(match, bot, self.record, [Step(move, 0) for move in self.line], self.log)


_CONTINUED = MatchFlag.RECORDED | MatchFlag.CONTINUED


def read(lines):
    """The real rule's result and fork, given only the logs that it asks for."""
    bare = [RecordedLine(*line[:4]) for line in lines]
    asked = {line.match.id for line in unordered(bare)}
    given = [line if line.match.id in asked else plain for line, plain in zip(lines, bare, strict=True)]
    found = results_by_match(given)[1]
    assert not found.so_far
    return found.result, found.fork


# The sides. Each says which transactions can happen when it is the honest one. What it signs off chain is
# fixed at the outset, which leaves out no order: to sign earlier only lets the other side act earlier.


@dataclass(frozen=True)
class HonestBot:
    """It has one answer to each history, and has signed them all.

    It may also fall silent, resign on chain or retire at any time, so no duty of a host's is assumed.
    """

    tree: Tree = field(repr=False)
    answers: dict[tuple, Any]
    """By line, a move, or the record in which it declares an ending."""
    side = "bot"

    def permits(self, tx):
        line, to_move = tx.line, self.tree.to_move
        if any(
            to_move(line[:n]) == "bot" and self.answers.get(line[:n]) != line[n] for n in range(len(line))
        ):
            return False
        declares = tx.ending is Ending.BOT_RESIGNED or (
            tx.ending is Ending.REPETITION and to_move(line) == "bot"
        )
        return not (tx.kind == "record" and declares) or self.answers.get(line) == tx


@dataclass(frozen=True)
class HonestPlayer:
    """It has signed one line, and then at most one message. On chain it plays as it likes."""

    tree: Tree = field(repr=False)
    line: tuple
    last: Tx | None
    """A Continue from that line's end, or a record that declares an ending there."""
    side = "player"

    def permits(self, tx):
        if tx.kind not in ("record", "continue"):
            return True
        on_turn = self.tree.to_move(tx.line) == "player"
        declares = tx.ending is Ending.PLAYER_RESIGNED or (tx.ending is Ending.REPETITION and on_turn)
        if tx.kind == "continue" or declares:
            return tx == self.last
        signed = tx.line[:-1] if on_turn else tx.line
        return self.line[: len(signed)] == signed


def honest_players(tree):
    """A player may stop after any ply of either side's, and may resign on the bot's turn."""
    for line, node in tree.items():
        yield HonestPlayer(tree, line, None)
        if line and not node.ending:
            yield HonestPlayer(tree, line, Tx("continue", line))
            yield HonestPlayer(tree, line, Tx("record", line, Ending.PLAYER_RESIGNED))
            if node.repeated and tree.to_move(line) == "player":
                yield HonestPlayer(tree, line, Tx("record", line, Ending.REPETITION))


# The search.


class Violation(AssertionError):
    pass


def search(honest, most_matches, rule: Callable = read):
    """Visit every ledger with up to so many matches, and return how many there are.

    Raises Violation if the honest side is named a fork's author, or a win or draw of its own worsens.
    """
    tree, other = honest.tree, "bot" if honest.side == "player" else "player"
    worth = {honest.side: 2, "draw": 1, "ongoing": 0, "adjourned": 0, other: 0}
    signed = [tx for tx in entries(tree) if honest.permits(tx)]
    records = [tx for tx in signed if tx.kind == "record"]

    def judge(ledger):
        if not any(tx.kind in ("record", "continue") for tx in ledger):
            return 0
        # Within one second only the logs can order two endings. When they are far apart, the views often can.
        ticks = (0, MOVE_CLOCK // 2 + 1) if continued_line(ledger[:-1]) else (0,)
        said = {rule(lines_of(tree, ledger, tick)) for tick in ticks}
        if len(said) > 1:
            raise Violation(f"The result depends on the clock: {ledger}")
        ((result, fork),) = said
        if fork and fork.author == honest.side:
            raise Violation(f"The honest {honest.side} is named a fork's author: {ledger}")
        return worth[result]

    shown, stack = {(): 0}, [()]
    while stack:
        ledger = stack.pop()
        options = [tx for tx in turns(tree, ledger) if honest.permits(tx)]
        if sum(tx.kind in ("record", "continue") for tx in ledger) < most_matches:
            options += records if continued_line(ledger) else signed
        for tx in options:
            if (later := after(ledger, tx)) not in shown:
                shown[later] = judge(later)
                stack.append(later)
            if shown[later] < shown[ledger]:
                raise Violation(f"The honest {honest.side}'s result worsens with {tx}, after {ledger}")
    return len(shown)
