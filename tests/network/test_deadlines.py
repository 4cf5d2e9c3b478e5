"""A server that never stops answering holds no request, and requests take the environment's proxy."""

import threading
from contextlib import contextmanager

import pytest

from plyproof._util.fetch import FetchError, fetch
from plyproof.chain import connect
from plyproof.deploy import publication
from plyproof.errors import InconclusiveError
from plyproof.play.opponents import RemoteHost
from tests.support.nodes import free_port
from tests.support.proxy import Handler, Http, run_proxy, serve

HEAD = b"HTTP/1.1 200 OK\r\n"
ASKERS = {
    "a node": lambda url: connect(rpc=url),
    "a site": lambda url: RemoteHost(url).info(),
    "a service that publishes source": lambda url: publication._ask("GET", url),
}


@contextmanager
def dripping(start):
    """Gives a server's URL, and an event that is set if a client sits through a whole answer."""
    sat_through = threading.Event()

    class Drip(Handler):
        def do_POST(self):
            self.body()
            self.wfile.write(start)
            for _ in range(150):
                sat_through.wait(0.02)
                self.wfile.write(b" ")
            sat_through.set()
            self.close_connection = True

        do_GET = do_POST

    with serve(Drip) as url:
        yield url, sat_through


@pytest.mark.parametrize("ask", ASKERS.values(), ids=ASKERS)
@pytest.mark.parametrize(
    "start", [HEAD + b"X-Slow: a", HEAD + b"Content-Length: 999\r\n\r\n"], ids=["headers", "body"]
)
def test_a_dripping_answer_is_given_up(monkeypatch, ask, start):
    for name in ("chain.rpc.endpoint.TIMEOUT", "play.opponents._TIMEOUT", "deploy.publication._TIMEOUT"):
        monkeypatch.setattr(f"plyproof.{name}", 0.1)
    with dripping(start) as (url, sat_through), pytest.raises(InconclusiveError, match="not answer"):
        ask(url)
    assert not sat_through.is_set()


def test_an_answer_past_the_limit_is_not_parsed():
    class Padded(Handler):
        def do_GET(self):
            self.respond(Http(200, " " * (2 << 20)))

    with serve(Padded) as url, pytest.raises(InconclusiveError, match="1,048,576 bytes"):
        RemoteHost(url).info()


def test_requests_go_through_the_environments_proxy_unless_it_is_bypassed(anvil, monkeypatch):
    def ask(url):
        request = {"jsonrpc": "2.0", "id": 1, "method": "eth_chainId", "params": []}
        return fetch("POST", url, seconds=10, limit=1000, json=request).status

    # Nothing listens at either.
    proxied, bypassed = (f"127.0.0.1:{free_port()}" for _ in range(2))
    with run_proxy(anvil) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", f"{bypassed},{anvil.removeprefix('http://')}")
        assert ask(f"http://{proxied}") == 200
        with pytest.raises(FetchError, match="refused"):
            ask(f"http://{bypassed}")
