"""The Nim example as an installed game of this process."""

import runpy
from importlib.metadata import EntryPoint

from plyproof.games import registry
from tests.support.nodes import ROOT

Nim = runpy.run_path(str(ROOT / "examples/nim/plyproof_nim/__init__.py"))["Nim"]


def install(monkeypatch, game):
    entries = registry._entries() | {game.name: EntryPoint(game.name, "", registry.GROUP)}
    load = registry._load
    monkeypatch.setattr(registry, "_entries", lambda: entries)
    monkeypatch.setattr(registry, "_load", lambda name: game if name == game.name else load(name))
