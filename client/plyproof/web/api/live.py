"""What keeps a page up to date: the stream of changes, and the progress of the viewer's actions."""

from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field

from plyproof.web.effects import Effect, progress
from plyproof.web.fields import Body, Word
from plyproof.web.site import Json, SiteDependency

router = APIRouter()


@router.get("/events")
async def events(site: SiteDependency) -> StreamingResponse:
    # Without this header, nginx holds the events back.
    return StreamingResponse(site.feed.stream(), 200, {"X-Accel-Buffering": "no"}, "text/event-stream")


class Pending(Body):
    effect: Effect
    account: Word | None = None
    tx: Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{64}$")] | None = None
    nonce: Annotated[int, Field(ge=0)] | None = None


@router.post("/progress")
def report_progress(site: SiteDependency, body: Pending) -> Json:
    return progress(site.chain, body.effect, site.account(body.account), body.tx, body.nonce)._asdict()
