"""Iterative deepening: search ever deeper, and keep the last answer that was finished."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

from plyproof.errors import InputError

MAX_SECONDS = 86_400

T = TypeVar("T")


class OutOfTime(Exception):
    """A search was abandoned at its deadline. What it had put in its table is still true."""


class Cancelled(Exception):
    """A search was abandoned because nobody wants its answer now. Its table too is still true."""


_must_stop: ContextVar[Callable[[], bool]] = ContextVar("must_stop", default=lambda: False)


@contextmanager
def cancelled_when(must_stop: Callable[[], bool]) -> Iterator[None]:
    """A search that this thread runs in here calls `must_stop` often, and raises Cancelled if it must."""
    token = _must_stop.set(must_stop)
    try:
        yield
    finally:
        _must_stop.reset(token)


def check_time(deadline: float) -> None:
    """What a running search calls many times a second."""
    if time.monotonic() >= deadline:
        raise OutOfTime
    if _must_stop.get()():
        raise Cancelled


class Stoppable(Protocol):
    deadline: float
    """The `time.monotonic()` after which a running search raises OutOfTime."""


def deepen(
    worker: Stoppable,
    step: Callable[[int], T],
    max_depth: int,
    seconds: float = math.inf,
    *,
    interruptible: bool = True,
) -> T:
    """`step(depth)` at the greatest depth that `worker` finishes before `seconds` pass or Ctrl-C comes.

    Depth 1 has no deadline, so there is always an answer. Ctrl-C is raised if it comes during depth 1,
    or at any time unless `interruptible`.
    """
    deadline = time.monotonic() + seconds
    answer = step(1)
    try:
        worker.deadline = deadline
        for depth in range(2, max_depth + 1):
            if time.monotonic() >= deadline:
                break
            answer = step(depth)
    except OutOfTime:
        pass
    except KeyboardInterrupt:
        if not interruptible:
            raise
    finally:
        worker.deadline = math.inf
    return answer


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not (math.isfinite(seconds) and 0 < seconds <= MAX_SECONDS):
        raise InputError(f"A time is more than 0 and at most {MAX_SECONDS:,} seconds, not {seconds:g}.")
