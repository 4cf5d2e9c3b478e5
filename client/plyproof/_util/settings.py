"""Settings from the environment, or failing that from a `.env` file in the current folder."""

import io
import os
import re
from pathlib import Path

from dotenv.parser import parse_stream

from plyproof._util.files import read_text
from plyproof._util.redaction import hide
from plyproof.errors import InputError

ENV_FILE_LIMIT = 64 * 1024
_PREFIX = "PLYPROOF_"
_SECRET_NAMES = ("PRIVATE_KEY", "ETHERSCAN_KEY")
_NAME = re.compile(rf"\b{_PREFIX}[A-Z_]+")
_KEY = re.compile(r"(0[xX])?[0-9a-fA-F]{62,66}")
_REFERENCE = re.compile(r"\$\{(\w+)\}")

WRAPPING = "\ufeff\u200b\xa0 \t\r\n'\"\u2018\u2019\u201c\u201d"
"""What editors, shells and web pages leave around a value."""


def read_settings() -> dict[str, str]:
    """Every PLYPROOF_ variable that is set and not empty, by its name without the prefix."""
    variables = _read_env_file(Path(".env")) | {name: value for name, value in os.environ.items() if value}
    settings = {}
    for full_name, value in variables.items():
        name = full_name.removeprefix(_PREFIX)
        # `source .env` leaves a CR behind, and `docker --env-file` the quotes. A password may need its own.
        value = value.rstrip("\r\n") if name == "PASSWORD" else value.strip(WRAPPING)
        if full_name.startswith(_PREFIX) and value:
            settings[name] = value
            if name in _SECRET_NAMES:
                hide(value)
            elif name != "PASSWORD" and _KEY.fullmatch(value):
                # It would be quoted later, as a file's name or an amount.
                raise InputError(f"{full_name} looks like a private key, which goes in {_PREFIX}PRIVATE_KEY.")
    return settings


def _read_env_file(path: Path) -> dict[str, str]:
    # A folder of this name is somebody's virtual environment.
    if not path.exists() or path.is_dir():
        return {}
    # Files that were joined have a byte order mark in the middle.
    text = read_text(path, ENV_FILE_LIMIT, "settings file").replace("\ufeff", "")
    if "\0" in text:
        raise InputError(f"{path.resolve()} is not plain text, or mixes encodings. Save it as UTF-8.")
    variables: dict[str, str] = {}
    for line in parse_stream(io.StringIO(text)):
        # PowerShell's `$env:NAME` parses, but sets nothing of ours.
        misread = line.error or (line.key and not line.key.startswith(_PREFIX))
        if misread and (name := _NAME.search(line.original.string if line.error else str(line.key))):
            raise InputError(
                f"Cannot read {name[0]} in {path.resolve()}: write it as NAME=value on one line."
            )
        if line.key and line.value:
            variables[line.key] = line.value
    if f"{_PREFIX}HOME" in variables:
        raise InputError(f"{_PREFIX}HOME has no effect in {path.resolve()}. Set it in the environment.")
    return {
        name: value if name == f"{_PREFIX}PASSWORD" else _expanded(name, variables)
        for name, value in variables.items()
        if name.startswith(_PREFIX) and not os.environ.get(name)
    }


def _expanded(name: str, variables: dict[str, str]) -> str:
    """A value with each ${OTHER} filled in, one level deep."""
    size = 0

    def fill(reference: re.Match[str]) -> str:
        nonlocal size
        value = os.environ.get(reference[1]) or variables.get(reference[1])
        if value is None:
            raise InputError(f"{name} in .env uses {reference[0]}, which is not set.")
        size += len(value)
        if size > ENV_FILE_LIMIT:
            raise InputError(f"{name} in .env grows past the limit of {ENV_FILE_LIMIT:,} characters.")
        return value.strip(WRAPPING)

    return _REFERENCE.sub(fill, variables[name])
