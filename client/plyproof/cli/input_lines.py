"""Lines from standard input, be it a terminal or a file as people save them."""

import codecs
import io
import sys
from collections.abc import Iterator

from plyproof.games.base import clean

_LONGEST_LINE = 1000


def typed_lines() -> Iterator[str]:
    """Each line, cleaned, and cut short if it is absurdly long."""
    stream = sys.stdin
    if (
        isinstance(stream, io.TextIOWrapper)
        and isinstance(stream.buffer, io.BufferedReader)
        and not stream.isatty()
    ):
        # PowerShell saves UTF-16.
        utf16 = stream.buffer.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        stream.reconfigure(encoding="utf-16" if utf16 else "utf-8", errors="replace", newline=None)
    while line := stream.readline(_LONGEST_LINE):
        rest = line
        while len(rest) == _LONGEST_LINE and not rest.endswith("\n"):
            rest = stream.readline(_LONGEST_LINE)
        yield clean(line)
