"""Pin what this version ships and stores, so that tests hold every later version to it.

    python scripts/release.py

It adds the contracts' fingerprints to artifacts/released.json, and writes tests/compatibility/VERSION.zip:
a PLYPROOF_HOME that has been played in, with an export and the contracts' code.
"""

import json
import os
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from plyproof.audit import audit, write_export
from plyproof.bot import TermsOptions, register, retire
from plyproof.chain import connect
from plyproof.contracts.artifacts import Artifact, arena_artifact, load_artifact
from plyproof.contracts.releases import fingerprint
from plyproof.deploy import deploy
from plyproof.dispute import Challenger
from plyproof.games import get_game
from plyproof.games.base import ARTIFACTS
from plyproof.play import start_match
from plyproof.tx.keys import embedded_account, write_keystore

GAMES = ("tictactoe", "fingers", "chess", "chess-nn")
FIXTURES = Path(__file__).resolve().parents[1] / "tests" / "compatibility"


def record_fingerprints(artifacts: list[Artifact]) -> None:
    path = ARTIFACTS / "released.json"
    released = json.loads(path.read_text("utf-8"))
    for artifact in artifacts:
        for part in ("runtime", "bytecode"):
            known = released.setdefault(f"{artifact.name}.{part}", [])
            if (new := fingerprint(getattr(artifact, part))) not in known:
                known.append(new)
    path.write_text(json.dumps(released, indent=2, sort_keys=True) + "\n", "utf-8")


def play_in(home: Path) -> None:
    """Leave a finished match, an unfinished one, a refutation, an open dispute and a bond that waits."""
    chain = connect("embedded")
    deploy(chain, GAMES)
    finished = start_match(chain)
    for cell in "124":
        finished.play(cell)
    start_match(chain, "fingers", seed=0).play("thumb")
    refuted = start_match(chain, "chess", depth=2, extension=2, blunder=1, seed=0)
    refuted.play("e4")
    refuted.challenge(2)
    disputed = start_match(chain, mode="bonded", blunder=1, seed=0)
    disputed.play("1")
    challenger = Challenger(chain)
    challenger.open(challenger.examine(disputed.open().id, 2))
    retire(chain, register(chain, "fingers", TermsOptions(bond=10**18)).id)

    write_export(audit(chain), home / "export.json")
    write_keystore(home / "key.json", embedded_account(0), "compatibility")


def main() -> None:
    target = FIXTURES / f"{version('plyproof')}.zip"
    if target.exists():
        raise SystemExit(f"{target} exists, and a release never changes. Raise the version first.")
    artifacts = [arena_artifact(), *(load_artifact(get_game(name).artifact) for name in GAMES)]
    with tempfile.TemporaryDirectory() as name:
        os.environ["PLYPROOF_HOME"], home = name, Path(name)
        play_in(home)
        (home / "code.json").write_text(json.dumps({a.name: "0x" + a.bytecode.hex() for a in artifacts}))
        for path in home.rglob("*.sqlite"):
            with closing(sqlite3.connect(path)) as db:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted([*home.rglob("*.sqlite"), *home.rglob("*.json")]):
                archive.write(path, path.relative_to(home))
    record_fingerprints(artifacts)


if __name__ == "__main__":
    main()
