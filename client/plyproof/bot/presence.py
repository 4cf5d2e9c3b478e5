"""The lock that lets one daemon run for a key. The system frees it if the daemon dies."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from plyproof.chain import Connection
from plyproof.errors import InputError


class AlreadyRunning(InputError):
    def __init__(self, address: str) -> None:
        super().__init__(
            f"A `plyproof serve` or `bot run` is already running for {address}. Stop it first: "
            f"two would each spend the whole budget."
        )


@contextmanager
def present(chain: Connection, patience: float = 2) -> Iterator[None]:
    """Hold the lock, or raise AlreadyRunning. A disk that cannot give a lock must not stop a defence."""
    with ExitStack() as stack:
        try:
            stack.enter_context(_lock(chain).acquire(timeout=patience))
        except Timeout:
            raise AlreadyRunning(chain.signer("operator").address) from None
        except OSError:
            pass
        yield


def daemon_is_running(chain: Connection) -> bool:
    try:
        with present(chain, 0):
            return False
    except AlreadyRunning:
        return True


def _lock(chain: Connection) -> FileLock:
    return FileLock(chain.folder / f"daemon-{chain.signer('operator').address}.lock")
