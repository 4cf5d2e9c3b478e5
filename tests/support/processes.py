"""Roles in processes of their own, each with its own key and its own home."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

from eth_account import Account
from eth_utils import keccak

from tests.support.cli import command, plyproof
from tests.support.nodes import rpc

PATIENCE = 600
"""It only ends a test that would otherwise hang."""


def eventually(condition, *running):
    give_up = time.monotonic() + PATIENCE
    while not (found := condition()):
        for role in running:
            assert role.process.poll() is None, role.log
        assert time.monotonic() < give_up, [role.log for role in running]
        time.sleep(0.1)
    return found


class Role:
    def __init__(self, name, url, arena=None, *, key=True):
        self.folder = Path.cwd() / name
        self.folder.mkdir()
        self.env = {"PLYPROOF_HOME": str(self.folder), "PLYPROOF_RPC_URL": url, "PLYPROOF_ARENA": arena or ""}
        self.process = None
        if key:
            account = Account.from_key(keccak(text=name))
            self.address, self.env["PLYPROOF_PRIVATE_KEY"] = account.address, account.key.hex()
            # anvil answers to Hardhat's name for this too.
            rpc(url, "hardhat_setBalance", account.address, hex(10**20))

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def run(self, *arguments, **options):
        return plyproof(*arguments, env=self.env, **options)

    @contextlib.contextmanager
    def running(self, *arguments):
        """Start a command, and on leaving kill it if it still runs."""
        with (self.folder / "log").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(command(*arguments), env=os.environ | self.env, **streams)
        try:
            yield self.process
        finally:
            self.process.kill()
            self.process.wait()
        assert "Traceback" not in self.log, self.log

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.log
