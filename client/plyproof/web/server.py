"""Listening on a port."""

import socket
from collections.abc import Callable, Sequence
from contextlib import suppress

import uvicorn

from plyproof.chain import Connection
from plyproof.errors import InputError, quote
from plyproof.web.app import create_app
from plyproof.web.guard import Hosts

_SHUTDOWN_SECONDS = 2


def serve(
    chain: Connection, address: str, port: int, names: Sequence[str], ready: Callable[[str], None]
) -> None:
    """Serve until interrupted. `ready` is given the site's URL once connections are accepted."""
    hosts = Hosts(address, names)
    config = uvicorn.Config(
        create_app(chain, hosts),
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    with _listen(address, port) as listener, suppress(KeyboardInterrupt):
        ready(hosts.url(listener.getsockname()[1]))
        uvicorn.Server(config).run([listener])


def _listen(address: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return socket.create_server((address, port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on port {port} of {quote(address)}: {cause}. Choose another --port or --host."
        ) from None
