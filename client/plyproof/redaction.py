"""Keeping keys and the secret parts of RPC URLs out of everything that is shown or saved."""

import logging
import re
from urllib.parse import parse_qsl, unquote, urlsplit

# Shorter pieces of a URL are words such as "v2" and "rpc", and hiding them would garble messages.
_SHORTEST = 6
_URL_LOGGERS = (
    "web3.providers.HTTPProvider",
    "web3._utils.http_session_manager.HTTPSessionManager",
    "urllib3.connectionpool",
    "urllib3.util.retry",
)
_secrets: set[str] = set()


def hide(secret: str) -> None:
    """Have `redact` remove this text from now on."""
    if len(secret) >= _SHORTEST:
        _secrets.add(secret)


def hide_url(url: str) -> str:
    """Hide all of a URL but its scheme, host and port, and return the form that is safe to show."""
    try:
        parts = urlsplit(url)
    except ValueError:
        hide(url)
        return "***"
    pieces = [parts.username or "", parts.password or "", parts.query, *parts.path.split("/")]
    for piece in pieces + [value for _, value in parse_qsl(parts.query)]:
        hide(piece)
        hide(unquote(piece))
    for name in _URL_LOGGERS:
        logging.getLogger(name).addFilter(_redact_record)
    return origin(url) if url.rstrip("/") == origin(url) else f"{origin(url)}/***"


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def redact(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = re.sub(re.escape(secret), "***", text, flags=re.IGNORECASE)
    return text


def one_line(text: str, limit: int = 200) -> str:
    """A remote service's words, fit to show: redacted, short, and with no control characters."""
    words = " ".join("".join(c if c.isprintable() else " " for c in redact(text[:10_000])).split())
    return words if len(words) <= limit else words[:limit] + "..."


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), None
    return True
