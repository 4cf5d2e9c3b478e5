"""The filter that keeps other people's text from driving a terminal."""

import io
import re
from typing import TextIO

_UNUSUAL = re.compile(r"[^\n\t -~]")


def printable(text: str) -> str:
    """The text with a space for each control or invisible character, apart from newlines and tabs."""
    return _UNUSUAL.sub(lambda found: found[0] if found[0].isprintable() else " ", text)


class FilteredStream(io.TextIOBase):
    """A stream to which only printable text is passed on."""

    def __init__(self, stream: TextIO | io.TextIOBase) -> None:
        self.unfiltered = stream

    def write(self, text: str) -> int:
        return self.unfiltered.write(printable(text))

    def flush(self) -> None:
        self.unfiltered.flush()

    def close(self) -> None:
        """The stream is not this one's to close, or to flush when it is collected."""

    def isatty(self) -> bool:
        return self.unfiltered.isatty()

    def fileno(self) -> int:
        return self.unfiltered.fileno()


def unfiltered(stream: TextIO) -> TextIO:
    """The stream behind the filter, for a writer that needs escape sequences of its own."""
    return getattr(stream, "unfiltered", stream)
