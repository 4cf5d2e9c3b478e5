"""Finding matches, judging them, and exporting what was found."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict

from plyproof.analysis.words import line_in_words, score_in_words
from plyproof.audit import Audit, MatchReport, MoveReport, audit, verify
from plyproof.audit.export_writer import FORMATS
from plyproof.audit.listing import find_matches
from plyproof.audit.words import ATTACKS, DISPUTE_ENDS, PROOFS, move_in_words
from plyproof.contracts.records import Bot, Match
from plyproof.errors import InconclusiveError, InputError
from plyproof.judge import Judge
from plyproof.web.api.fields import Count, Id, Word
from plyproof.web.site import Json, Site, SiteDependency
from plyproof.web.views import match_view

router = APIRouter()

PAGE = 20
EXPORT_MATCHES = 1000
AUDIT_SECONDS = 60.0

_MEDIA = {"json": "application/json", "csv": "text/csv", "pgn": "application/x-chess-pgn"}


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: Word | None = None
    bot: Id | None = None
    player: Word | None = None
    result: Word | None = None

    def find(self, site: Site) -> list[tuple[Match, Bot]]:
        return find_matches(site.chain, game=self.game, bot=self.bot, player=self.player, result=self.result)


class Paged(Filters):
    page: Id = 1


class Exported(Filters):
    match: Id | None = None


@router.get("/matches")
def listing(site: SiteDependency, query: Annotated[Paged, Query()]) -> Json:
    found, first = query.find(site)[::-1], (query.page - 1) * PAGE
    matches = [match_view(site.chain, match, bot) for match, bot in found[first : first + PAGE]]
    return {"matches": matches, "total": len(found), "pages": -(-len(found) // PAGE)}


@router.get("/matches/{match}/audit")
async def findings(site: SiteDependency, request: Request, match: Id) -> Json:
    def work(judge: Judge) -> Json:
        (report,) = _audit(site, [match], judge).matches
        disputes = [
            {"id": d.id, "ply": d.ply, "attack": ATTACKS[d.attack], "ending": DISPUTE_ENDS[d.verdict]}
            for d in (found.dispute for found in report.disputes)
        ]
        moves = [_finding(report, move) for move in report.moves]
        return {"moves": moves, "disputes": disputes, "problems": report.problems}

    return await site.checking.run(work, request)


def _finding(report: MatchReport, move: MoveReport) -> Json:
    said, words, best = move.assessment, move_in_words(report, move), None
    if report.game and said.position and said.better and said.value is not None:
        position = report.game.parse_position(said.position)
        (spoken,) = line_in_words(report.game, position, [said.better])
        value = score_in_words(report.game, position, said.value, report.bot.terms.depth)
        best = {"move": said.better, "spoken": spoken, "words": value}
    return {
        "ply": move.ply,
        "score": said.score,
        "words": words.score,
        "better": best,
        "verdict": "mistake" if move.mistake else move.verdict,
        "reason": words.verdict,
        "wrong": move.wrong,
        "checked_by": said.checked_by,
        "proof": move.proof,
        "proof_words": move.proof and PROOFS[move.proof],
        "note": said.note,
    }


@router.get("/matches/{match}/plies/{number}/verify")
async def ask_contract(site: SiteDependency, request: Request, match: Id, number: Count) -> Json:
    """The contract's own search of one move: the bot's search if that surely fits, or else a shallower."""

    def work(_: Judge) -> Json:
        with site.watching(match) as seat:
            game, terms, plies = seat.game, seat.bot.terms, seat.replay().plies
        if not 1 <= number <= len(plies):
            raise InputError(f"Match {match} has no ply {number}: {len(plies)} have been played.")
        ply, limits = plies[number - 1], game.limits
        search = min(terms.depth, limits.enforced_depth), min(terms.extension, limits.enforced_extension)
        answer = verify(
            site.chain, game, game.format_position(ply.position), game.format_move(ply.move), *search
        )
        return asdict(answer) | {"whole": search == (terms.depth, terms.extension)}

    return await site.exploring.run(work, request)


@router.get("/export.{kind}")
async def export(
    site: SiteDependency,
    request: Request,
    kind: Literal["json", "csv", "pgn"],
    query: Annotated[Exported, Query()],
) -> Response:
    def work(judge: Judge) -> Response:
        ids = [query.match] if query.match else [match.id for match, _ in query.find(site)]
        if not 0 < len(ids) <= EXPORT_MATCHES:
            raise InputError(
                f"An export here holds from 1 to {EXPORT_MATCHES:,} matches, and {len(ids):,} fit the "
                f"filters. Change them, or use `plyproof audit --export`."
            )
        name = f"plyproof-match-{query.match}.{kind}" if query.match else f"plyproof-audit.{kind}"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response("".join(FORMATS[kind](_audit(site, ids, judge))), 200, headers, _MEDIA[kind])

    return await site.checking.run(work, request)


def _audit(site: Site, ids: Sequence[int], judge: Judge) -> Audit:
    give_up = time.monotonic() + AUDIT_SECONDS

    def progress(done: int, total: int) -> None:
        if done < total and time.monotonic() > give_up:
            raise InconclusiveError(
                f"The audit has judged {done:,} of {total:,} plies in {AUDIT_SECONDS:g} s. "
                f"What it found is kept, so try again to go on."
            )

    return audit(site.chain, ids, judge=judge, progress=progress)
