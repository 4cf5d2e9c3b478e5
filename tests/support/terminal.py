"""Running the command line in this process, which saves the seconds that a new one spends on imports."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass
from unittest import mock

from plyproof.cli.entry import run


@dataclass
class Output:
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def error(self):
        """The message of a failed command, which must be its last line and its only error."""
        (line,) = [line for line in self.err.splitlines() if line.startswith("Error: ")]
        assert self.err.endswith(line + "\n")
        return line


def cli(*arguments, stdin="", status=0):
    found, shown = outcome(*arguments, stdin=stdin)
    assert found == status, shown.out + shown.err
    return shown


def outcome(*arguments, stdin=""):
    """The exit status and the output."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data)), "utf-8")),
        mock.patch.dict("os.environ", COLUMNS="200"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        found = run([str(argument) for argument in arguments])
    assert "Traceback" not in err.getvalue(), err.getvalue()
    return found, Output(out.getvalue(), err.getvalue())
