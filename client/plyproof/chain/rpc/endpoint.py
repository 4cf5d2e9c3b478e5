"""One node's URL, and a single attempt at a request to it."""

import itertools
import json
import logging
import re
import time
from collections.abc import Sequence
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from plyproof._util.fetch import FetchError, Response, fetch
from plyproof._util.redaction import hide_url
from plyproof.chain.rpc.transport import Request, RpcError, is_rate_limit
from plyproof.errors import InputError, NodeError

TIMEOUT = 60
"""Seconds for a whole request, to the last byte of its answer."""
ANSWER_LIMIT = 128 << 20
_HEADERS = {"Content-Type": "application/json"}


class EndpointFailure(NodeError):
    """The node is down, limited or behind a broken gateway. It may ask for a `wait`, in seconds."""

    def __init__(self, name: str, cause: str, wait: float = 0, *, throttled: bool = False) -> None:
        self.cause, self.wait, self.throttled = cause, wait, throttled
        super().__init__(f"The node at {name} did not answer: {cause}.")


class Endpoint:
    def __init__(self, url: str) -> None:
        self.name = hide_url(url)
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or re.search(r"\s", url):
            raise InputError(
                "An RPC URL must be http:// or https://, a host, and no spaces. Separate several with commas."
            )
        self.requests = 0
        self.answered = False
        """Whether anything that could be a node has ever replied."""
        self.chain_id: int | None = None
        self._url, self._ids = url, itertools.count()
        self._takes_batches = True

    def request(self, method: str, params: Sequence[Any], timeout: float | None = None) -> Any:
        """The result. Raises RpcError, EndpointFailure, or NodeError if the node shuts us out."""
        logging.getLogger(__name__).debug("Asking %s for %s.", self.name, method)
        return self.result(method, self._post(self._message(method, params), timeout or TIMEOUT))

    def batch(self, group: Sequence[Request]) -> list[Any] | None:
        """The replies in order, each for `result`, or None if the requests must go one by one."""
        if self._takes_batches and len(group) > 1:
            try:
                replies = self._post([self._message(*request) for request in group], TIMEOUT)
            except EndpointFailure:
                raise
            except NodeError:
                replies = None
            if _answers_each(replies, len(group)):
                return sorted(replies, key=lambda reply: reply["id"])
            self._takes_batches = False
        return None

    def result(self, method: str, reply: Any) -> Any:
        if not isinstance(reply, dict) or not (reply.get("error") or "result" in reply):
            raise EndpointFailure(self.name, "its reply is not JSON-RPC")
        fields = reply.get("error")
        if not fields:
            return reply["result"]
        if not isinstance(fields, dict):
            fields = {"message": fields}
        error = RpcError(method, fields.get("code"), str(fields.get("message", "")), fields.get("data"))
        if is_rate_limit(error):
            raise EndpointFailure(self.name, f"it is limiting requests ({error.message})")
        raise error

    def _message(self, method: str, params: Sequence[Any]) -> dict[str, Any]:
        return {"jsonrpc": "2.0", "method": method, "params": params, "id": next(self._ids)}

    def _post(self, message: object, seconds: float) -> Any:
        self.requests += 1
        payload = json.dumps(message).encode()
        try:
            response = fetch(
                "POST", self._url, seconds=seconds, limit=ANSWER_LIMIT, data=payload, headers=_HEADERS
            )
        except FetchError as error:
            raise EndpointFailure(self.name, str(error)) from None
        if response.status >= 400:
            return self._error_reply(response)
        try:
            reply = json.loads(response.body)
        except (ValueError, RecursionError):
            raise EndpointFailure(self.name, "its reply is not JSON") from None
        self.answered = True
        return reply

    def _error_reply(self, response: Response) -> Any:
        status = response.status
        if status in (408, 429) or status >= 500:
            self.answered = True
            wait = _retry_after(response.headers.get("Retry-After", ""))
            raise EndpointFailure(self.name, f"HTTP {status}", wait, throttled=status == 429)
        if status == 401:
            raise NodeError(f"The node at {self.name} refused the API key or password (HTTP 401).")
        try:
            return {"error": json.loads(response.body)["error"]}
        except (ValueError, KeyError, TypeError, RecursionError):
            # These speak of the request. Any other page is a firewall's or a gateway's, and may pass.
            if status in (400, 413):
                return {"error": {"code": status, "message": f"HTTP {status} from {self.name}"}}
            raise EndpointFailure(self.name, f"HTTP {status}") from None


def _answers_each(replies: Any, count: int) -> bool:
    """Whether each request has a reply of its own, with an id by which to sort them."""
    if not isinstance(replies, list) or len(replies) != count:
        return False
    ids = [reply.get("id") if isinstance(reply, dict) else None for reply in replies]
    return len({number for number in ids if isinstance(number, int)}) == count


def _retry_after(header: str) -> float:
    try:
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", header):
            return float(header)
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0
