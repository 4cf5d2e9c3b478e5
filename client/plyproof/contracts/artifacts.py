"""The compiled contracts that ship with the package or with a plug-in game."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from plyproof.errors import InconclusiveError
from plyproof.games.base import ARTIFACTS


@dataclass(frozen=True)
class Artifact:
    name: str
    source: str
    compiler: str
    abi: list[dict[str, Any]]
    bytecode: bytes
    runtime: bytes
    input: dict[str, Any]
    """The compiler's standard JSON input, which reproduces the bytecode."""


@cache
def load_artifact(path: Path) -> Artifact:
    try:
        fields = json.loads(path.read_text("utf-8"))
        code = {key: bytes.fromhex(fields[key].removeprefix("0x")) for key in ("bytecode", "runtime")}
        return Artifact(**fields | code)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InconclusiveError(f"Cannot load the compiled contract {path}: {error}") from error


def arena_artifact() -> Artifact:
    return load_artifact(ARTIFACTS / "Arena.json")


def plain_game() -> Artifact:
    """The finger game adds nothing to IGame, so its ABI, sources and settings stand for any game's."""
    return load_artifact(ARTIFACTS / "Fingers.json")


def game_abi() -> list[dict[str, Any]]:
    return plain_game().abi
