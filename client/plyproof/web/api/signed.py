"""Signed play. docs/signed-matches.md has the protocol."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from plyproof.bot.signed_store import Stored
from plyproof.chain.tx.keys import P256_BYTES
from plyproof.engines.judge import Judge
from plyproof.games import get_game, read_move
from plyproof.host.answers import Busy, Conflict, Host, NoSuchMatch
from plyproof.signed.files import TranscriptFields
from plyproof.signed.protocol import ActionRequest, HostedMatch, HostInfo, OpenRequest
from plyproof.signed.recording import NO_PRECOMPILE
from plyproof.web.api.matches import hint_view
from plyproof.web.fields import Count, Id, Word
from plyproof.web.limits import client_of
from plyproof.web.refusals import Refusal
from plyproof.web.signed_tables import signed_table, state_of, unopened_table
from plyproof.web.site import Json, Site, SiteDependency

T = TypeVar("T")

THINKING_SECONDS = 20
"""How long a request waits for the bot's answer."""


class Error(BaseModel):
    error: str


class ShownMatch(HostedMatch):
    table: dict[str, Any] | None = Field(description="What the site's page draws, if `since` was given.")


_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": Error, "description": description}
    for status, description in {
        400: "The move is illegal, or the signature is not the player's.",
        404: "There is no such bot or match.",
        409: "The match has moved on or is closed, or the bot takes no match now.",
        413: "The body is too large.",
        415: "The body is not JSON.",
        422: "The request is malformed.",
        429: "A limit has been reached. Try again later.",
        503: "The host cannot reach its node or its disk. Try again later.",
    }.items()
}
router = APIRouter(prefix="/signed", tags=["signed play"], responses=_ERRORS)


async def _host_of(site: SiteDependency) -> Host:
    assert site.public
    return site.public.host


HostDependency = Annotated[Host, Depends(_host_of)]
OpeningHash = Annotated[str, Path(pattern=r"^0x[0-9a-fA-F]{64}$")]
Since = Annotated[Count | None, Query(description="Add the page's `table`, with the plies after this many.")]


@router.get("")
def describe(host: HostDependency, request: Request) -> HostInfo:
    """The chain, the arena and the bots. Confirm a bot's terms and code through a node of your own."""
    return host.info(client_of(request.scope))


@router.get("/bots/{bot}/table")
def empty_table(
    site: SiteDependency, host: HostDependency, request: Request, bot: Id, bot_first: bool = False
) -> Json:
    """What the site's page draws before the first move, and why a browser cannot play, if it cannot."""
    offer = next((offer for offer in host.info(client_of(request.scope)).bots if offer.id == bot), None)
    if offer is None:
        raise Refusal(404, f"Bot {bot} is not served here.")
    table = unopened_table(host, host.offers().bots[bot].bot, bot_first=bot_first)
    return table | {"refusal": offer.refusal or _p256_refusal(site), "will_record": offer.will_record}


@router.get("/move")
def spell_move(game: Word, position: Annotated[str, Query(max_length=512)], text: Word) -> Json:
    """A typed move as a transcript writes it."""
    rules = get_game(game)
    return {"move": rules.format_move(read_move(rules, rules.parse_position(position), text))}


@router.post("/matches")
async def open_match(
    site: SiteDependency, host: HostDependency, request: Request, body: OpenRequest, since: Since = None
) -> ShownMatch:
    """Open a match. The bot signs ply 0, or its first move if it starts."""
    if len(body.signature) == P256_BYTES and (refusal := _p256_refusal(site)):
        raise Refusal(409, refusal)
    client = client_of(request.scope)
    return await _answered(site, host, client, since, lambda: host.open(body, client))


@router.post("/matches/{opening}/actions")
async def act(
    site: SiteDependency,
    host: HostDependency,
    request: Request,
    opening: OpeningHash,
    body: ActionRequest,
    since: Since = None,
) -> ShownMatch:
    """Move, resign or claim a repetition.

    The answer holds the bot's reply, which is stored before it is sent.
    """
    return await _answered(
        site, host, client_of(request.scope), since, lambda: host.act(bytes.fromhex(opening[2:]), body)
    )


@router.get("/matches/{opening}")
async def show(
    site: SiteDependency, host: HostDependency, opening: OpeningHash, since: Since = None
) -> ShownMatch:
    """The match as it stands, and its place on the ledger once it is recorded."""
    return await _call(site, lambda: _shown(host, host.find(bytes.fromhex(opening[2:])), since))


@router.get("/matches/{opening}/hint")
async def hint(site: SiteDependency, host: HostDependency, request: Request, opening: OpeningHash) -> Json:
    """The player's best move at the bot's depth."""
    transcript = await _call(site, lambda: host.find(bytes.fromhex(opening[2:])).transcript)

    def work(judge: Judge) -> Json:
        return hint_view(state_of(transcript), judge)

    return await site.checking.run(work, request)


@router.get("/matches/{opening}/transcript", response_model=TranscriptFields)
async def download(site: SiteDependency, host: HostDependency, opening: OpeningHash) -> JSONResponse:
    """The file that `plyproof audit --file`, `record` and `challenge --file` take."""
    document = await _call(site, lambda: host.find(bytes.fromhex(opening[2:])).document)
    disposition = f'attachment; filename="plyproof-{opening[2:18].lower()}.json"'
    return JSONResponse(document, headers={"Content-Disposition": disposition})


def _p256_refusal(site: Site) -> str | None:
    return None if site.public and site.public.checks_p256 else NO_PRECOMPILE


def _shown(host: Host, stored: Stored, since: int | None) -> ShownMatch:
    hosted, table = host.view(stored), None
    if since is not None:
        table = signed_table(host, stored.transcript, since, closed=hosted.state == "over")
    return ShownMatch.model_construct(**dict(hosted), table=table)


async def _answered(
    site: Site, host: Host, client: str, since: int | None, step: Callable[[], Stored]
) -> ShownMatch:
    def start() -> tuple[Stored, Future[Stored] | None]:
        return (stored := step()), host.answer(stored, client)

    stored, search = await _call(site, start)
    if search:
        try:
            # A client that leaves does not cancel the search: it will come back for the answer.
            stored = await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(search)), THINKING_SECONDS)
        except TimeoutError:
            stored = await _call(site, lambda: host.find(stored.opening_hash))
    return await _call(site, lambda: _shown(host, stored, since))


async def _call(site: Site, work: Callable[[], T]) -> T:
    try:
        return await asyncio.wrap_future(site.signed_play.submit(work))
    except (NoSuchMatch, Conflict, Busy) as error:
        raise Refusal({NoSuchMatch: 404, Conflict: 409, Busy: 429}[type(error)], str(error)) from None
