"""Running the command line as a user does, in a process of its own."""

import os
import subprocess
import sys


def command(*arguments):
    return [sys.executable, "-m", "plyproof", *map(str, arguments)]


def plyproof(*arguments, stdin="", env=None, status=0):
    """Run a command and insist on its exit status, and that it shows no traceback."""
    done = subprocess.run(
        command(*arguments),
        input=stdin,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done
