"""Break the arena, its disputes and the verifier in small ways, and see whether Forge's tests notice.

python -m scripts.mutate                every mutant
python -m scripts.mutate --minutes 25   as many as fit, in a fixed random order
python -m scripts.mutate Disputes.sol   those whose description holds one of these texts

It works on a copy, and fails if a mutant survives that tests/forge/survivors.txt does not explain.
"""

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import solcx

from scripts.compile import ROOT, compiler_config, find_solc, standard_input
from scripts.mutants import Mutant, mutants
from tests.support.nodes import foundry_binary

SURVIVORS = ROOT / "tests" / "forge" / "survivors.txt"
BATCH = 20
"""Mutants compiled in one go, since starting the compiler takes longer than compiling one."""


@dataclass(frozen=True)
class Subject:
    """A contract that the tests deploy, the files in it to mutate, and its test files, quickest first."""

    unit: str
    mutated: tuple[str, ...]
    stages: tuple[tuple[str, ...], ...]

    @property
    def name(self) -> str:
        return Path(self.unit).stem


ON_CHAIN = ("Bots", "Matches", "Disputes", "Instalments", "Pitfalls", "Views")
SIGNED = ("Records", "Continuing")
KEYS = ("Signatures",)
SEARCHES = ("Soundness", "Invariants", "Model")

SUBJECTS = (
    Subject(
        "contracts/Arena.sol",
        ("Arena", "Bots", "Credits", "Disputes", "Header", "History", "Matches"),
        (ON_CHAIN, SIGNED, KEYS, SEARCHES),
    ),
    Subject("contracts/Arena.sol", ("Plies", "Records", "Replay", "Signatures"), (SIGNED, KEYS, SEARCHES)),
    Subject("tests/forge/support/Tree.sol", ("Verifier", "IGame"), (("Search",),)),
)


def solc(sources: dict[str, str], outputs: dict[str, Any]) -> dict[str, Any]:
    request = {
        "language": "Solidity",
        "sources": {path: {"content": content} for path, content in sources.items()},
        "settings": {"evmVersion": compiler_config()["evm_version"], "outputSelection": outputs},
    }
    return dict(solcx.compile_standard(request, solc_binary=find_solc()))


class Bench:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # A project for each stage: asked to filter its tests, Forge would start the compiler on every run.
        for stage in {stage for subject in SUBJECTS for stage in subject.stages}:
            for part in ("contracts", "tests/forge", "client/plyproof/artifacts"):
                shutil.copytree(ROOT / part, folder / stage[0] / part)
            shutil.copy(ROOT / "foundry.toml", folder / stage[0])
            for test in list((folder / stage[0]).rglob("*.t.sol")):
                if test.name.removesuffix(".t.sol") not in stage:
                    test.unlink()
        self._sources = {
            subject: {
                path: entry["content"]
                for path, entry in standard_input(ROOT / subject.unit)["sources"].items()
            }
            for subject in SUBJECTS
        }

    def mutants(self, subject: Subject) -> Iterator[Mutant]:
        sources = self._sources[subject]
        trees = solc(sources, {"*": {"": ["ast"]}})["sources"]
        for path in sources:
            if Path(path).stem in subject.mutated:
                yield from mutants(path, sources[path], trees[path]["ast"])

    def require_sound(self, subject: Subject) -> None:
        """Without this, a broken set-up would pass for a clean sweep."""
        unchanged = Mutant(subject.unit, "", "", self._sources[subject][subject.unit])
        if not self.survives(subject, self.build(subject, [unchanged])[unchanged]):
            sys.exit(f"The tests fail on {subject.name} as it stands.")

    def build(self, subject: Subject, batch: Sequence[Mutant]) -> dict[Mutant, str]:
        """The bytecode of those that compile."""
        numbered = {f"m{number}": mutant for number, mutant in enumerate(batch)}
        while numbered:
            sources = {
                f"{key}/{path}": content
                for key, mutant in numbered.items()
                for path, content in (self._sources[subject] | {mutant.path: mutant.source}).items()
            }
            wanted = {f"{key}/{subject.unit}": {subject.name: ["evm.bytecode.object"]} for key in numbered}
            try:
                built = solc(sources, wanted)["contracts"]
            except solcx.exceptions.SolcError as failure:
                errors = json.loads(failure.stdout_data or "")["errors"]
                for error in (error for error in errors if error["severity"] == "error"):
                    numbered.pop(error["sourceLocation"]["file"].partition("/")[0], None)
                continue
            return {
                mutant: built[f"{key}/{subject.unit}"][subject.name]["evm"]["bytecode"]["object"]
                for key, mutant in numbered.items()
            }
        return {}

    def survives(self, subject: Subject, bytecode: str) -> bool:
        settings = {
            f"CODE_{subject.name}": "mutant.json",
            "FOUNDRY_SOLC": str(find_solc()),
            # Low enough to end an endless loop soon.
            "FOUNDRY_GAS_LIMIT": str(10**9),
        }
        for project in (self._folder / stage[0] for stage in subject.stages):
            (project / "mutant.json").write_text(json.dumps({"bytecode": "0x" + bytecode}), "utf-8")
            command = [foundry_binary("forge"), "test", "--fail-fast"]
            run = subprocess.run(
                command, cwd=project, env=os.environ | settings, capture_output=True, text=True
            )
            if "[FAIL" in run.stdout:
                return False
            if run.returncode or "[PASS]" not in run.stdout:
                sys.exit(f"Forge ran no tests:\n{run.stdout}{run.stderr}")
        return True


def explained() -> set[str]:
    return {line for line in SURVIVORS.read_text("utf-8").splitlines() if line and not line.startswith("#")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("texts", nargs="*", default=[""])
    parser.add_argument("--minutes", type=float, default=math.inf)
    arguments = parser.parse_args()
    deadline, known, tally = time.monotonic() + 60 * arguments.minutes, explained(), Counter[str]()

    with tempfile.TemporaryDirectory() as folder:
        bench, rng = Bench(Path(folder)), random.Random(0)
        batches = []
        for subject in SUBJECTS:
            chosen = [m for m in bench.mutants(subject) if any(text in str(m) for text in arguments.texts)]
            if chosen:
                bench.require_sound(subject)
            rng.shuffle(chosen)
            batches += [(subject, chosen[at : at + BATCH]) for at in range(0, len(chosen), BATCH)]
        if not batches:
            sys.exit("No mutant has such a description.")
        print(f"{sum(len(batch) for _, batch in batches)} mutants", flush=True)
        rng.shuffle(batches)

        for subject, batch in batches:
            built = bench.build(subject, batch) if time.monotonic() < deadline else {}
            for mutant in batch:
                if time.monotonic() >= deadline:
                    fate = "not reached"
                elif mutant not in built:
                    fate = "uncompilable"
                elif bench.survives(subject, built[mutant]):
                    fate = "explained" if str(mutant) in known else "SURVIVED"
                else:
                    fate = "killed"
                tally[fate] += 1
                print(f"{fate}\t{mutant}", flush=True)

    print(", ".join(f"{count} {fate}" for fate, count in tally.most_common()))
    sys.exit(1 if tally["SURVIVED"] else 0)


if __name__ == "__main__":
    main()
