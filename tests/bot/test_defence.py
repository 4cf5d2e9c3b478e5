"""What must never cost an honest operator its bond, or an honest challenger its stake."""

import contextlib
import os
import resource
import signal
import subprocess
from threading import Event, Thread

import pytest

from plyproof._util.units import ETHER, GWEI
from plyproof.bot import Daemon, TermsOptions, register
from plyproof.chain import Options, connect
from plyproof.chain.contracts.records import HOUR, DisputeVerdict, Status
from plyproof.dispute import Challenger, Watcher
from plyproof.errors import StorageError
from tests.support.cli import command
from tests.support.matches import earlier_bot, new_bot, pass_time, staged, use_earlier_arena
from tests.support.nodes import rpc, set_base_fee
from tests.support.processes import eventually
from tests.support.terminal import cli

BONDED = {"mode": "bonded", "bond": ETHER, "stake": ETHER // 10}


def challenged(chain, reply="5"):
    """A dispute in which the operator is to move."""
    match = staged(chain, new_bot(chain, **BONDED), "1", reply).match
    challenger = Challenger(chain)
    dispute = chain.arena.dispute(challenger.open(challenger.examine(match.id, 2)))
    if dispute.challenger_to_move:
        chain.sender("player").send(chain.arena.argue(dispute, 1))
    return chain.arena.dispute(dispute.id)


def answered(chain, dispute):
    return chain.arena.dispute(dispute.id).step > dispute.step


def pooled(url):
    (by_nonce,) = rpc(url, "txpool_content")["pending"].values()
    return list(by_nonce.values())


def test_a_defence_is_sent_above_the_cap_for_moves(chain, anvil):
    dispute, waiting = challenged(chain), staged(chain, new_bot(chain), "1")
    set_base_fee(anvil, 300)
    lines = []
    Daemon(chain, report=lines.append).round(Event())
    assert answered(chain, dispute)
    assert chain.arena.match(waiting.match.id).ply == 1
    assert any("above the cap of 200 gwei" in line for line in lines)


@pytest.mark.parametrize(("gwei", "options"), [(300, Options(max_dispute_fee=250 * GWEI)), (50_000, None)])
def test_a_defence_stays_within_a_named_limit_and_the_bonds_worth(chain, anvil, gwei, options):
    dispute, lines = challenged(chain), []
    set_base_fee(anvil, gwei)
    Daemon(connect(rpc=anvil, options=options), report=lines.append).round(Event())
    assert not answered(chain, dispute)
    assert any("--max-dispute-fee" in line for line in lines)


def test_a_challenger_keeps_its_stake_in_a_gas_spike(chain, anvil):
    dispute = challenged(chain, reply="2")
    Daemon(chain).round(Event())
    set_base_fee(anvil, 300)
    Watcher(chain).round(Event())
    assert chain.arena.dispute(dispute.id).step == dispute.step + 2


def test_a_defence_that_is_passed_over_bids_harder_as_its_deadline_nears(chain, anvil):
    challenged(chain)
    daemon, tips = Daemon(chain), []
    rpc(anvil, "evm_setAutomine", False)
    # The blocks are too small for it, as if others had outbid it.
    daemon.round(Event())
    rpc(anvil, "evm_setBlockGasLimit", hex(21_000))
    for _ in range(13):
        (pending,) = pooled(anvil)
        tips.append(int(pending["maxPriorityFeePerGas"], 16))
        assert int(pending["maxFeePerGas"], 16) * int(pending["gas"], 16) <= ETHER
        pass_time(anvil, 108 * 60)
        rpc(anvil, "evm_setBlockGasLimit", hex(30_000_000))
        daemon.round(Event())
        rpc(anvil, "evm_setBlockGasLimit", hex(21_000))
    assert tips[1] / tips[0] < 1.2
    assert tips[-1] / tips[-2] > 2


@pytest.mark.parametrize("spike_first", [True, False])
def test_a_defence_overtakes_moves_that_a_spike_has_stranded(chain, anvil, spike_first):
    match = staged(chain, new_bot(chain, **BONDED), "1", "5").match
    challenger, plain = Challenger(chain), new_bot(chain)
    dispute = chain.arena.dispute(challenger.open(challenger.examine(match.id, 2)))
    for _ in range(3):
        staged(chain, plain, "1")
    daemon = Daemon(chain)
    rpc(anvil, "evm_setAutomine", False)
    daemon.round(Event())
    # The moves offer too little for the next block, and only the challenger's move gets in.
    rpc(anvil, "anvil_setNextBlockBaseFeePerGas", hex((300 if spike_first else 20) * GWEI))
    call = chain.arena.argue(dispute, 1).fields(match.player)
    rpc(anvil, "eth_sendTransaction", call | {"gas": hex(200_000), "gasPrice": hex(1000 * GWEI)})
    rpc(anvil, "evm_mine")
    dispute = chain.arena.dispute(dispute.id)
    for _ in range(2):
        daemon.round(Event())
        set_base_fee(anvil, 300)
    assert answered(chain, dispute)

    for _ in range(4):
        set_base_fee(anvil, 1)
        daemon.round(Event())
    assert [match.ply for match in chain.arena.matches(plain.id)] == [2, 2, 2]


def flooded(chain, anvil, challenges, moves):
    """In version 2, so many disputes at the operator's turn, and its ether for so many moves."""
    bot = earlier_bot(use_earlier_arena(chain, 2))
    challenger = Challenger(chain)
    charge = challenger.examine(staged(chain, bot, "1", "5").match.id, 2)
    for _ in range(challenges):
        chain.sender("player").send(chain.arena.argue(chain.arena.dispute(challenger.open(charge)), 1))
    set_base_fee(anvil, 0)
    rpc(anvil, "anvil_setBalance", bot.operator, hex(moves * 50_000 * GWEI))
    return challenger, bot


def test_short_of_ether_the_daemon_finishes_some_disputes_and_their_stakes_pay_for_the_rest(chain, anvil):
    (challenger, bot), daemon = flooded(chain, anvil, challenges=12, moves=10), Daemon(chain)
    for _ in range(20):
        daemon.round(Event())
        now = chain.node.head().timestamp
        for dispute in chain.arena.disputes():
            if challenger.player.owed(dispute, now):
                chain.sender("player").send(challenger.player.turn(bot, dispute, now).call)
    assert {dispute.verdict for dispute in chain.arena.disputes()} == {DisputeVerdict.DEFENDED}
    assert chain.node.balance(bot.operator) > bot.terms.stake // 2


def test_a_stalled_dispute_keeps_no_ether_from_one_that_is_about_to_be_forfeited(chain, anvil):
    flooded(chain, anvil, challenges=3, moves=20)
    daemon = Daemon(chain)
    daemon.round(Event())
    assert [dispute.step for dispute in chain.arena.disputes()] == [3, 2, 2]
    pass_time(anvil, 20 * HOUR)
    daemon.round(Event())
    assert [dispute.step for dispute in chain.arena.disputes()] == [3, 3, 3]


def test_the_daemon_collects_its_fees_before_it_runs_short(chain, anvil):
    bot = new_bot(chain, fee=ETHER // 10, **BONDED)
    staged(chain, bot, "1", "5")
    Daemon(chain).round(Event())
    assert chain.arena.credit(bot.operator) == bot.terms.fee
    rpc(anvil, "anvil_setBalance", bot.operator, hex(ETHER // 200))
    Daemon(chain).round(Event())
    assert (chain.arena.credit(bot.operator), chain.arena.bot(bot.id).status) == (0, Status.ACTIVE)


def test_on_the_proposed_terms_a_bond_outlasts_a_night_offline(chain, anvil):
    staged(chain, new_bot(chain, mode="bonded"), "1", "5")
    challenger = Challenger(chain)
    dispute = chain.arena.dispute(challenger.open(challenger.examine(1, 2)))
    chain.sender("player").send(chain.arena.argue(dispute, 1))
    pass_time(anvil, 12 * HOUR)
    Daemon(chain).round(Event())
    assert chain.arena.dispute(dispute.id).step == 3


def test_a_search_that_never_ends_holds_up_no_match_and_no_dispute(chain, anvil):
    deep, plain = new_bot(chain, "chess", depth=12, extension=8), new_bot(chain)
    for move in ("e4", "d4", "c4", "Nf3", "g3"):
        staged(chain, deep, move)
    stop = Event()
    daemon = Thread(target=Daemon(connect(rpc=anvil)).run, args=(stop,))
    daemon.start()
    try:
        match = staged(chain, plain, "1").match
        eventually(lambda: chain.arena.match(match.id).ply == 2)
        bonded = staged(chain, new_bot(chain, **BONDED), "1").match
        eventually(lambda: chain.arena.match(bonded.id).ply == 2)
        challenger = Challenger(chain)
        dispute = challenger.play_out(challenger.open(challenger.examine(bonded.id, 2)))
        assert dispute.verdict is DisputeVerdict.DEFENDED
        assert 1 in [match.ply for match in chain.arena.matches(deep.id)]
    finally:
        stop.set()
        daemon.join()
    assert 1 in [match.ply for match in chain.arena.matches(deep.id)]


def test_a_damaged_journal_stops_no_defence_and_refuses_what_could_pay_twice(chain, anvil, caplog):
    dispute = challenged(chain)
    journal = chain.folder / f"{chain.signer('operator').address}.sqlite"
    for path in chain.folder.glob(f"{journal.name}*"):
        path.unlink()
    journal.write_bytes(b"not a database" * 100)
    restarted = connect(rpc=anvil)
    Daemon(restarted).round(Event())
    assert answered(chain, dispute)
    assert "then delete the file" in caplog.text

    nonce = chain.node.nonce(chain.signer("operator").address)
    with pytest.raises(StorageError, match="then delete the file") as refusal:
        register(restarted, "tictactoe", TermsOptions(**BONDED))
    assert "may still be mined" not in str(refusal.value)
    assert chain.node.nonce(chain.signer("operator").address) == nonce


@pytest.mark.parametrize("fault", ["full disk", "closed log", "stalled log"])
def test_the_daemon_defends_whatever_happens_to_its_files(chain, anvil, tmp_path, fault):
    match = staged(chain, new_bot(chain, **BONDED), "1").match
    read_end, write_end = os.pipe()
    log = (tmp_path / "log").open("w") if fault == "full disk" else write_end
    with subprocess.Popen(command("bot", "run", "--rpc", anvil), stderr=log) as daemon:
        try:
            eventually(lambda: chain.arena.match(match.id).ply == 2)
            if fault == "full disk":
                resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (0, 0))
            elif fault == "closed log":
                os.close(read_end)
            else:
                fill(write_end)
            challenger = Challenger(chain)
            dispute_id = challenger.open(challenger.examine(match.id, 2))
            assert challenger.play_out(dispute_id).verdict is DisputeVerdict.DEFENDED
            daemon.terminate()
            assert daemon.wait() == 0
        finally:
            daemon.kill()


def fill(pipe):
    """Through a descriptor of its own, so that the daemon's stays blocking."""
    with contextlib.suppress(BlockingIOError):
        own = os.open(f"/proc/self/fd/{pipe}", os.O_WRONLY | os.O_NONBLOCK)
        while True:
            os.write(own, b".")


def test_a_bond_in_an_earlier_arena_is_defended_and_its_fees_collected(chain, anvil):
    staged(chain, new_bot(chain, fee=ETHER // 100), "1", "5")
    dispute, earlier = challenged(chain), chain.at(chain.arena.address)
    cli("deploy", "--rpc", anvil, "--game", "tictactoe", "--fresh", "--yes")
    present = connect(rpc=anvil)
    new_bot(present)
    Daemon(present).round(Event())
    assert answered(earlier, dispute)

    status = cli("bot", "status", "--rpc", anvil, "--json", status=1).json
    fee_and_instalment = str(ETHER // 100 + BONDED["stake"] // 9)
    owed = {"arena": earlier.arena.address, "credit": fee_and_instalment, "bonds": str(ETHER)}
    assert (status["earlier_arenas"], status["bonds_at_risk"]) == ([owed], str(ETHER))
    withdrawn = cli("withdraw", "--rpc", anvil, "--json")
    assert withdrawn.json == {"withdrawn": fee_and_instalment}
    assert f"bot retire 2 --arena {earlier.arena.address}" in withdrawn.err


@pytest.mark.parametrize("role", [("bot", "run"), ("watch",)])
def test_ctrl_c_stops_a_long_search(chain, anvil, role):
    deep = new_bot(chain, "chess", depth=12, extension=8)
    staged(chain, deep, "e4", ("e5", 0), "Nf3")
    with subprocess.Popen(command(*role, "--rpc", anvil), stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "plays bot" in line or "is marked" in line)
        process.send_signal(signal.SIGINT)
        shown = process.stderr.read()
    assert process.returncode == 0
    assert "Interrupt again to stop at once" in shown
    assert chain.arena.match(1).ply == 3
    assert "did not finish" not in shown
