"""The one result of an opening that has been recorded more than once.

Anyone can record any line that both sides signed, so one signed match can be several matches on the ledger.
They differ only if a side has signed two continuations of one history, which is a fork.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

from plyproof.contracts.records import Bot, Ending, Match, Opening, Record, Step

Side = Literal["player", "bot"]


class RecordedLine(NamedTuple):
    """A match that began as a transcript, with all of its moves."""

    match: Match
    bot: Bot
    record: Record
    steps: Sequence[Step]

    @property
    def ending(self) -> Ending:
        return self.match.standing(self.bot)


class Fork(NamedTuple):
    ply: int
    author: Side

    @property
    def words(self) -> str:
        return f"the {self.author} forked the match at ply {self.ply}"


@dataclass(frozen=True)
class OpeningResult:
    matches: tuple[int, ...]
    """The ids of all of its records."""
    counted: int
    """The id of the one that stands for it wherever matches are counted."""
    result: str
    """As `Ending.result`."""
    fork: Fork | None


def results_by_match(lines: Iterable[RecordedLine]) -> dict[int, OpeningResult]:
    """The lines must be from one arena."""
    openings: dict[Opening, list[RecordedLine]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: line.match.id):
        openings[line.record.opening].append(line)
    results = map(_result, openings.values())
    return {match_id: result for result in results for match_id in result.matches}


def _result(lines: Sequence[RecordedLine]) -> OpeningResult:
    # Recording one line a thousand times must not cost a million comparisons.
    distinct = {(line.match.history, line.record.ending, line.match.continued): line for line in lines}
    fork = min(_forks(list(distinct.values())), default=None)
    lost_dispute = next((line for line in lines if line.ending.by_dispute), None)
    continued = next((line for line in lines if line.match.continued), None)
    # A line that stops short of an ending does not undo one that was signed, such as a resignation.
    longest = max(lines, key=lambda line: (line.ending is not Ending.ADJOURNED, line.match.ply))
    counted = lost_dispute or continued or longest
    result = counted.ending.result
    if fork and not lost_dispute:
        result = "bot" if fork.author == "player" else "player"
    return OpeningResult(tuple(line.match.id for line in lines), counted.match.id, result, fork)


def _forks(lines: Sequence[RecordedLine]) -> Iterator[Fork]:
    for one, other in combinations(lines, 2):
        pairs = enumerate(zip(_signed_choices(one), _signed_choices(other), strict=False), 1)
        if ply := next((ply for ply, (this, that) in pairs if this != that), None):
            yield Fork(ply, "bot" if one.match.is_bot_ply(ply) else "player")
    for continued in (line for line in lines if line.match.continued):
        # To continue from before one's own last ply is to take that ply back, even if it is played again.
        after = continued.record.plies + 1
        next_own = after + continued.match.is_bot_ply(after)
        if any(len(_signed_choices(line)) >= next_own for line in lines if line is not continued):
            yield Fork(after, "player")


def _signed_choices(line: RecordedLine) -> list[object]:
    """A signed claim of repetition takes the place of a ply."""
    choices: list[object] = [(step.move, step.score) for step in line.steps]
    return [*choices, Ending.REPETITION] if line.record.ending is Ending.REPETITION else choices
