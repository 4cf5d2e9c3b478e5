"""Auditing an arena, or an export of one."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from plyproof._util.units import ZERO_ADDRESS, parse_address
from plyproof.audit.contract_checks import ContractChecks
from plyproof.audit.evidence import Case, Origin
from plyproof.audit.export_reader import Export, read_export
from plyproof.audit.ledger import Given, Ledger
from plyproof.audit.report_builder import ReportBuilder
from plyproof.audit.reports import Audit, MatchReport, judge_openings, lines_in
from plyproof.audit.searching import Searches
from plyproof.chain import Connection
from plyproof.engines.judge import Judge
from plyproof.engines.searches.store import SearchStore
from plyproof.errors import InconclusiveError, InputError

Progress = Callable[[int, int], None]
"""Takes the plies judged so far, and their total."""

_REORGS = 3


class Work(NamedTuple):
    """Who searches, where, and who hears of it."""

    judge: Judge
    executor: Executor | None
    progress: Progress | None


def audit(
    chain: Connection,
    matches: Sequence[int] = (),
    *,
    bot: int | None = None,
    player: str | None = None,
    cached: bool = True,
    judge: Judge | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Audit:
    """Rebuild and judge the named matches, or all of them, narrowed to one bot and one player if given.

    The searches run on all cores, or on `executor`, whose workers are trusted.
    """
    address = None if player is None else parse_address(player)
    work = Work(judge or Judge(store=SearchStore() if cached else None), executor, progress)
    if chain.traits.holds_all_keys and not (chain.has_arena() or matches or bot is not None):
        head = chain.node.head()
        return Audit(
            Origin(chain.node.chain_id, ZERO_ADDRESS, head.number, head.hash, head.timestamp), [], []
        )
    return _at_one_block(chain, partial(Ledger, chain, matches, bot, address, cached=cached), work)


def audit_export(
    export: Path | Export,
    chain: Connection | None = None,
    *,
    judge: Judge | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Audit:
    """Judge an export afresh. With a chain, also prove it against the hashes that the arena stores."""
    export = read_export(export) if isinstance(export, Path) else export
    work = Work(judge or Judge(store=SearchStore()), executor, progress)
    if chain is None:
        total = sum(case.match.ply for case in export.cases)
        reports = assess([export.cases], total, export.origin.timestamp, work)
        note = "No node was asked, so this shows that the export is consistent, not that a chain holds it."
        reports = judge_openings(reports, lines_in(reports), so_far=export.so_far)
        result = Audit(export.origin, reports, [note], on_ledger=False)
    elif export.cases:
        result = _prove(export, chain, work)
    else:
        result = Audit(export.origin, [], [])
    for report in result.matches:
        report.problems.extend(export.differences(report))
    return result


def _prove(export: Export, chain: Connection, work: Work) -> Audit:
    origin = export.origin
    if chain.node.chain_id != origin.chain_id:
        raise InputError(f"The export is from chain id {origin.chain_id}, but this is {chain}.")
    if chain.named_arena() not in (None, origin.arena):
        raise InputError(f"The export is from the arena {origin.arena}, not {chain.named_arena()}.")
    chain = chain.at(origin.arena)
    ids = [case.match.id for case in export.cases]
    if max(ids) > chain.arena.counts().matches:
        raise InconclusiveError(f"The export holds a match {max(ids)}, and the arena on {chain} has none.")
    given: Given = {
        "match": {case.match.id: case.replay.steps for case in export.cases if case.replay},
        "dispute": {d.id: line.steps for case in export.cases for d, line in case.disputes if line},
    }
    records = {
        case.match.id: case.replay.record for case in export.cases if case.replay and case.replay.record
    }
    # The export's blocks and transactions are not proved, so they stay out of the cache.
    return _at_one_block(
        chain, partial(Ledger, chain, ids, None, None, cached=False, records=records), work, given
    )


def _at_one_block(
    chain: Connection, read: Callable[[], Ledger], work: Work, given: Given | None = None
) -> Audit:
    for _ in range(_REORGS):
        ledger = read()
        contract = ContractChecks(chain.node, ledger.cache, work.judge)
        total = sum(match.ply for match in ledger.matches)
        reports = assess(
            ledger.chunks(given), total, ledger.origin.timestamp, work, contract, ledger.head.base_fee
        )
        reports = ledger.with_openings(reports)
        # A node that lags has no such block yet, which is no sign of a reorg.
        if chain.node.is_canonical(ledger.head, if_missing=True):
            return Audit(ledger.origin, reports, ledger.notes)
    raise InconclusiveError(f"The chain was reorganised during each of {_REORGS} audits. Try again later.")


def assess(
    chunks: Iterable[list[Case]],
    total: int,
    now: int,
    work: Work,
    contract: ContractChecks | None = None,
    price: int | None = None,
) -> list[MatchReport]:
    """`total` counts the plies, and `price` is that of gas."""
    done, reports = count(1), []

    def on_ply() -> None:
        if work.progress:
            work.progress(next(done), total)

    if work.progress:
        work.progress(0, total)
    with closing(Searches(work.judge, work.executor)) as searches:
        builder = ReportBuilder(searches, contract, price)
        for cases in chunks:
            searches.prepare(cases, on_ply)
            if contract:
                contract.prepare(cases)
            for case in cases:
                reports.append(builder.report(case, now))
                for _ in case.unproved:
                    on_ply()
    return reports
