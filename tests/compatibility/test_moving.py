"""From an arena of version 2 to the present one, with nothing left behind."""

import re
from contextlib import contextmanager
from threading import Event, Thread

import pytest

from plyproof._util.units import ETHER, format_ether
from plyproof.bot import Daemon
from plyproof.chain import connect
from plyproof.chain.contracts.artifacts import (
    FACTORY,
    arena_artifact,
    factory_input,
    load_artifact,
    shared_address,
)
from plyproof.chain.contracts.records import DAY, DisputeVerdict
from plyproof.chain.contracts.releases import arena_releases
from plyproof.chain.rpc.node import Call
from plyproof.dispute import Challenger, challenge
from plyproof.games import get_game
from plyproof.host import HostDaemon
from tests.support.matches import earlier_bot, new_bot, pass_time, staged, use_earlier_arena
from tests.support.terminal import cli

SECOND = arena_releases()[1].artifact


def share(chain, artifact):
    """As somebody else's `deploy` does, which leaves no record here."""
    chain.sender("player").send(Call(FACTORY, factory_input(artifact), "deploying"))
    return shared_address(artifact)


def test_version_2_keeps_its_address_and_the_present_one_has_its_abi():
    assert shared_address(SECOND) == "0x224FcEb60F3d0173Ca7eCDaD04969F4624ebcC07"
    assert arena_artifact().abi == SECOND.abi


def test_a_newer_shared_arena_takes_nobody_away_from_their_bots(chain, anvil):
    share(chain, load_artifact(get_game("tictactoe").artifact))
    old, chain = share(chain, SECOND), connect(rpc=anvil)
    assert chain.arena.address == old
    match = staged(chain, earlier_bot(chain), "1").match

    new = share(chain, arena_artifact())
    assert connect(rpc=anvil).arena.address == new
    assert f"version 2, has 1 bot: add --arena {old}" in cli("bot", "list", "--rpc", anvil).err
    assert f"--arena {old}" in cli("bot", "run", "--once", "--rpc", anvil).err
    assert chain.arena.match(match.id).ply == 2
    assert cli("bot", "status", "--rpc", anvil, "--json", status=1).json["arena"] == old


def test_a_newer_shared_arena_takes_no_watcher_off_the_old_one_and_readers_name_it(chain, anvil):
    share(chain, load_artifact(get_game("tictactoe").artifact))
    old, chain = share(chain, SECOND), connect(rpc=anvil)
    staged(chain, earlier_bot(chain), "1", "2")
    assert chain.arena.address == old
    share(chain, arena_artifact())
    found = cli("watch", "--dry-run", "--once", "--json", "--rpc", anvil, status=1).json
    assert found["false"] == [{"arena": old, "match": 1, "ply": 2}]
    for command, status in [(["audit"], 0), (["play", "--list"], 0), (["challenge", 1, 2], 2)]:
        assert f"add --arena {old}" in cli(*command, "--rpc", anvil, status=status).err

    with running(Daemon(chain)):
        cli("watch", "--once", "--budget", 10, "--rpc", anvil)
    assert chain.arena.dispute(1).verdict is DisputeVerdict.REFUTED
    assert "it lost its bond of 1 ETH" in cli("bot", "status", "--rpc", anvil, "--arena", old).out


@contextmanager
def running(daemon):
    stop = Event()
    thread = Thread(target=daemon.run, args=(stop,))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.mark.parametrize("version", [1, 2])
def test_an_operator_is_told_its_risk_and_the_steps_lead_to_the_present_arena(chain, anvil, version):
    old = use_earlier_arena(chain, version)
    bot, address = earlier_bot(old), old.arena.address
    staged(old, bot, "1", "5")
    (warning,) = cli("bot", "status", "--rpc", anvil, "--json", status=1).json["warnings"]
    assert f"version {version}, and holds 1 ETH of your bonds" in warning
    assert f"plyproof bot retire 1 --arena {address}" in warning
    assert warning in cli("bot", "run", "--once", "--rpc", anvil).err
    assert "at no risk" in cli("bot", "status", "--rpc", anvil, status=1).out

    retiring, registering, withdrawing = map(str.split, re.findall(r"`plyproof (.*?)`", warning))
    cli(*retiring)
    cli(*registering)
    present = connect(rpc=anvil)
    assert (present.arena.version, present.arena.counts().bots) == (3, 1)
    challenger = Challenger(old)
    challenger.open(challenger.examine(1, 2))
    old.sender("player").send(old.arena.argue(old.arena.dispute(1), 1))
    assert "at no risk" in cli("bot", "run", "--once", "--rpc", anvil).err
    assert old.arena.dispute(1).step == 3

    pass_time(anvil, 2 * DAY)
    cli("bot", "run", "--once", "--rpc", anvil)
    assert "and bonds of 1 ETH" in cli("bot", "status", "--rpc", anvil, status=1).out
    assert cli(*withdrawing, "--json").json == {"withdrawn": str(ETHER + bot.terms.stake)}
    assert cli("bot", "status", "--rpc", anvil, "--json", status=1).json["warnings"] == []


def test_a_host_is_told_too(chain):
    old, lines = use_earlier_arena(chain, 2), []
    earlier_bot(old)
    HostDaemon(old, report=lines.append).run(once=True)
    assert sum("at no risk" in line for line in lines) == 1


def test_registering_names_the_live_bots_that_it_leaves_and_puts_no_bond_in_an_earlier_arena(chain, anvil):
    old = use_earlier_arena(chain, 2)
    earlier_bot(old)
    register = ("bot", "register", "tictactoe", "--mode", "bonded", "--rpc", anvil)
    assert "Leave out --arena" in cli(*register, "--arena", old.arena.address, status=2).error
    advice = f"Retire bot 1 with `plyproof bot retire ID --arena {old.arena.address} --rpc"
    assert advice in cli(*register).err
    (problem, _) = cli("bot", "status", "--rpc", anvil, "--json", status=1).json["problems"]
    assert "Bot 1 in an earlier arena takes matches that no daemon answers" in problem
    assert old.arena.counts().bots == 1


def test_a_win_in_version_2_is_said_to_cost_only_gas_and_returns_the_whole_stake(chain):
    old, lines = use_earlier_arena(chain, 2), []
    bot = earlier_bot(old)
    staged(old, bot, "1", "2")
    assert challenge(old, 1, 2, defend=True, report=lines.append).verdict is DisputeVerdict.REFUTED
    assert " in gas. It pays 0.25 ETH" in lines[1]
    assert f"Collected {format_ether(bot.terms.stake + ETHER // 2)}" in lines[-1]


def test_the_embedded_arena_is_upgraded_for_a_new_bot_but_not_while_a_dispute_is_open():
    chain = connect()
    address = use_earlier_arena(chain, 2).arena.address
    bot = earlier_bot(chain)
    staged(chain, bot, "1", "2")
    challenger = Challenger(chain)
    challenger.open(challenger.examine(1, 2))
    new_bot(chain)
    assert connect().arena.version == 2

    challenger.play_out(1)
    before = chain.arena.bots(), chain.arena.matches(), chain.arena.disputes()
    new_bot(chain, depth=2)
    arena = connect().arena
    assert (arena.address, arena.version) == (address, 3)
    assert (arena.bots()[:2], arena.matches(), arena.disputes()) == before
    assert cli("withdraw", "--json").json == {"withdrawn": str(bot.terms.stake + ETHER // 2)}
