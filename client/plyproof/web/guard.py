"""What every request must pass, so that no other site can make this one sign, spend or search."""

import ipaddress
import re
from asyncio import CancelledError
from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plyproof.errors import InputError, quote
from plyproof.web.refusals import Refusal

BODY_LIMIT = 4096
URL_LIMIT = 2048

_HEADERS = {
    # Wallets announce their icons as data URLs.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_NAME = r"[a-z0-9._-]+"
_HOST = re.compile(rf"(?:\[([0-9a-f:.]+)\]|({_NAME}))(?::[0-9]{{1,5}})?")


class Hosts:
    """The names that the site answers to. Any other may be a stranger's, pointed at this machine."""

    def __init__(self, address: str = "127.0.0.1", names: Sequence[str] = ()) -> None:
        for name in names:
            if not re.fullmatch(_NAME, name.lower()):
                raise InputError(f"{quote(name)} is not a host name. Give it with no scheme and no port.")
        self._everywhere = address in ("", "0.0.0.0", "::")
        self._shown = "localhost" if self._everywhere else address
        self._names = {name.lower() for name in ("localhost", "127.0.0.1", "::1", address, *names)}

    def url(self, port: int) -> str:
        return f"http://{f'[{self._shown}]' if ':' in self._shown else self._shown}:{port}/"

    def allows(self, header: str) -> bool:
        found = _HOST.fullmatch(header.lower())
        if not found:
            return False
        name = found[1] or found[2]
        return name in self._names or (self._everywhere and _is_address(name))


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Guard:
    def __init__(self, app: ASGIApp, hosts: Hosts) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check(scope)
            unread = [{"type": "http.request", "body": await _read_body(Request(scope, receive))}]
        except Refusal as refusal:
            return await refusal.response()(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        try:
            return await self._app(scope, receive_again, send_with_headers)
        except CancelledError:
            # The server gave up on a search as it stopped. That is no bug, and needs no traceback.
            if started:
                return None
            return await Refusal(503, "The site is stopping.").response()(scope, receive, send_with_headers)

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._hosts.allows(host):
            raise Refusal(
                403, f"This site does not answer to the Host {quote(host)}. To add a name, use --allow-host."
            )
        if origin is not None and origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}"):
            raise Refusal(403, f"A request from the Origin {quote(origin)} is refused: it is another site.")
        # An image or a link on another site sends no Origin. It may lead to a page, and never to the API.
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if foreign and scope["path"].startswith("/api/"):
            raise Refusal(403, "Another site may not use this API.")
        if len(scope["path"]) + len(scope["query_string"]) > URL_LIMIT:
            raise Refusal(414, f"A URL may have at most {URL_LIMIT:,} bytes.")
        kind = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] == "POST" and kind != "application/json":
            raise Refusal(415, "Send the body as application/json.")


async def _read_body(request: Request) -> bytes:
    body = b""
    async for piece in request.stream():
        body += piece
        if len(body) > BODY_LIMIT:
            raise Refusal(413, f"A body may have at most {BODY_LIMIT:,} bytes.")
    return body
