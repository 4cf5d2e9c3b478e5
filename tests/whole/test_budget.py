"""`serve` with no budget named, on a chain where ether is not free, under every fault at once."""

import contextlib
import itertools
import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Event

import pytest
import requests

from plyproof._util.units import ETHER, GWEI
from plyproof.chain import connect
from plyproof.signed.files import parse_transcript
from tests.support.nodes import free_port, rpc, run_anvil
from tests.support.processes import Role, eventually
from tests.support.proxy import answer, run_proxy
from tests.support.signing import move_request, open_request, opened, resignation

HURRIED = """
from plyproof.bot import recorder
from plyproof.chain import Connection
from plyproof.cli import main
from plyproof.host import answers
from plyproof.chain.tx.sender import Policy

recorder.GATHER_SECONDS, recorder.RETRY_SECONDS, answers.LATE_SECONDS = 0.5, 1, 5
Connection.policy = Policy(poll=0.1, lag=0.5, replace_after=0.5)
main()
"""
"""The command line, with its waits for other matches, for receipts and for blocks cut short."""


class Weather:
    """Mines the blocks, with spikes of the base fee and reorgs, and says which receipts are withheld."""

    def __init__(self, url, seed, block_time):
        self._url, self._seed, self._rng, self._block_time = url, seed, Random(seed), block_time
        self._asked, self._spike = {}, 0
        self.seen = Counter()

    def mine(self, *, calm=False):
        roll = 1 if calm else self._rng.random()
        self._spike = 0 if calm else self._rng.randint(3, 6) if roll < 0.08 else max(self._spike - 1, 0)
        if 0.08 <= roll < 0.18:
            rpc(self._url, "anvil_reorg", self._rng.randint(1, 3), [])
            self.seen["reorgs"] += 1
        self.seen["dear blocks"] += bool(self._spike)
        rpc(self._url, "anvil_setNextBlockBaseFeePerGas", hex((60 if self._spike else 1) * GWEI))
        rpc(self._url, "evm_mine")
        time.sleep(self._block_time)

    def withholds(self, params):
        """A third of the receipts never come, and a third come fifteen blocks late."""
        waited = time.monotonic() - self._asked.setdefault(params[0], time.monotonic())
        delay = Random(f"{self._seed} {params[0]}").choice([0, 15 * self._block_time, float("inf")])
        self.seen["withheld receipts"] += waited < delay
        return waited < delay


class Visitor:
    def __init__(self, chain, bot, url, address):
        self._chain, self._bot, self._url = chain, bot, url
        self._headers = {"X-Forwarded-For": address}

    def ask(self, path, body=None):
        """None if the site refuses, or is down."""
        with contextlib.suppress(requests.RequestException):
            fields = body and body.model_dump(mode="json")
            url, method = f"{self._url}/api/signed/matches{path}", "POST" if body else "GET"
            reply = requests.request(method, url, json=fields, headers=self._headers, timeout=60)
            return reply.json() if reply.ok else None

    def play(self, rng, stop):
        """A whole match, through any outage."""
        request, path = open_request(opened(self._chain, self._bot, bot_first=rng.random() < 0.5)), ""
        while True:
            hosted = eventually(lambda: self.ask(path, request))  # noqa: B023
            transcript = parse_transcript(hosted["transcript"])
            if transcript.ending:
                return transcript
            move = rng.choice(transcript.game.moves(transcript.replay.position))
            request = move_request(transcript, transcript.game.format_move(move))
            path = f"/{hosted['opening']}/actions"
            stop.wait(0.1)

    def pester(self, rng, stop):
        """Open matches as fast as the site allows, and leave or resign each at once. Returns how many."""
        count = 0
        while not stop.is_set():
            hosted = self.ask(
                "", open_request(opened(self._chain, self._bot, bot_first=True, now=int(time.time())))
            )
            if hosted is None:
                stop.wait(0.1)
            elif (count := count + 1) and rng.random() < 0.95:
                self.ask(f"/{hosted['opening']}/actions", resignation(parse_transcript(hosted["transcript"])))
        return count


def sent_by(url, address):
    blocks = range(int(rpc(url, "eth_blockNumber"), 16) + 1)
    mined = (tx for n in blocks for tx in rpc(url, "eth_getBlockByNumber", hex(n), True)["transactions"])
    return [tx["input"] for tx in mined if tx["from"] == address.lower()]


def endure(seed, *, runs, blocks, block_time):
    with run_anvil("--chain-id", "11155111", hardfork="osaka") as url:
        operator, port, weather = Role("operator", url), free_port(), Weather(url, seed, block_time)
        rpc(url, "anvil_setBalance", operator.address, hex(ETHER // 5))
        arena = json.loads(operator.run("deploy", "--game", "tictactoe", "--yes", "--json").stdout)["arena"]
        operator.run("bot", "register", "tictactoe", "--mode", "bonded", "--yes")
        chain = connect(rpc=url, arena=arena)
        bot, balance, site = (
            chain.arena.bot(1),
            chain.node.balance(operator.address),
            f"http://127.0.0.1:{port}",
        )
        rpc(url, "anvil_mine", 5)
        rpc(url, "evm_setAutomine", False)
        stop, played, most_spent = Event(), [], 0

        def crowd():
            for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count(1)):
                visitor = Visitor(chain, bot, site, f"10.0.{number // 250}.{number % 250}")
                played.append((visitor, visitor.play(Random(f"{seed} {number}"), stop)))

        def fate(visitor, transcript):
            hosted = eventually(lambda: visitor.ask(f"/0x{transcript.opening_hash.hex()}"))
            if hosted["match"] and hosted["match"] <= chain.arena.counts().matches:
                return chain.arena.match(hosted["match"]).history == transcript.history and "recorded"
            return not hosted["will_record"] and "plyproof record" in hosted["note"] and "told"

        def is_settled():
            weather.mine(calm=True)
            idle = chain.node.nonce(operator.address, "pending") == chain.node.nonce(operator.address)
            return idle and all(fate(*each) for each in played)

        faulty = answer({"result": None}, "eth_getTransactionReceipt", when=weather.withholds)
        with run_proxy(url, faulty) as proxy, ThreadPoolExecutor(2) as pool:
            serve = ("serve", "--port", port, "--proxy", "127.0.0.1", "--rpc", proxy.url)
            honest = pool.submit(crowd)
            pest = pool.submit(Visitor(chain, bot, site, "10.9.9.9").pester, Random(seed), stop)
            try:
                for run in range(1, runs + 1):
                    with operator.running(*serve):
                        eventually(lambda run=run: operator.log.count("The site is at") == run, operator)
                        for _ in range(blocks):
                            weather.mine()
                            most_spent = max(most_spent, balance - chain.node.balance(operator.address))
            finally:
                stop.set()
            with operator.running(*serve):
                pestered, _ = pest.result(), honest.result()
                eventually(is_settled, operator)
                fates = Counter(fate(*each) for each in played)
        weather.mine(calm=True)

        spent = balance - chain.node.balance(operator.address)
        status = json.loads(operator.run("bot", "status", "--json", status=1).stdout)
        assert max(most_spent, spent) <= int(status["budget"]) // 2 <= balance // 4
        assert int(status["gas_spent"]) == spent
        histories, calldata = (
            [match.history for match in chain.arena.matches()],
            sent_by(url, operator.address),
        )
        assert len(histories) == len(set(histories))
        for _, transcript in played:
            assert sum(transcript.opening.salt.hex() in data for data in calldata) <= 1
        assert fates["recorded"]
        assert pestered > len(histories) - fates["recorded"]
        assert all(weather.seen[fault] for fault in ("reorgs", "dear blocks", "withheld receipts"))
        print(f"{dict(weather.seen)}, {runs} kills, {pestered} pestering openings, visitors {dict(fates)}")
        print(f"{len(histories)} records for {spent / ETHER:.5f} of {int(status['budget']) / ETHER:.5f} ETH")


def test_spending_stays_within_the_budget_and_every_visitor_is_recorded_or_told(monkeypatch):
    def hurried(*arguments):
        return [sys.executable, "-c", HURRIED, *map(str, arguments)]

    monkeypatch.setattr("tests.support.processes.command", hurried)
    endure(1, runs=2, blocks=20, block_time=0.2)


@pytest.mark.sweep
def test_the_same_for_longer_and_with_the_real_waits():
    endure(2, runs=5, blocks=30, block_time=3)
