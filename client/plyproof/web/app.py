"""The site as an ASGI application."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from plyproof.chain import Connection
from plyproof.web.api import audits, disputes, explanations, live, lobby, matches, positions
from plyproof.web.guard import Guard, Hosts
from plyproof.web.refusals import Refusal, answer_errors
from plyproof.web.site import Site

STATIC = Path(__file__).with_name("static")
_PAGES = ("/", "/play/{bot}", "/match/{match}", "/audit", "/audit/{match}", "/dispute/{dispute}")


def create_app(chain: Connection, hosts: Hosts | None = None) -> ASGIApp:
    return Guard(build_app(Site(chain)), hosts or Hosts())


def build_app(site: Site, *routers: APIRouter) -> FastAPI:
    """The pages and the API, with any further `routers` under /api. It still needs a Guard."""
    # The Windows registry may call these plain text, which a browser refuses to run.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)
    app = FastAPI(
        title="plyproof",
        version=version("plyproof"),
        openapi_url="/openapi.json" if site.public else None,
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = site
    answer_errors(app, public=site.public is not None)
    modules = (lobby, live, matches, disputes, audits, explanations, positions)
    for router in (*routers, *(module.router for module in modules)):
        app.include_router(router, prefix="/api")
    for path in (*_PAGES, "/signed/{opening}") if site.public else _PAGES:
        app.add_api_route(path, _page, methods=["GET", "HEAD"], include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_api_route("/{path:path}", _nothing, include_in_schema=False)
    return app


async def _page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


async def _nothing(path: str) -> FileResponse:
    if path.startswith("api/"):
        raise Refusal(404, "The API has no such GET request.")
    return FileResponse(STATIC / "index.html", 404)
