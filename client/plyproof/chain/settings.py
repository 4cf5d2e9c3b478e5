"""Settings from the environment, or failing that from a `.env` file in the current folder."""

import io
import os
import re
from pathlib import Path

from dotenv.parser import parse_stream

from plyproof.errors import InputError
from plyproof.files import read_text
from plyproof.redaction import hide

ENV_FILE_LIMIT = 64 * 1024
_PREFIX = "PLYPROOF_"
_SECRET_NAMES = ("PRIVATE_KEY", "ETHERSCAN_KEY")


def read_settings() -> dict[str, str]:
    """Every PLYPROOF_ variable that is set and not empty, by its name without the prefix."""
    variables = _read_env_file(Path(".env")) | {name: value for name, value in os.environ.items() if value}
    settings = {}
    for full_name, value in variables.items():
        name = full_name.removeprefix(_PREFIX)
        # `source .env` leaves a CR behind, and `docker --env-file` the quotes. A password may need its own.
        value = value.rstrip("\r\n") if name == "PASSWORD" else value.strip("\ufeff \t\r\n'\"")
        if full_name.startswith(_PREFIX) and value:
            settings[name] = value
            if name in _SECRET_NAMES:
                hide(value)
    return settings


def _read_env_file(path: Path) -> dict[str, str]:
    # A folder of this name is somebody's virtual environment.
    if not path.exists() or path.is_dir():
        return {}
    variables = {}
    for line in parse_stream(io.StringIO(read_text(path, ENV_FILE_LIMIT, "settings file"))):
        if line.error and (name := re.search(rf"{_PREFIX}[A-Z_]+", line.original.string)):
            raise InputError(
                f"Cannot read {name[0]} in {path.resolve()}: write it as NAME=value on one line."
            )
        if line.key and line.value:
            variables[line.key] = line.value
    return variables
