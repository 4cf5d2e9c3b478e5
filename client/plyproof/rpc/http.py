"""JSON-RPC over HTTP that outlasts rate limits, dropped connections and error pages."""

import re
import time
import warnings
from collections.abc import Callable, Sequence
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import requests
from eth_typing import URI
from web3 import HTTPProvider
from web3.types import RPCEndpoint

from plyproof.errors import InputError, NodeError
from plyproof.redaction import hide_url, one_line
from plyproof.rpc import transport
from plyproof.rpc.transport import Request, RpcError, Transport

ATTEMPTS = 8
BATCH_SIZE = 100
LONGEST_WAIT = 60
TIMEOUT = 60

# A URL that has never answered is more likely wrong than busy.
_ATTEMPTS_UNTIL_ANSWERED = 4
# A log query that is too wide can also show as a timeout, an error page or a "rate limit".
_ATTEMPTS_AT_A_RANGE = 3

# Providers use -32005 both for a rate limit and for too many logs. For logs the reader shrinks instead.
_LIMIT_EXCEEDED = -32005
_RATE_LIMIT_CODES = (429, -32007, -32016, -32029, -32090)
_RATE_LIMIT_WORDS = re.compile(r"rate.?limit|too many requests|per second|try again later", re.IGNORECASE)


# Replies that cannot be matched to their requests are dropped here, so web3's warning of them is noise.
warnings.filterwarnings("ignore", "Received batch response with missing `id`")


class _Transient(Exception):
    def __init__(self, cause: str, wait: float = 0, *, throttled: bool = False) -> None:
        self.cause, self.wait, self.throttled = cause, wait, throttled


class HttpTransport(Transport):
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or re.search(r"\s", url):
            raise InputError("The RPC URL must be http:// or https://, a host, and no spaces.")
        self.name = hide_url(url)
        self.requests = 0
        self._provider = HTTPProvider(URI(url), {"timeout": TIMEOUT}, exception_retry_configuration=None)
        self._answered = False
        self._takes_batches = True

    def request(self, method: str, params: Sequence[Any]) -> Any:
        def attempt() -> Any:
            reply = self._post(lambda: self._provider.make_request(RPCEndpoint(method), params))
            return _result(method, reply)

        for count, last in enumerate(transport.attempts(ATTEMPTS), 1):
            try:
                return attempt()
            except _Transient as failure:
                if failure.wait > LONGEST_WAIT:
                    raise NodeError(
                        f"The node at {self.name} asks for a wait of {failure.wait:,.0f} s "
                        f"({failure.cause}). Try again then, or use another node."
                    ) from None
                if count >= _ATTEMPTS_AT_A_RANGE and _spans_blocks(method, params) and not failure.throttled:
                    raise RpcError(method, None, failure.cause) from None
                if last or (count >= _ATTEMPTS_UNTIL_ANSWERED and not self._answered):
                    raise NodeError(f"The node at {self.name} did not answer: {failure.cause}.") from None
                transport.pause(failure.wait)
        raise AssertionError("the last attempt returns or raises")

    def batch(self, requests: Sequence[Request]) -> list[Any]:
        answers = []
        for first in range(0, len(requests), BATCH_SIZE):
            group = requests[first : first + BATCH_SIZE]
            for request, reply in zip(group, self._post_batch(group), strict=True):
                try:
                    answers.append(_result(request[0], reply))
                except RpcError as error:
                    answers.append(error)
                except _Transient:
                    answers += super().batch([request])
        return answers

    def _post_batch(self, group: Sequence[Request]) -> list[Any]:
        """The replies in order, or a None for each if the requests must go one by one."""
        if self._takes_batches and len(group) > 1:
            payload = [(RPCEndpoint(method), params) for method, params in group]
            replies: Any
            try:
                replies = self._post(lambda: self._provider.make_batch_request(payload))
            except _Transient as failure:
                transport.pause(min(failure.wait, LONGEST_WAIT))
                return [None] * len(group)
            except (NodeError, TypeError, AttributeError, KeyError):
                replies = None
            if _answers_each(replies, len(group)):
                return list(replies)
            self._takes_batches = False
        return [None] * len(group)

    def _post(self, send: Callable[[], Any]) -> Any:
        # The libraries' own exceptions quote the URL, so none of them is chained or repeated.
        self.requests += 1
        try:
            reply = send()
        except requests.HTTPError as error:
            response = error.response
        except requests.Timeout:
            raise _Transient("the request timed out") from None
        except requests.exceptions.SSLError:
            raise _Transient("the TLS connection failed") from None
        except requests.RequestException:
            raise _Transient("the connection was refused or dropped") from None
        except (ValueError, RecursionError):
            raise _Transient("its reply is not JSON") from None
        else:
            self._answered = True
            return reply
        return self._error_reply(response)

    def _error_reply(self, response: Any) -> Any:
        status = response.status_code
        if status in (408, 429) or status >= 500:
            self._answered = True
            wait = _retry_after(response.headers.get("Retry-After", ""))
            raise _Transient(f"HTTP {status}", wait, throttled=status == 429)
        if status == 401:
            raise NodeError(f"The node at {self.name} refused the API key or password (HTTP 401).")
        try:
            return {"error": response.json()["error"]}
        except (ValueError, KeyError, TypeError, RecursionError):
            # These speak of the request. Any other page is a firewall's or a gateway's, and may pass.
            if status in (400, 413):
                return {"error": {"code": status, "message": f"HTTP {status} from {self.name}"}}
            raise _Transient(f"HTTP {status}") from None


def _spans_blocks(method: str, params: Sequence[Any]) -> bool:
    return method == "eth_getLogs" and params[0].get("fromBlock") != params[0].get("toBlock")


def _answers_each(replies: Any, count: int) -> bool:
    """Whether each request has a reply of its own. web3 sorts them by id, unless one has none."""
    if not isinstance(replies, list) or len(replies) != count:
        return False
    ids = [reply.get("id") if isinstance(reply, dict) else None for reply in replies]
    return len({number for number in ids if isinstance(number, int)}) == count


def _result(method: str, reply: Any) -> Any:
    if not isinstance(reply, dict) or not (reply.get("error") or "result" in reply):
        raise _Transient("its reply is not JSON-RPC")
    error = reply.get("error")
    if not error:
        return reply["result"]
    if not isinstance(error, dict):
        error = {"message": error}
    code, message = error.get("code"), str(error.get("message", ""))
    ambiguous = code == _LIMIT_EXCEEDED and method != "eth_getLogs"
    if ambiguous or code in _RATE_LIMIT_CODES or _RATE_LIMIT_WORDS.search(message):
        raise _Transient(f"it is limiting requests ({one_line(message)})")
    raise RpcError(method, code, message, error.get("data"))


def _retry_after(header: str) -> float:
    try:
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", header):
            return float(header)
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0
