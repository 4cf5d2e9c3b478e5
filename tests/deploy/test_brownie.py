"""Brownie, in its own environment, builds and deploys contracts that the client knows."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest
import yaml
from eth_account import Account
from filelock import FileLock

from plyproof.chain import connect
from plyproof.games import get_game
from tests.support.nodes import ROOT, free_port, rpc, run_anvil
from tests.support.terminal import cli

COPIED = ("contracts", "client/plyproof/artifacts", "brownie-config.yaml", "scripts/deploy.py")


@pytest.fixture
def project():
    """A copy of the project. Brownie's build in it is kept until anything that it depends on changes."""
    if not (ROOT / ".tools" / "brownie" / "bin" / "brownie").exists():
        pytest.fail("Brownie is not installed. Run `make .tools/brownie.stamp`.")
    folder = ROOT / "build" / "brownie_test"
    folder.parent.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):
        inputs = [*sorted(ROOT.glob("contracts/**/*.sol")), ROOT / "brownie-config.yaml"]
        inputs += [ROOT / "tools" / "brownie" / "uv.lock", ROOT / "scripts" / "solc.js"]
        stamp = folder / hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
        if not stamp.exists():
            shutil.rmtree(folder, ignore_errors=True)
        for name in COPIED:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, folder / name, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / name, folder / name)
        stamp.touch()
        yield folder


@pytest.fixture
def brownie(project, tmp_path):
    """Runs Brownie with a home folder of its own, whose only networks are at `url`."""

    def run(*arguments, url="http://127.0.0.1:1", stdin="", status=0):
        development = {
            "cmd": "anvil",
            "host": "http://127.0.0.1",
            "cmd_settings": {"port": urlsplit(url).port},
        }
        networks = {
            "development": [{"name": "Anvil", "id": "anvil", **development}],
            "live": [{"name": "Test", "networks": [{"id": "live", "chainid": 11155111, "host": url}]}],
        }
        (tmp_path / ".brownie").mkdir(exist_ok=True)
        (tmp_path / ".brownie" / "network-config.yaml").write_text(yaml.safe_dump(networks))
        done = subprocess.run(
            [ROOT / "tools" / "brownie" / "brownie", *map(str, arguments)],
            cwd=project,
            env=os.environ | {"HOME": str(tmp_path)},
            input=stdin,
            capture_output=True,
            text=True,
            start_new_session=True,
            timeout=900,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def deployed(output):
    return dict(re.findall(r"^(\w+) +(0x[0-9a-fA-F]{40})$", output, re.MULTILINE))


def test_brownie_compiles_and_deploys_and_the_client_plays_there(brownie, anvil):
    assert "Project has been compiled" in brownie("compile")
    output = brownie("run", "scripts/deploy.py", "--network", "anvil", url=anvil)
    addresses = deployed(output)
    where = re.search(r"Play with: plyproof play (.*)", output)[1].split()

    chain = connect(rpc=anvil, arena=addresses["Arena"])
    for name in ("TicTacToe", "Fingers", "Chess"):
        assert chain.find_game(get_game(name.lower())).address == addresses[name]
    assert chain.creation is not None
    assert cli("play", "fingers", *where, "--json", stdin="thumb\nindex\n").json["result"] == "bot"
    (match,) = cli("audit", *where, "--json").json["matches"]
    assert [move["checked_by"] for move in match["moves"][1::2]] == [["search", "contract"]] * 2
    assert chain.arena.bot(1).terms.game == addresses["Fingers"]
    added = cli("deploy", *where, "--game", "chess-nn", "--yes", "--json").json
    assert added["arena"] == addresses["Arena"]
    assert chain.game_at(added["games"]["chess-nn"]) is get_game("chess-nn")


@pytest.mark.sweep
def test_brownie_starts_a_node_of_its_own(brownie):
    output = brownie("run", "scripts/deploy.py", "--network", "anvil", url=f"http://127.0.0.1:{free_port()}")
    assert len(deployed(output)) == 4
    assert "own node stops now" in output


@pytest.mark.sweep
def test_brownie_on_a_live_network_takes_a_keystore_and_asks(brownie, tmp_path):
    account, keystore = Account.create(), tmp_path / "keystore.json"
    keystore.write_text(json.dumps(Account.encrypt(account.key, "pw", iterations=2)))
    command = ("run", "scripts/deploy.py", "main", keystore, "--network", "live")
    with run_anvil("--chain-id", "11155111") as url:
        rpc(url, "anvil_setBalance", account.address, hex(10**18))
        assert "needs a keystore" in brownie(*command[:2], *command[4:], url=url, status=1)
        assert "Not confirmed" in brownie(*command, url=url, stdin="pw\nn\n", status=1)
        assert rpc(url, "eth_blockNumber") == "0x0"
        arena = deployed(brownie(*command, url=url, stdin="pw\ny\n"))["Arena"]
        assert connect("sepolia", url, arena).find_game(get_game("chess"))


@pytest.mark.sweep
def test_brownie_deploys_nothing_that_the_client_would_not_know(brownie, project, anvil):
    artifacts = project / "client" / "plyproof" / "artifacts"
    shutil.copy(artifacts / "Fingers.json", artifacts / "Arena.json")
    assert "unknown code" in brownie("run", "scripts/deploy.py", "--network", "anvil", url=anvil, status=1)
    assert rpc(anvil, "eth_blockNumber") == "0x0"
