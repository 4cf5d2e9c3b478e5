"""The one place where errors become a line and an exit status."""

import gc
import io
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import typer

from plyproof.cli.app import command_line
from plyproof.cli.output import IN_ASCII, complain, filtered_output
from plyproof.errors import InconclusiveError, InputError, PlyproofError

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main() -> None:
    # At Python 3.11's threshold of 700, a tenth of the start goes on looking for cycles among the imports.
    gc.set_threshold(50_000)
    # A service may be started with a stream closed, and Python then has None for it.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace" if stream is sys.stdin else IN_ASCII)
    status = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, fail, and replace the status with 120.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


@filtered_output()
def run(arguments: list[str]) -> int:
    """Run a command, and return its exit status."""
    try:
        if any(re.fullmatch(r"(--[a-z-]+=)?(0[xX])?[0-9a-fA-F]{62,66}\s*", word) for word in arguments):
            raise InputError(
                "An argument looks like a private key, and other programs can read arguments. "
                "Use `plyproof key import`, which asks for it, or PLYPROOF_PRIVATE_KEY."
            )
        status = command_line(arguments, prog_name="plyproof", standalone_mode=False) or 0
        sys.stdout.flush()
    except PlyproofError as error:
        return _fail(str(error), error.exit_status, arguments)
    except typer.TyperException as error:
        if (usage := error.format_message()).startswith("Usage:"):
            with suppress(OSError):
                print(usage, file=sys.stderr)
            return InputError.exit_status
        return _fail(f"{usage.rstrip('.')}. See --help.", InputError.exit_status, arguments)
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    except (SystemExit, BrokenPipeError):
        # Typer and Rich exit with 1 when a pipe closes, and here 1 would accuse a bot.
        return _PIPE_CLOSED
    except OSError as error:
        from plyproof._util.files import CHECK_DISK

        cause = f"{error.filename or 'Cannot write the output'}: {error.strerror or error}. {CHECK_DISK}"
        return _fail(cause, InconclusiveError.exit_status, arguments)
    except Exception:
        import traceback

        return _fail(
            f"This is a bug in plyproof.\n{traceback.format_exc()}", InconclusiveError.exit_status, arguments
        )
    if status == _INTERRUPTED:
        with suppress(OSError):
            print("\nInterrupted.", file=sys.stderr)
    return int(status)


def _fail(message: str, status: int, arguments: list[str]) -> int:
    from plyproof._util.redaction import hide_url, redact, split_urls

    for word in arguments:
        if urls := re.search(r"\w+://.*", word):
            for url in split_urls(urls[0]):
                hide_url(url)
    with suppress(OSError, SystemExit):
        complain(redact(message))
    return status
