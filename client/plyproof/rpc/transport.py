"""What carries JSON-RPC to a node, and the errors that come back."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from plyproof.errors import InputError, NodeError
from plyproof.redaction import one_line

T = TypeVar("T")
Request = tuple[str, Sequence[Any]]


class RpcError(NodeError):
    """The node was reached, and refused."""

    def __init__(self, method: str, code: object, message: str, data: object = None) -> None:
        self.method, self.code, self.message, self.data = method, code, one_line(message), data
        self.repeated = False
        """Whether an earlier copy of the request may have reached a node."""
        super().__init__(f"The node refused {method}: {self.message}")


class Transport(Protocol):
    @property
    def name(self) -> str:
        """What to call the node in messages. It holds no secret."""

    @property
    def requests(self) -> int:
        """How many round trips have been made."""

    failures: int = 0
    """How many of them got no usable answer."""

    @property
    def names(self) -> list[str]:
        """Those of all the nodes that it may use."""
        return [self.name]

    def others(self) -> list["Transport"]:
        """A transport to each of the chain's other nodes alone."""
        return []

    def prefer(self, other: "Transport") -> None:
        """Go on with one of `others`."""
        return

    def request(self, method: str, params: Sequence[Any]) -> Any:
        """The result. Raises RpcError for a refusal, and NodeError if there is no answer."""

    def batch(self, requests: Sequence[Request]) -> list[Any]:
        """Each request's result, or its RpcError."""
        answers = []
        for method, params in requests:
            try:
                answers.append(self.request(method, params))
            except RpcError as error:
                answers.append(error)
        return answers


def pause(seconds: float) -> None:
    time.sleep(seconds)


def caught_up(read: Callable[[], T]) -> T:
    """Read something that is known to exist, though a lagging node may say that it does not."""
    for last in attempts(7):
        try:
            return read()
        except InputError as error:
            if last:
                raise NodeError(f"The node is lagging, or a reorg undid a transaction. {error}") from None
    raise AssertionError("the last attempt returns or raises")


def attempts(count: int) -> Iterator[bool]:
    """Yield `count` times, with a pause that doubles from a quarter of a second. The last yields True."""
    for attempt in range(count):
        if attempt:
            pause(min(2 ** (attempt - 1) / 4, 8))
        yield attempt == count - 1
