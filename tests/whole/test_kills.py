"""The daemon under SIGKILL and reorgs."""

import time
from random import Random

import pytest

from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.chain.contracts.records import Ending
from plyproof.games import get_game
from tests.support.nodes import rpc, run_anvil
from tests.support.processes import Role, eventually
from tests.support.terminal import cli

GAME = get_game("tictactoe")


class Crowd:
    """Players who read the chain afresh each time, so that they make good whatever a reorg undoes."""

    def __init__(self, chain, size):
        self._chain, self._url, self._size = chain, chain.node.name, size
        self._players = rpc(self._url, "eth_accounts")[2:]
        self._rng = Random(size)

    def step(self, share):
        """Make a share of the moves that are due, and mine a block. Returns whether all matches are over."""
        arena, bot = self._chain.arena, self._chain.arena.bot(1)
        matches = arena.matches()
        for number in range(len(matches), self._size):
            if self._rng.random() < share:
                self._send(arena.open(bot, number % 2 == 1), self._players[number % len(self._players)])
        for match in matches:
            if match.ending is Ending.NONE and not match.bot_to_move and self._rng.random() < share:
                self._send(arena.play(match, self._rng.choice(GAME.moves(match.position))), match.player)
        rpc(self._url, "evm_mine")
        return len(matches) == self._size and all(match.ending for match in matches)

    def is_owed_a_move(self):
        return any(match.ending is Ending.NONE and match.bot_to_move for match in self._chain.arena.matches())

    def _send(self, call, player):
        rpc(self._url, "eth_sendTransaction", call.fields(player) | {"gas": hex(200_000)})


def sent_by(url, address, head):
    for number in range(head + 1):
        block = rpc(url, "eth_getBlockByNumber", hex(number), True)
        for tx in block["transactions"]:
            if tx["from"] == address.lower():
                status = rpc(url, "eth_getTransactionReceipt", tx["hash"])["status"]
                yield tx["input"], number, status == "0x1"


@pytest.mark.parametrize(("matches", "kills"), [(16, 3), pytest.param(100, 20, marks=pytest.mark.sweep)])
def test_every_match_finishes_with_no_move_missed_or_paid_twice(matches, kills, monkeypatch):
    rng = Random(kills)
    with run_anvil("--gas-limit", "200000000") as url:
        operator = Role("operator", url)
        with monkeypatch.context() as as_operator:
            for name, value in operator.env.items():
                as_operator.setenv(name, value)
            cli("bot", "register", "tictactoe", "--move-clock", "1d")
            arena = connect().arena.address
        chain = connect(rpc=url, arena=arena)
        rpc(url, "evm_setAutomine", False)
        rpc(url, "anvil_mine", 5)
        crowd = Crowd(chain, matches)

        def is_answering():
            return chain.node.nonce(operator.address, "pending") > chain.node.nonce(operator.address)

        for run in range(1, kills + 1):
            with operator.running("bot", "run"):
                eventually(lambda run=run: operator.log.count("Serving") == run, operator)
                for _ in range(rng.randint(2, 3)):
                    assert not crowd.step(share=0.15)
                    while not crowd.is_owed_a_move():
                        assert not crowd.step(share=0.15)
                    # The kill falls among the daemon's answers, however fast the machine is.
                    eventually(is_answering, operator)
                    time.sleep(rng.uniform(0, 0.1))
            rpc(url, "anvil_reorg", rng.randint(1, 2), [])
        with operator.running("bot", "run"):
            eventually(lambda: crowd.step(share=1), operator)

        found = audit(chain)
        assert found.exit_status == 0
        assert {report.ending for report in found.matches} <= {Ending.DRAWN, Ending.BOT_WON}

        selector = "0x" + chain.arena.functions["claim"].selector.hex()
        claims = [
            tx for tx in sent_by(url, operator.address, found.origin.block) if tx[0].startswith(selector)
        ]
        answered = set()
        for data, block, succeeded in claims:
            # A claim's second argument is the history that it answers.
            history = bytes.fromhex(data[10 + 64 :])[:24]
            assert history not in answered
            if succeeded:
                answered.add(history)
            else:
                # It was in the pool when a reorg undid the player's move, which the player may make again.
                assert history not in {match.history for match in chain.arena.matches(block=block - 1)}
        assert len(answered) == sum(found.bots()[0].verdicts.values())
        print(f"{len(claims)} claims were mined, {len(claims) - len(answered)} for moves that a reorg undid")
