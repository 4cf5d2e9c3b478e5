"""scripts/solc.js keeps the compiler's answers, and never gives a stale one."""

import json
import subprocess
from pathlib import Path

from tests.support.nodes import ROOT


def functions(source):
    request = {
        "language": "Solidity",
        "sources": {"A.sol": {"content": source}},
        "settings": {"outputSelection": {"A.sol": {"A": ["abi"]}}},
    }
    command = [ROOT / "scripts" / "solc.js", "--standard-json"]
    answer = json.loads(subprocess.check_output(command, input=json.dumps(request), text=True))
    return [entry["name"] for entry in answer["contracts"]["A.sol"]["A"]["abi"]]


def test_each_source_gets_its_own_answer():
    for name in ("first", "second", "first"):
        assert functions(f"contract A {{ uint public {name}; }}") == [name]


def test_a_file_on_the_disk_is_read_each_time():
    for name in ("first", "second"):
        Path("B.sol").write_text(f"contract B {{ uint public {name}; }}")
        assert functions('import "B.sol"; contract A is B {}') == [name]
