"""Compile the contracts into the artifacts that ship inside the package, and the example games into theirs.

python scripts/compile.py                      every contract whose artifact is stale
python scripts/compile.py contracts/Arena.sol  only those named
"""

import argparse
import json
import re
import sys
from pathlib import Path

import yaml

from plyproof.chain.contracts import compiler
from plyproof.chain.contracts.compiler import Json
from plyproof.errors import InputError, PlyproofError

ROOT = Path(__file__).resolve().parent.parent
ARTIFACTS = ROOT / "client" / "plyproof" / "artifacts"
EXAMPLES = ROOT / "examples"
DEPLOYABLE = re.compile(r"^contract \w+", re.MULTILINE)


def deployable_sources() -> list[Path]:
    """The examples come last, since they take the verifier from a shipped artifact."""
    sources = sorted((ROOT / "contracts").rglob("*.sol")) + sorted(EXAMPLES.glob("*/*/*.sol"))
    return [path for path in sources if DEPLOYABLE.search(compiler.read_source(path))]


def artifact_path(source: Path) -> Path:
    return (
        source.with_suffix(".json") if source.is_relative_to(EXAMPLES) else ARTIFACTS / f"{source.stem}.json"
    )


def compiler_config() -> Json:
    config: Json = yaml.safe_load((ROOT / "brownie-config.yaml").read_text("utf-8"))["compiler"]
    return config


def standard_input(source: Path) -> Json:
    if source.is_relative_to(EXAMPLES):
        return compiler.game_input(source)
    if not source.is_relative_to(ROOT):
        raise InputError(
            f"{source} is outside this repository. Use `plyproof compile` for a game of your own."
        )
    config = compiler_config()
    settings = {
        "evmVersion": config["evm_version"],
        "viaIR": config["solc"]["viaIR"],
        "optimizer": config["solc"]["optimizer"],
    }
    unit = source.relative_to(ROOT).as_posix()
    return compiler.standard_input(unit, lambda name: compiler.read_source(ROOT / name), settings)


def find_solc() -> Path:
    """The pinned compiler from npm where that is installed, and py-solc-x's download otherwise."""
    version = compiler_config()["solc"]["version"]
    manifest = ROOT / "node_modules" / "solc" / "package.json"
    if manifest.exists() and json.loads(manifest.read_text("utf-8"))["version"] == version:
        return ROOT / "scripts" / "solc.js"
    return compiler.download_solc(version)


def build(source: Path, solc: Path | None = None) -> Json:
    """Compile the contract that has the name of its file."""
    return compiler.compile_input(standard_input(source), solc or find_solc())


def is_fresh(source: Path) -> bool:
    request = standard_input(source)
    try:
        artifact = json.loads(artifact_path(source).read_text("utf-8"))
    except (OSError, ValueError):
        return False
    same_compiler = artifact["compiler"].startswith(compiler_config()["solc"]["version"] + "+")
    return bool(same_compiler and artifact["input"] == request)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--solc", type=Path, help="a copy of the pinned compiler")
    arguments = parser.parse_args()
    try:
        for source in [path.resolve() for path in arguments.sources] or deployable_sources():
            if not is_fresh(source):
                size = compiler.write_artifact(artifact_path(source), build(source, arguments.solc))
                print(f"{source.stem}: {size:,} bytes")
    except PlyproofError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
