"""What a caller may choose when it connects."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    """What the caller chose. Whatever is None comes from the environment or `.env`."""

    network: str | None = None
    rpc: str | None = None
    arena: str | None = None
    keystore: Path | None = None
    password_file: Path | None = None
    max_fee: int | None = None
    confirmations: int | None = None
    ask_password: Callable[[Path], str] | None = None
    max_dispute_fee: int | None = None
