"""An honest daemon and an honest watcher, each in its own process, through every kind of bad luck.

This process is everybody else: the players, a challenger of true claims, a cheat, and the miner.
"""

import os
import resource
import subprocess
import time
from collections import Counter
from random import Random

import pytest

from plyproof._util.units import ETHER, GWEI
from plyproof.chain import connect
from plyproof.chain.contracts.records import DAY, DisputeVerdict, Ending, Status
from plyproof.dispute import Challenger, DisputePlayer
from plyproof.engines.judge import Judge
from plyproof.games import get_game
from tests.support.cli import command
from tests.support.matches import claim, new_bot, staged
from tests.support.nodes import rpc
from tests.support.processes import PATIENCE, Role

FAULTS = ("gas spike", "full disk", "closed log", "kill", "reorg")
TICTACTOE, CHESS = get_game("tictactoe"), get_game("chess")
BOND, STAKE = ETHER, ETHER // 10


class Service:
    """A role's long-running command, with a log that can be closed and a disk that can fill."""

    def __init__(self, role, *arguments):
        self.role, self._command = role, command(*arguments)
        self.start()

    def start(self):
        environment = os.environ | self.role.env
        self.process = subprocess.Popen(
            self._command, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        os.set_blocking(self.process.stderr.fileno(), False)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stderr.close()

    def check(self):
        if not self.process.stderr.closed:
            with (self.role.folder / "log").open("ab") as log:
                log.write(self.process.stderr.read() or b"")
        assert self.process.poll() is None, self.role.log

    def limit_files(self, size):
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


class World:
    def __init__(self, url, seed, cheats):
        self.url, self.rng, self.gwei = url, Random(seed), 3
        self.chain = chain = connect(rpc=url)
        self.judge, self.player = Judge(), chain.signer("player").address
        terms = {"mode": "bonded", "depth": 4, "bond": BOND, "stake": STAKE, "window": 30 * DAY}
        self.cheats = [new_bot(chain, **terms) for _ in range(cheats)]
        self.cheat_sessions = [staged(chain, cheat, "1") for cheat in self.cheats]
        self.operator, self.watcher = (
            Role(name, url, chain.arena.address) for name in ("operator", "watcher")
        )
        bonded = ("--bond", 1, "--stake", 0.1, "--window", "30d")
        self.operator.run("bot", "register", "tictactoe", "--depth", 3, "--move-clock", "1d", *bonded)
        self.operator.run(
            "bot", "register", "chess", "--depth", 12, "--extension", 8, "--move-clock", "10m", *bonded
        )
        self.honest, self.deep = chain.arena.bots()[cheats:]
        for session in self.cheat_sessions:
            claim(session, "2")
        rpc(url, "evm_setAutomine", False)

    def send(self, call, account=None):
        fields = {"gas": hex(600_000), "gasPrice": hex(5000 * GWEI)}
        rpc(self.url, "eth_sendTransaction", call.fields(account or self.player) | fields)

    def mine(self):
        rpc(self.url, "anvil_setNextBlockBaseFeePerGas", hex(self.gwei * GWEI))
        rpc(self.url, "evm_increaseTime", 12)
        rpc(self.url, "evm_mine")

    def act(self, matches_wanted, disputes_wanted):
        """Do what everybody else owes. Returns whether all that was wanted has been played to its end."""
        arena, now = self.chain.arena, self.chain.node.head().timestamp
        matches, disputes = arena.matches(self.honest.id), arena.disputes()
        active = arena.bot(self.honest.id).status is Status.ACTIVE
        if active and len(matches) < matches_wanted:
            self.send(arena.open_and_play(self.honest, self.rng.randrange(9)))
        for match in matches:
            self.play(self.honest, match, TICTACTOE, now)
        deep = [match for match in arena.matches(self.deep.id) if match.ending is Ending.NONE]
        for match in deep:
            self.play(self.deep, match, CHESS, now)
        if not deep and arena.bot(self.deep.id).status is Status.ACTIVE:
            self.send(
                arena.open_and_play(self.deep, CHESS.pack_move(self.rng.choice(CHESS.moves(CHESS.start))))
            )

        forced = [dispute for dispute in disputes if dispute.challenger == self.player]
        finished = [match for match in matches if match.ending is not Ending.NONE and match.bot_has_moved]
        if finished and len(forced) < disputes_wanted:
            challenger = Challenger(self.chain, self.judge)
            self.send(challenger.opening_call(challenger.examine(self.rng.choice(finished).id, 2)))
        for dispute in disputes:
            side, bot = ("challenger", self.honest) if dispute in forced else ("operator", self.cheats[0])
            player = DisputePlayer(self.chain, side, self.judge)
            if player.owed(dispute, now):
                self.send(
                    player.turn(bot, dispute, now).call, self.player if dispute in forced else bot.operator
                )
        settled = [dispute for dispute in forced if dispute.verdict is not DisputeVerdict.OPEN]
        return len(finished) >= matches_wanted, len(settled) >= disputes_wanted

    def play(self, bot, match, game, now):
        if match.ending is Ending.NONE and not match.bot_to_move:
            move = self.rng.choice(game.moves(game.unpack_position(match.position)))
            self.send(self.chain.arena.play(match, game.pack_move(move)))
        elif match.ending is Ending.NONE and now > match.deadline(bot):
            self.send(self.chain.arena.claim_time(match))


def endure(url, seed, matches, disputes, phases, cheats):
    world = World(url, seed, cheats)
    rng, arena = world.rng, world.chain.arena
    # The budget has room for each win's instalment but few stakes, so the disputes last through the faults.
    named = [word for cheat in world.cheats for word in ("--bot", cheat.id)]
    services = [
        Service(world.operator, "bot", "run"),
        Service(world.watcher, "watch", *named, "--budget", (140 + 25 * cheats) / 1000),
    ]
    faults = [fault for _ in range(phases // len(FAULTS)) for fault in rng.sample(FAULTS, len(FAULTS))]

    def run_until(done, *wanted, fault=None):
        give_up = time.monotonic() + PATIENCE
        while not done(*world.act(*wanted)):
            world.mine()
            if fault == "reorg" and rng.random() < 0.15:
                rpc(url, "anvil_reorg", rng.randint(1, 3), [])
            for service in services:
                service.check()
            assert time.monotonic() < give_up, [service.role.log for service in services]
            time.sleep(0.2)
        world.mine()

    try:
        run_until(lambda played, _: played, 1, 0)
        for phase, fault in enumerate(faults, 1):
            wanted = matches * phase // phases, disputes * phase // phases
            # Each fault strikes with transactions in flight, and lasts until its share of disputes is over.
            for _ in range(rng.randint(1, 3)):
                world.act(*wanted)
                world.mine()
                time.sleep(0.3)
            world.gwei = 300 if fault == "gas spike" else 3
            for service in services:
                if fault == "full disk":
                    service.limit_files(0)
                elif fault == "closed log":
                    service.process.stderr.close()
                elif fault == "kill":
                    service.kill()
                    service.start()
            run_until(lambda _, argued: argued, *wanted, fault=fault)
            world.gwei = 3
            for service in services:
                service.limit_files(resource.RLIM_INFINITY)
        cheated = lambda: not any(arena.bot(cheat.id).holds_bond for cheat in world.cheats)  # noqa: E731
        run_until(lambda played, argued: played and argued and cheated(), matches, disputes)
    finally:
        for service in services:
            service.kill()

    verdicts = Counter((d.challenger == world.player, d.verdict) for d in arena.disputes())
    endings = Counter(match.ending for match in arena.matches(world.honest.id))
    print(verdicts, endings, Counter(match.ending for match in arena.matches(world.deep.id)))
    assert verdicts.keys() == {(True, DisputeVerdict.DEFENDED), (False, DisputeVerdict.REFUTED)}
    assert verdicts[False, DisputeVerdict.REFUTED] == cheats
    assert endings.keys() <= {Ending.BOT_WON, Ending.DRAWN, Ending.PLAYER_WON}
    assert all(arena.bot(bot.id).holds_bond for bot in (world.honest, world.deep))


def test_a_short_run_loses_no_bond_no_stake_and_no_match_on_time(anvil):
    endure(anvil, seed=0, matches=10, disputes=5, phases=5, cheats=2)


@pytest.mark.sweep
def test_a_long_run_loses_no_bond_no_stake_and_no_match_on_time(anvil):
    endure(anvil, seed=1, matches=200, disputes=50, phases=25, cheats=12)
