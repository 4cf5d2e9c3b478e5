"""What each release's manual taught still works. scripts/release.py writes manuals/, which never changes."""

import doctest
import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from pkgutil import resolve_name

import pytest

from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.games import Game, Limits
from plyproof.play import start_match

FOLDER = Path(__file__).parent
MANUALS = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(FOLDER.glob("manuals/*.json"))}
EXAMPLES = {
    example: f"{release}-{page}"
    for release, manual in MANUALS.items()
    for page, examples in manual["examples"].items()
    for example in examples
}
"""One that is the same in several releases runs once."""
MENTIONED = {"plyproof.host.Daemon"}
"""A table names these in another package's row."""


def test_every_release_has_its_manual():
    assert list(MANUALS) == sorted(path.stem for path in FOLDER.glob("*.zip"))


@pytest.mark.parametrize("release", MANUALS)
def test_the_names_can_be_imported(release):
    assert all(resolve_name(name) for name in set(MANUALS[release]["names"]) - MENTIONED)


def context_of(page):
    """What a page's prose has set up before a fragment."""
    if page.endswith("add-a-game.md"):
        return {
            "Game": Game,
            "Limits": Limits,
            "Path": Path,
            "Heaps": tuple,
            "Take": tuple,
            "__file__": "nim.py",
        }
    if page.endswith("audit.md"):
        session = start_match(connect())
        session.play("5")
        return {"chain": session.chain, "audit": audit, "ProcessPoolExecutor": ProcessPoolExecutor}
    return {}


@pytest.mark.parametrize(("example", "page"), EXAMPLES.items(), ids=list(EXAMPLES.values()))
def test_the_examples_run_unchanged(example, page):
    if example.startswith(">>>"):
        test = doctest.DocTestParser().get_doctest(example, {}, page, None, 0)
        assert doctest.DocTestRunner().run(test) == (0, len(test.examples))
    else:
        names = context_of(page)
        given = set(names)
        exec(example, names)
        assert names.keys() - given - {"__builtins__"}
