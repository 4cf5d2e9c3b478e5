"""Compile contracts into the artifacts that ship inside the package.

python scripts/compile.py                      every contract whose artifact is stale
python scripts/compile.py contracts/Arena.sol  only those named
python scripts/compile.py Nim.sol --out DIR    a game of your own
"""

import argparse
import json
import posixpath
import re
import sys
from pathlib import Path
from typing import Any

import solcx
import yaml

ROOT = Path(__file__).resolve().parent.parent
ARTIFACTS = ROOT / "client" / "plyproof" / "artifacts"
IMPORT = re.compile(r'^import\b[^;]*?"([^"]+)"', re.MULTILINE)
DEPLOYABLE = re.compile(r"^contract \w+", re.MULTILINE)


def deployable_sources() -> list[Path]:
    sources = sorted((ROOT / "contracts").rglob("*.sol"))
    return [path for path in sources if DEPLOYABLE.search(path.read_text("utf-8"))]


def compiler_config() -> dict[str, Any]:
    config: dict[str, Any] = yaml.safe_load((ROOT / "brownie-config.yaml").read_text("utf-8"))["compiler"]
    return config


def unit_name(source: Path) -> str:
    """The name that solc knows a file by. It enters the bytecode, so it is the same on every machine."""
    return source.relative_to(ROOT).as_posix() if source.is_relative_to(ROOT) else source.name


def standard_input(source: Path) -> dict[str, Any]:
    """The compiler's whole input for one contract: its file, all that it imports, and the settings."""
    sources: dict[str, dict[str, str]] = {}
    pending = [(unit_name(source), source)]
    while pending:
        name, path = pending.pop()
        if name in sources:
            continue
        sources[name] = {"content": path.read_text("utf-8-sig")}
        for target in IMPORT.findall(sources[name]["content"]):
            if target.startswith("."):
                relative = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
                pending.append((relative, path.parent / target))
            else:
                pending.append((target, ROOT / target))
    config = compiler_config()
    outputs = ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"]
    return {
        "language": "Solidity",
        "sources": dict(sorted(sources.items())),
        "settings": {
            "evmVersion": config["evm_version"],
            "viaIR": config["solc"]["viaIR"],
            "optimizer": config["solc"]["optimizer"],
            "outputSelection": {unit_name(source): {source.stem: outputs}},
        },
    }


def find_solc() -> Path:
    """The pinned compiler from npm where that is installed, and py-solc-x's download otherwise."""
    version = compiler_config()["solc"]["version"]
    manifest = ROOT / "node_modules" / "solc" / "package.json"
    if manifest.exists() and json.loads(manifest.read_text("utf-8"))["version"] == version:
        return ROOT / "scripts" / "solc.js"
    solcx.install_solc(version)
    return solcx.install.get_executable(version)


def build(source: Path) -> dict[str, Any]:
    """Compile the contract that has the name of its file."""
    request, solc = standard_input(source), find_solc()
    output = solcx.compile_standard(request, solc_binary=solc)
    for warning in output.get("errors", []):
        print(warning["formattedMessage"], file=sys.stderr)
    contract = output["contracts"][unit_name(source)][source.stem]
    return {
        "name": source.stem,
        "source": unit_name(source),
        "compiler": str(solcx.wrapper.get_solc_version(solc, with_commit_hash=True)),
        "abi": contract["abi"],
        "bytecode": "0x" + contract["evm"]["bytecode"]["object"],
        "runtime": "0x" + contract["evm"]["deployedBytecode"]["object"],
        "input": request,
    }


def is_fresh(source: Path, target: Path) -> bool:
    if not target.exists():
        return False
    artifact = json.loads(target.read_text("utf-8"))
    same_compiler = artifact["compiler"].startswith(compiler_config()["solc"]["version"] + "+")
    return bool(same_compiler and artifact["input"] == standard_input(source))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--out", type=Path, default=ARTIFACTS)
    arguments = parser.parse_args()
    for source in [path.resolve() for path in arguments.sources] or deployable_sources():
        target = arguments.out / f"{source.stem}.json"
        try:
            if is_fresh(source, target):
                continue
            artifact = build(source)
        except OSError as error:
            sys.exit(f"Cannot compile {source.name}: {error}")
        except solcx.exceptions.SolcError as error:
            sys.exit(error.message)
        target.write_text(json.dumps(artifact, indent=1) + "\n", "utf-8")
        print(f"{source.stem}: {len(artifact['runtime']) // 2 - 1:,} bytes")


if __name__ == "__main__":
    main()
