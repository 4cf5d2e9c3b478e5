"""Compiling a contract into an artifact. Only someone who writes a contract needs this."""

import json
import logging
import posixpath
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plyproof._util.files import read_text, write_text
from plyproof.chain.contracts.artifacts import plain_game
from plyproof.errors import InconclusiveError, InputError

Json = dict[str, Any]

LIBRARY = "plyproof/"
"""A game outside this package imports "plyproof/Verifier.sol" and "plyproof/IGame.sol"."""

MAX_SOURCE_BYTES = 1 << 20
_DOWNLOAD_SECONDS = 600
_OUTPUTS = ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"]
_STRING_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|//[^\n]*|/\*.*?\*/""", re.DOTALL
)
_IMPORT = re.compile(r"""(?:^|[;}])\s*import\b[^;"']*["']([^"']+)["']""")


def standard_input(unit: str, read: Callable[[str], str], settings: Json) -> Json:
    """The compiler's whole input for the contract that is named after the source `unit`.

    A unit's name enters the bytecode, so it must be the same on every machine.
    """
    sources: Json = {}
    pending = [unit]
    while pending:
        name = pending.pop()
        if name not in sources:
            text = read(name)
            sources[name] = {"content": text}
            for target in _IMPORT.findall(_STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text)):
                folder = posixpath.dirname(name) if target.startswith(".") else ""
                pending.append(posixpath.normpath(posixpath.join(folder, target)))
    return {
        "language": "Solidity",
        "sources": dict(sorted(sources.items())),
        "settings": settings | {"outputSelection": {unit: {Path(unit).stem: _OUTPUTS}}},
    }


def read_source(path: Path) -> str:
    return read_text(path, MAX_SOURCE_BYTES, "Solidity file")


def library() -> dict[str, str]:
    """The sources that a game builds on, by file name. They ship inside every game's artifact."""
    sources = plain_game().input["sources"]
    return {name: sources[f"contracts/{name}"]["content"] for name in ("IGame.sol", "Verifier.sol")}


def game_input(source: Path) -> Json:
    """The input for a game outside this package, with the settings that our own games were built with."""
    ours = {LIBRARY + name: text for name, text in library().items()}

    def read(unit: str) -> str:
        if unit.startswith(LIBRARY) and unit not in ours:
            raise InputError(f"There is no {unit} to import. There are {' and '.join(ours)}.")
        return ours.get(unit) or read_source(source.parent / unit)

    return standard_input(source.name, read, plain_game().input["settings"])


def download_solc(version: str) -> Path:
    """py-solc-x's copy of the compiler, which it downloads the first time."""
    import solcx

    try:
        # py-solc-x sets no deadline for its requests, and only a process can be stopped from outside.
        install = [sys.executable, "-m", "solcx.install", version]
        subprocess.run(install, check=True, capture_output=True, timeout=_DOWNLOAD_SECONDS)
        return Path(solcx.install.get_executable(version))
    except Exception as error:
        raise InconclusiveError(
            f"Cannot download solc {version} ({type(error).__name__}). Name a copy of it with --solc."
        ) from error


def compile_input(request: Json, solc: Path) -> Json:
    """The fields of the artifact. Warnings go to the log."""
    import solcx

    ((unit, selection),) = request["settings"]["outputSelection"].items()
    (name,) = selection
    try:
        version = solcx.wrapper.get_solc_version(solc, with_commit_hash=True)
        output = solcx.compile_standard(request, solc_binary=solc)
        contracts = output.get("contracts", {})
    except Exception as error:
        # py-solc-x passes on whatever a program that is not solc makes it raise.
        if isinstance(error, solcx.exceptions.SolcError) and error.error_dict:
            raise InputError(f"{unit} does not compile.\n{error.message.strip()}") from None
        cause = error.strerror if isinstance(error, OSError) else "it fails, or does not answer as solc does"
        raise InputError(
            f"Cannot run {solc} as solc: {cause}. Name the native compiler, not npm's solcjs, "
            "or leave out --solc to have it downloaded."
        ) from error
    for warning in output.get("errors", []):
        logging.getLogger(__name__).warning(warning["formattedMessage"].strip())
    contract = contracts.get(unit, {}).get(name)
    if not contract or not contract["evm"]["bytecode"]["object"]:
        raise InputError(f"{unit} must hold a contract called {name} that is not abstract.")
    return {
        "name": name,
        "source": unit,
        "compiler": str(version),
        "abi": contract["abi"],
        "bytecode": "0x" + contract["evm"]["bytecode"]["object"],
        "runtime": "0x" + contract["evm"]["deployedBytecode"]["object"],
        "input": request,
    }


def write_artifact(path: Path, fields: Json) -> int:
    """Returns the size of the contract's code in bytes."""
    write_text(path, json.dumps(fields, indent=1) + "\n")
    return len(fields["runtime"]) // 2 - 1


def compile_game(source: Path, solc: Path | None = None) -> int:
    """Write the artifact of a game outside this package beside its source. Returns the size of its code."""
    if source.suffix != ".sol":
        raise InputError(f"The name of a Solidity file ends in .sol, and {source} does not.")
    request = game_input(source)
    version = plain_game().compiler.partition("+")[0]
    fields = compile_input(request, solc or download_solc(version))
    return write_artifact(source.with_suffix(".json"), fields)
