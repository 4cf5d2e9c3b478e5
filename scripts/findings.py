"""Run Slither on the contracts, and hold its findings to those that tools/analysis/findings.toml explains.

make slither
"""

import json
import os
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
EXPLANATIONS = ROOT / "tools" / "analysis" / "findings.toml"
ANYWHERE = "anywhere"


def run_slither() -> list[dict[str, Any]]:
    command = ["slither", ".", "--foundry-out-directory", "build/slither", "--json", "-"]
    environment = os.environ | {"FOUNDRY_PROFILE": "slither"}
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    report = json.loads(run.stdout or "{}")
    if not report.get("success"):
        sys.exit(f"Slither could not analyse the contracts:\n{report.get('error') or run.stderr}")
    return list(report["results"].get("detectors", []))


def place(finding: dict[str, Any]) -> str:
    element = finding["elements"][0]
    parent = element.get("type_specific_fields", {}).get("parent")
    return f"{parent['name']}.{element['name']}" if parent else str(element["name"])


def complaints(findings: Iterable[dict[str, Any]], entries: Iterable[dict[str, Any]]) -> Iterator[str]:
    explained = {(entry["detector"], where) for entry in entries for where in entry.get("where", [ANYWHERE])}
    used = set()
    for finding in findings:
        matched = explained & {(finding["check"], place(finding)), (finding["check"], ANYWHERE)}
        used |= matched
        if not matched:
            yield f"Unexplained {finding['check']} in {place(finding)}: {finding['description']}"
    for detector, where in sorted(explained - used):
        yield f"{EXPLANATIONS.name} explains a finding that is gone: {detector}, {where}"


def main() -> None:
    findings = run_slither()
    if problems := list(complaints(findings, tomllib.loads(EXPLANATIONS.read_text("utf-8"))["explained"])):
        sys.exit("\n".join(problems))
    print(f"Slither: {len(findings)} findings, all explained.")


if __name__ == "__main__":
    main()
