"""Keeping keys and the secret parts of RPC URLs out of everything that is shown or saved."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from plyproof._util.terminal import printable

# Shorter pieces of a URL are words such as "v2" and "rpc", and hiding them would garble messages.
_SHORTEST = 6
_PLAIN_WORDS = re.compile(r"(?:[-_/]|eth|ethereum|base|op|optimism|arbitrum|sepolia|hoodi|public|server)+")
# Some providers put the key in the host name.
_KEY_IN_HOST = re.compile(r"(?=.*[0-9])[0-9a-z]{20,}")
_BETWEEN_URLS = re.compile(r"\s*,[\s,]*(?=\w+://|(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/,]|$))")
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
