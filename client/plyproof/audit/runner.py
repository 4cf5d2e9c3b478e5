"""Audits an arena, an export of one, or a signed match's transcript."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from plyproof._util.units import ZERO_ADDRESS, parse_address
from plyproof.audit.contract_checks import ContractChecks
from plyproof.audit.evidence import Case, Origin, Settle, settle_openings
from plyproof.audit.export_reader import Export, read_export
from plyproof.audit.ledger import Given, Ledger
from plyproof.audit.report_builder import ReportBuilder
from plyproof.audit.reports import Audit, MatchReport
from plyproof.audit.searching import Searches
from plyproof.chain import Connection
from plyproof.chain.arena.replays import ReplayReader
from plyproof.engines.judge import Judge
from plyproof.engines.store import SearchStore
from plyproof.errors import InconclusiveError, InputError
from plyproof.signed import Transcript
from plyproof.signed.recording import confirmed

Progress = Callable[[int, int], None]
"""Takes the plies judged so far, and their total."""

_REORGS = 3
_NO_BLOCK = "0x" + "0" * 64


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
        settle = partial(settle_openings, among=[case.match for case in export.cases], so_far=export.so_far)
        reports = _assess([export.cases], total, export.origin.timestamp, work, settle)
        note = "No node was asked, so this shows that the export is consistent, not that a chain holds it."
        result = Audit(export.origin, reports, [note], on_ledger=False)
    elif export.cases:
        result = _prove(export, chain, work)
    else:
        result = Audit(export.origin, [], [])
    for report in result.matches:
        report.problems.extend(export.differences(report))
    return result


def audit_transcript(
    transcript: Transcript,
    chain: Connection | None = None,
    *,
    judge: Judge | None = None,
    progress: Progress | None = None,
    executor: Executor | None = None,
) -> Audit:
    """Judge a transcript, which the audit holds as match 0.

    With a chain, also confirm the bot, and add the ledger's records of the same opening. Its result is
    the one that it would have if the transcript were recorded now.
    """
    judge = judge or Judge(store=SearchStore())
    work, replay = Work(judge, executor, progress), replace(transcript.replay, record=transcript.record)
    case = Case(transcript.match, transcript.bot, transcript.game, replay)
    alone = partial(settle_openings, so_far={0})
    if chain is None:
        reports = _assess([[case]], transcript.ply, 0, work, alone)
        note = (
            f"No node was asked, so this shows what {transcript.bot.operator} signed, "
            "and not that it operates such a bot."
        )
        return Audit(Origin(*transcript.domain, 0, _NO_BLOCK, 0), reports, [note], on_ledger=False)

    chain, case.bot = confirmed(chain, transcript)
    head, reader, opening = chain.node.head(), ReplayReader(chain.arena), transcript.opening
    between = chain.matches_between(case.bot.id, opening.player, head.number)
    lines = reader.recorded_lines(reader.candidates(opening, between, head.number), {case.bot.id: case.bot})
    if ids := [line.match.id for line in lines if line.record.opening == opening]:
        read = partial(Ledger, chain, ids, None, None, cached=True)
        return replace(_at_one_block(chain, read, work, unrecorded=[case]), notes=[])
    contract = ContractChecks(chain.node, None, judge)
    reports = _assess(
        [[case]], transcript.ply, head.timestamp, work, alone, contract, head.base_fee, chain.arena.version
    )
    origin = Origin(*transcript.domain, head.number, head.hash, head.timestamp)
    note = "The match is not on the ledger. `plyproof record` puts it there."
    return Audit(origin, reports, [note], on_ledger=False)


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
    chain: Connection,
    read: Callable[[], Ledger],
    work: Work,
    given: Given | None = None,
    unrecorded: Sequence[Case] = (),
) -> Audit:
    """Audits the `unrecorded` cases and then the ledger's, and starts again after a reorg."""
    for _ in range(_REORGS):
        ledger = read()
        contract = ContractChecks(chain.node, ledger.cache, work.judge)
        total = sum(match.ply for match in ledger.matches) + sum(case.match.ply for case in unrecorded)
        chunks, head = itertools.chain([list(unrecorded)], ledger.chunks(given)), ledger.head
        reports = _assess(
            chunks, total, head.timestamp, work, ledger.settle, contract, head.base_fee, chain.arena.version
        )
        # A node that lags has no such block yet, which is no sign of a reorg.
        if chain.node.is_canonical(head, if_missing=True):
            return Audit(ledger.origin, reports, ledger.notes)
    raise InconclusiveError(f"The chain was reorganised during each of {_REORGS} audits. Try again later.")


def _assess(
    chunks: Iterable[list[Case]],
    total: int,
    now: int,
    work: Work,
    settle: Settle,
    contract: ContractChecks | None = None,
    price: int | None = None,
    version: int = 1,
) -> list[MatchReport]:
    """`total` counts the plies. The price of gas and the arena's version are for the marks, if known."""
    done = itertools.count(1)

    def on_ply() -> None:
        if work.progress:
            work.progress(next(done), total)

    if work.progress:
        work.progress(0, total)
    with closing(Searches(work.judge, work.executor)) as searches:
        builder = ReportBuilder(searches, contract, now, price, version, on_ply)
        for cases in chunks:
            builder.add(cases)
    return builder.reports(settle)
