"""Every HTTP request that plyproof makes. Each has a deadline and a size limit for its whole answer.

The blocking clients time only each wait for a byte, so a server that drips its answer could hold them for
ever. aiohttp times the whole request, so it runs here, on a thread that all callers share.
"""

import asyncio
import atexit
import ssl
import threading
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import certifi

from plyproof.errors import InconclusiveError

_starting = threading.Lock()


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class FetchError(InconclusiveError):
    """No whole answer came. The message is a clause that gives the cause, and never quotes the URL."""


def fetch(method: str, url: str, *, seconds: float, limit: int, **options: Any) -> Response:
    """The answer, if it comes whole in `seconds` and has at most `limit` bytes. `options` are aiohttp's."""
    parts = urlsplit(url)
    options["proxy"] = _proxy_for(parts.scheme, parts.netloc.rpartition("@")[2])
    with _starting:
        loop, session = _client()
    request = asyncio.run_coroutine_threadsafe(_fetch(session, method, url, seconds, limit, options), loop)
    # The library's exceptions quote the URL, which may hold a key, so none of them is chained or repeated.
    try:
        return request.result()
    except TimeoutError:
        raise FetchError("the request timed out") from None
    except aiohttp.ClientSSLError:
        raise FetchError("the TLS connection failed") from None
    except (aiohttp.ClientError, OSError, ValueError):
        raise FetchError("the connection was refused or dropped") from None
    finally:
        request.cancel()


async def _fetch(
    session: aiohttp.ClientSession, method: str, url: str, seconds: float, limit: int, options: dict[str, Any]
) -> Response:
    async with session.request(method, url, timeout=aiohttp.ClientTimeout(seconds), **options) as response:
        body = bytearray()
        async for piece in response.content.iter_any():
            body += piece
            if len(body) > limit:
                raise FetchError(f"its answer is larger than the limit of {limit:,} bytes")
        return Response(response.status, response.headers, bytes(body))


@lru_cache
def _proxy_for(scheme: str, host: str) -> str | None:
    """The environment's proxy. aiohttp would look it up on another thread for every request."""
    return None if proxy_bypass(host) else getproxies().get(scheme)


@cache
def _client() -> tuple[asyncio.AbstractEventLoop, aiohttp.ClientSession]:
    async def open_session() -> aiohttp.ClientSession:
        # Python for macOS comes with no certificates of its own.
        trusted = ssl.create_default_context()
        trusted.load_verify_locations(certifi.where())
        return aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=trusted, limit=0))

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="fetch", daemon=True).start()
    session = asyncio.run_coroutine_threadsafe(open_session(), loop).result()
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(session.close(), loop).result())
    return loop, session
