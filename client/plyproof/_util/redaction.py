"""Cleans text that is shown or saved: of keys, of RPC secrets, and of characters that drive a terminal."""

import io
import re
from typing import TextIO
from urllib.parse import parse_qsl, unquote, urlsplit

# Shorter pieces of a URL are words such as "v2" and "rpc", and hiding them would garble messages.
_SHORTEST = 6
_PLAIN_WORDS = re.compile(r"(?:[-_/]|eth|ethereum|base|op|optimism|arbitrum|sepolia|hoodi|public|server)+")
# Some providers put the key in the host name.
_KEY_IN_HOST = re.compile(r"(?=.*[0-9])[0-9a-z]{20,}")
_BETWEEN_URLS = re.compile(r"\s*,[\s,]*(?=\w+://|(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/,]|$))")
_UNUSUAL = re.compile(r"[^\n\t -~]")
_secrets: set[str] = set()


def hide(secret: str) -> None:
    """Have `redact` remove this text from now on."""
    if len(secret) >= _SHORTEST:
        _secrets.add(secret)


def split_urls(text: str) -> list[str]:
    """The URLs in a list with commas. A comma that no scheme or host follows is part of its URL."""
    return _BETWEEN_URLS.split(text.strip(", "))


def hide_url(url: str) -> str:
    """Hide all of a URL but its scheme, host and port, and return the form that is safe to show."""
    try:
        parts = urlsplit(url)
    except ValueError:
        hide(url)
        return "***"
    # Each part is hidden whole as well, which covers a secret that is too short to hide alone.
    login, tail = parts.netloc.rpartition("@")[0], url.partition(parts.netloc)[2] if parts.netloc else url
    pieces = [login and f"{login}@", parts.username or "", parts.password or "", parts.query]
    others = [tail, *parts.path.split("/"), *(value for _, value in parse_qsl(parts.query))]
    pieces += [piece for piece in others if not _PLAIN_WORDS.fullmatch(piece)]
    pieces += [label for label in (parts.hostname or "").split(".") if _KEY_IN_HOST.fullmatch(label)]
    for piece in pieces:
        hide(piece)
        hide(unquote(piece))
    return f"{origin(url)}/***" if login or tail.strip("/") else origin(url)


def origin(url: str) -> str:
    parts = urlsplit(url)
    return redact(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}")


def redact(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = re.sub(re.escape(secret), "***", text, flags=re.IGNORECASE)
    return text


def one_line(text: str, limit: int = 200) -> str:
    """A remote service's words, fit to be part of a message: redacted, short, and on one line."""
    words = " ".join(printable(redact(text[:10_000])).split())
    return words if len(words) <= limit else words[:limit] + "..."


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
