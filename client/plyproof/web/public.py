"""An operator's public server: the daemon, signed play and the pages, in one process."""

from collections.abc import Callable, Mapping
from threading import Event, Thread

import uvicorn
from starlette.types import ASGIApp

from plyproof.host import HostDaemon
from plyproof.signed.precompile import checks_p256
from plyproof.web.api import signed
from plyproof.web.app import build_app
from plyproof.web.guard import Guard, Hosts
from plyproof.web.profiles import Profile
from plyproof.web.server import Server, listen
from plyproof.web.site import Public, Site


def public_site(daemon: HostDaemon, profiles: Mapping[int, Profile]) -> Site:
    chain = daemon.host.chain
    return Site(chain, Public(daemon.host, profiles, checks_p256(chain.node)))


def create_public_app(site: Site, hosts: Hosts) -> ASGIApp:
    return Guard(build_app(site, signed.router), hosts)


def serve_public(
    daemon: HostDaemon,
    address: str,
    port: int,
    hosts: Hosts,
    stop: Event,
    ready: Callable[[str], None],
    profiles: Mapping[int, Profile] | None = None,
) -> None:
    """Until `stop` is set. The daemon has this thread, and goes on whatever becomes of the HTTP server."""
    site = public_site(daemon, profiles or {})
    config = uvicorn.Config(
        create_public_app(site, hosts),
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    server = Server(config, site.feed)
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
