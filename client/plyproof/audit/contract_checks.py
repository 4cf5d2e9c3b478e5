"""Putting a bot's claims to the contract's verifier."""

from collections import defaultdict
from collections.abc import Iterable

from plyproof.arena.game_contract import Answer, GameContract, Question
from plyproof.arena.history import Ply
from plyproof.audit.cache import Cache
from plyproof.audit.evidence import Case
from plyproof.contracts.records import Terms
from plyproof.errors import PlyproofError
from plyproof.games import AnyGame
from plyproof.judge import Finding, Judge
from plyproof.rpc.node import Node

# Two plies usually fit in a call even where their worst case does not.
_WORTH_TRYING = 2

_Key = tuple[str, int, int, bytes]


def agrees(answer: Answer, finding: Finding) -> bool:
    return answer == (finding.score == finding.value, finding.score, finding.value)


class ContractChecks:
    """Each distinct claim is asked once, in batches."""

    def __init__(self, node: Node, cache: Cache | None, judge: Judge) -> None:
        self._node, self._cache, self._judge = node, cache, judge
        self._answers: dict[_Key, Answer | PlyproofError] = {}

    def answer(self, terms: Terms, ply: Ply) -> Answer | PlyproofError | None:
        """What `prepare` learnt. None if the search is too deep to ask for."""
        return self._answers.get(_key(terms, ply))

    def prepare(self, cases: Iterable[Case]) -> None:
        unasked: dict[tuple[AnyGame, Terms], dict[_Key, Ply]] = defaultdict(dict)
        for case in cases:
            terms = case.bot.terms
            if case.replay and fits_a_call(case.replay.game, terms):
                for ply in case.replay.claims(case.match):
                    if (key := _key(terms, ply)) not in self._answers:
                        unasked[case.replay.game, terms][key] = ply
        for (game, terms), plies in unasked.items():
            self._ask(GameContract(self._node, terms.game, game), terms, plies)

    def _ask(self, contract: GameContract, terms: Terms, plies: dict[_Key, Ply]) -> None:
        questions = {
            key: contract.question(ply.position, ply.move, terms.depth, terms.extension)
            for key, ply in plies.items()
        }
        rows = {key: _row(contract.address, question) for key, question in questions.items()}
        saved = self._cache.read("answer", rows.values()) if self._cache else {}
        for key, row in rows.items():
            finding = self._judge.finding(contract.game, terms, plies[key]) if row in saved else None
            if finding and agrees(Answer(*saved[row]), finding):
                self._answers[key] = Answer(*saved[row])
                del questions[key]

        answers = dict(zip(questions, contract.verify_all(list(questions.values())), strict=True))
        self._answers |= answers
        if self._cache:
            self._cache.write(
                "answer", [(rows[key], 0, a) for key, a in answers.items() if isinstance(a, Answer)]
            )


def fits_a_call(game: AnyGame, terms: Terms) -> bool:
    """Whether the contract is likely to finish a bot's search."""
    return (
        game.limits.enforceable(terms.depth, terms.extension)
        or terms.depth + terms.extension <= _WORTH_TRYING
    )


def _key(terms: Terms, ply: Ply) -> _Key:
    return terms.game, terms.depth, terms.extension, ply.link


def _row(address: str, question: Question) -> str:
    return " ".join([address, *map(str, question)])
