"""A Dask cluster as an executor. Dask is an optional extra."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib import import_module

from plyproof._util.redaction import one_line
from plyproof.errors import InconclusiveError, InputError, quote

CONNECT_SECONDS = 10.0
_ADDRESS = "a Dask scheduler's address, such as tcp://HOST:8786"


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """The workers of the scheduler at `address`, such as tcp://HOST:8786."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise InputError("--dask needs Dask. Install it with: pip install '.[dask]'") from None
    if not address.strip():
        raise InputError(f"--dask needs {_ADDRESS}.")
    # It logs tracebacks on losing its scheduler, which the audit reports in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"{quote(address)} is not {_ADDRESS}: {one_line(str(error))}") from None
    except Exception as error:
        raise InconclusiveError(
            f"Cannot reach a Dask scheduler at {quote(address)}: {one_line(str(error))}"
        ) from None
    # Closing the client cancels its tasks. Shutting the executor down would wait for them.
    with client:
        if not client.nthreads():
            raise InconclusiveError(f"The Dask scheduler at {quote(address)} has no workers. Start some.")
        yield client.get_executor(pure=False)
