"""From evidence to reports: a verdict on each move, and its state on the ledger."""

from plyproof.audit.contract_checks import ContractChecks, agrees
from plyproof.audit.evidence import Case
from plyproof.audit.reports import Assessment, DisputeReport, MatchReport, MoveReport, ProofState
from plyproof.audit.searching import Searches
from plyproof.chain.arena.game_contract import Answer
from plyproof.chain.arena.history import Ply, Replay
from plyproof.chain.contracts.records import Dispute, DisputeVerdict, Terms
from plyproof.chain.marks import marks_of
from plyproof.engines.judge import Finding
from plyproof.errors import PlyproofError
from plyproof.games import AnyGame

_BY_RANK: tuple[tuple[DisputeVerdict, ProofState], ...] = (
    (DisputeVerdict.REFUTED, "refuted"),
    (DisputeVerdict.FORFEITED, "forfeited"),
    (DisputeVerdict.OPEN, "disputed"),
)


class ReportBuilder:
    def __init__(self, searches: Searches, contract: ContractChecks | None, price: int | None = None) -> None:
        """`price` is that of gas, if it is known."""
        self._searches, self._contract, self._price = searches, contract, price
        self._assessments: dict[tuple[int, bool, bytes], Assessment] = {}

    def report(self, case: Case, now: int) -> MatchReport:
        """The searches and the contract must have been prepared for the case."""
        match, replay, moves = case.match, case.replay, []
        steps = replay.steps if replay else case.unproved
        for number, step in enumerate(steps, 1):
            by_bot = match.is_bot_ply(number)
            if replay:
                assessment = self._assessment(case, replay.game, replay.plies[number - 1], by_bot)
            else:
                assessment = Assessment(None, str(step.move), verdict="unverified" if by_bot else None)
            moves.append(MoveReport(number, step, assessment, _proof(case, number, now) if by_bot else None))
        problems = list(case.problems)
        if case.game is None:
            problems.append(f"The rules of match {match.id}, at {case.bot.terms.game}, are unknown code.")
        marks = marks_of(case.bot.terms, case.game, self._price)
        disputes = [_dispute_report(dispute, line) for dispute, line in case.disputes]
        return MatchReport(
            match,
            case.bot,
            case.game,
            _last_position(replay),
            moves,
            disputes,
            problems,
            marks,
            replay.record if replay else None,
            ended_at=case.ended_at,
        )

    def _assessment(self, case: Case, game: AnyGame, ply: Ply, by_bot: bool) -> Assessment:
        key = (case.bot.id, by_bot, ply.link)
        if key not in self._assessments:
            self._assessments[key] = self._assess(game, case.bot.terms, ply, by_bot)
        return self._assessments[key]

    def _assess(self, game: AnyGame, terms: Terms, ply: Ply, by_bot: bool) -> Assessment:
        where = (game.format_position(ply.position), game.format_move(ply.move))
        finding, note = self._searches.finding(game, terms, ply)
        answer = self._contract.answer(terms, ply) if self._contract and by_bot else None
        checked_by: tuple[str, ...] = ("search",) if finding else ()
        if isinstance(answer, PlyproofError):
            note = f"{note or ''} Unverified by the contract: {answer}".lstrip()
        elif answer and finding and not agrees(answer, finding):
            note, checked_by, finding = _disagreement(answer, finding), (), None
        elif answer:
            finding = finding or Finding(answer.score, answer.value, None)
            checked_by += ("contract",)
        if finding is None:
            return Assessment(*where, verdict="unverified" if by_bot else None, note=note)
        better = None if finding.better is None else game.format_move(finding.better)
        verdict = finding.judge(ply.step.score) if by_bot else None
        return Assessment(*where, finding.score, finding.value, better, verdict, checked_by, note)


def _disagreement(answer: Answer, finding: Finding) -> str:
    return (
        f"The search gives the move {finding.score} and the position {finding.value}, but the node says that "
        f"the contract gives {answer.score} and {answer.value}. Try another node."
    )


def _proof(case: Case, ply: int, now: int) -> ProofState:
    if not case.match.id:
        return "signed"
    if not case.bot.bonded:
        # Recording stops at an enforced bot's first false claim.
        return "refuted" if case.match.ending.by_dispute and ply == case.match.ply else "enforced"
    verdicts = {dispute.verdict for dispute, _ in case.disputes if dispute.ply == ply}
    undisputed: ProofState = "open" if now < case.match.challenges_close(case.bot) else "closed"
    return next((state for verdict, state in _BY_RANK if verdict in verdicts), undisputed)


def _last_position(replay: Replay | None) -> str | None:
    return replay.game.format_position(replay.position) if replay else None


def _dispute_report(dispute: Dispute, line: Replay | None) -> DisputeReport:
    moves = [(line.game.format_move(ply.move), ply.step) for ply in line.plies] if line else []
    return DisputeReport(dispute, _last_position(line), moves)
