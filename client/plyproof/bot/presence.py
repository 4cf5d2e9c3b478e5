"""Whether a daemon is running on this machine. It holds a lock, which the system frees if it dies."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout

from plyproof.chain import Connection


@contextmanager
def present(chain: Connection) -> Iterator[None]:
    """A daemon runs all the same if it cannot have the lock."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(_lock(chain).acquire(timeout=1))
        yield


def daemon_is_running(chain: Connection) -> bool:
    try:
        with _lock(chain).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _lock(chain: Connection) -> FileLock:
    return FileLock(chain.folder / f"daemon-{chain.arena.address}-{chain.signer('operator').address}.lock")
