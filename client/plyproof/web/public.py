"""An operator's public server: the daemon and signed play, in one process."""

from collections.abc import Callable
from importlib.metadata import version
from threading import Event, Thread

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp

from plyproof.host import HostDaemon
from plyproof.web.api import signed
from plyproof.web.guard import Guard, Hosts
from plyproof.web.refusals import answer_errors
from plyproof.web.server import listen


def create_public_app(daemon: HostDaemon, hosts: Hosts) -> ASGIApp:
    app = FastAPI(title="plyproof", version=version("plyproof"), docs_url=None, redoc_url=None)
    app.state.host = daemon.host
    answer_errors(app)
    app.include_router(signed.router, prefix="/api")
    return Guard(app, hosts)


def serve_public(
    daemon: HostDaemon, address: str, port: int, hosts: Hosts, stop: Event, ready: Callable[[str], None]
) -> None:
    """Until `stop` is set. The daemon has this thread, and goes on whatever becomes of the HTTP server."""
    config = uvicorn.Config(
        create_public_app(daemon, hosts),
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    with listen(address, port) as listener:

        def run_server() -> None:
            while not (daemon.ready.wait(0.1) or stop.is_set()):
                continue
            ready(hosts.url(listener.getsockname()[1]))
            server.run([listener])

        thread = Thread(target=run_server, name="http", daemon=True)
        thread.start()
        try:
            daemon.run(stop)
        finally:
            server.should_exit = True
            thread.join(5)
