"""Time control for searches: time limits, cancellation and iterative deepening."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from plyproof.errors import InputError

MAX_SECONDS = 86_400

T = TypeVar("T")


class OutOfTime(Exception):
    """A search was abandoned at its deadline. What it had put in its table is still true."""


class Cancelled(Exception):
    """A search was abandoned because nobody wants its answer now. Its table too is still true."""


_deadline = ContextVar("deadline", default=math.inf)
_must_stop: ContextVar[Callable[[], bool]] = ContextVar("must_stop", default=lambda: False)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Makes this thread's searches raise OutOfTime after `seconds`, or at an enclosing limit if sooner."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def cancelled_when(must_stop: Callable[[], bool]) -> Iterator[None]:
    """Makes this thread's searches raise Cancelled once `must_stop`, which they call often, is true."""
    token = _must_stop.set(must_stop)
    try:
        yield
    finally:
        _must_stop.reset(token)


def check_time() -> None:
    """Raises OutOfTime or Cancelled if the search must stop. A search calls it many times a second."""
    if time.monotonic() >= _deadline.get():
        raise OutOfTime
    if _must_stop.get()():
        raise Cancelled


def deepen(
    step: Callable[[int], T], max_depth: int, seconds: float = math.inf, *, interruptible: bool = True
) -> T:
    """Returns `step(depth)` at the greatest depth that finishes before `seconds` pass or Ctrl-C comes.

    Depth 1 is not held to `seconds`, so there is always an answer. Ctrl-C is raised if it comes during
    depth 1, or at any time unless `interruptible`.
    """
    deadline = time.monotonic() + seconds
    answer = step(1)
    try:
        with time_limit(deadline - time.monotonic()):
            for depth in range(2, max_depth + 1):
                check_time()
                answer = step(depth)
    except OutOfTime:
        pass
    except KeyboardInterrupt:
        if not interruptible:
            raise
    return answer


def check_seconds(seconds: float | None) -> None:
    if seconds is not None and not (math.isfinite(seconds) and 0 < seconds <= MAX_SECONDS):
        raise InputError(f"A time is more than 0 and at most {MAX_SECONDS:,} seconds, not {seconds:g}.")
