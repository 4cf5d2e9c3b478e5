from random import Random
from threading import Event

import pytest

from plyproof._util.units import ETHER, GWEI
from plyproof.bot import Daemon, DaemonLimits, set_paused
from plyproof.bot.player import BotPlayer
from plyproof.chain import connect
from plyproof.chain.arena.costs import defence_gas
from plyproof.chain.contracts.records import DAY, HOUR, DisputeVerdict, Ending, Status
from plyproof.chain.tx.fees import read_market
from plyproof.dispute import Challenger
from plyproof.errors import InconclusiveError, InputError
from plyproof.play import Session
from tests.support.matches import new_bot, pass_time, staged
from tests.support.nodes import rpc, set_base_fee
from tests.support.terminal import cli


@pytest.fixture
def lines():
    return []


def serve(daemon):
    """Two rounds: one sends what is owed, and the next sees it mined."""
    daemon.round(Event())
    daemon.round(Event())


def status(chain, bot):
    return chain.arena.bot(bot.id).status


def test_many_matches_are_answered_in_one_block_nearest_deadline_first(chain, anvil, lines):
    slow, quick = new_bot(chain, move_clock=HOUR), new_bot(chain, move_clock=600)
    for bot in (slow, quick, slow, quick):
        staged(chain, bot, "1")
    rpc(anvil, "evm_setAutomine", False)
    daemon = Daemon(chain, report=lines.append)
    serve(daemon)
    rpc(anvil, "evm_mine")
    daemon.round(Event())

    answered = [line.split(",")[0] for line in lines if "ply 2: 5 (draw)" in line]
    assert answered == ["Match 2", "Match 4", "Match 1", "Match 3"]
    assert len(rpc(anvil, "eth_getBlockByNumber", "latest", False)["transactions"]) == 4


def test_a_restart_with_a_move_in_the_pool_does_not_pay_again(chain, anvil):
    staged(chain, bot := new_bot(chain), "5")
    nonce = chain.node.nonce(bot.operator)
    rpc(anvil, "evm_setAutomine", False)
    for seed in range(4):
        serve(Daemon(connect(rpc=anvil), seed=seed))
    rpc(anvil, "evm_mine")
    assert (chain.arena.match(1).ply, chain.node.nonce(bot.operator, "pending")) == (2, nonce + 1)


def test_a_reorg_that_changes_the_players_move_gets_a_new_answer(chain, anvil):
    session = staged(chain, new_bot(chain))
    first = session.move_call("1")
    chain.sender("player").send(first)
    daemon = Daemon(chain)
    serve(daemon)
    rpc(anvil, "anvil_reorg", 2, [])
    chain.sender("player").forget(first)
    session.move("5")
    serve(daemon)
    session.refresh()
    assert session.match.ply == 2
    assert session.reply(2).move in "1379"


def test_the_cap_pauses_the_bot_and_it_resumes_when_matches_end(chain, anvil, lines):
    bot = new_bot(chain)
    sessions = [staged(chain, bot, "1") for _ in range(2)]
    serve(Daemon(chain, limits=DaemonLimits(max_matches=2), report=lines.append))
    assert status(chain, bot) is Status.PAUSED
    assert any("paused by the cap of 2 live matches" in line for line in lines)
    assert [match.ply for match in chain.arena.matches()] == [2, 2]

    sessions[0].refresh()
    sessions[0].resign()
    daemon = Daemon(connect(rpc=anvil), limits=DaemonLimits(max_matches=2))
    serve(daemon)
    assert status(chain, bot) is Status.ACTIVE

    set_paused(chain, bot.id, True)
    serve(daemon)
    assert status(chain, bot) is Status.PAUSED


def test_an_operators_pause_stands_after_the_daemon_has_resumed(chain, anvil):
    session = staged(chain, bot := new_bot(chain), "1")
    daemon = Daemon(chain, limits=DaemonLimits(max_matches=1))
    serve(daemon)
    session.refresh()
    session.resign()
    serve(daemon)
    # As from another machine, which cannot touch this one's files.
    chain.sender("operator").send(chain.arena.set_paused(bot, True))
    serve(daemon)
    assert status(chain, bot) is Status.PAUSED


def test_the_budget_pauses_the_bot_while_it_can_still_finish(chain):
    bot, budget, rng = new_bot(chain), 8_000_000 * GWEI, Random(0)
    before = chain.node.balance(bot.operator)
    daemon, sessions = Daemon(chain, limits=DaemonLimits(budget)), []
    while status(chain, bot) is Status.ACTIVE:
        sessions.append(staged(chain, bot, "5"))
        serve(daemon)
    assert 1 < len(sessions) < 10

    for session in sessions:
        while session.refresh() or not session.over:
            assert not session.state.bot_to_move
            session.move(session.game.format_move(rng.choice(session.game.moves(session.position))))
            serve(daemon)
    assert before - chain.node.balance(bot.operator) < budget


def test_a_spent_budget_stops_moves_and_never_a_defence(chain, lines):
    bot = new_bot(chain, mode="bonded")
    staged(chain, bot, "1", "5", "2")
    challenger = Challenger(chain)
    dispute_id = challenger.open(challenger.examine(1, 2))
    chain.sender("player").send(chain.arena.argue(chain.arena.dispute(dispute_id), 1))
    daemon = Daemon(chain, limits=DaemonLimits(budget=1), report=lines.append)
    serve(daemon)
    assert (chain.arena.match(1).ply, chain.arena.dispute(dispute_id).step) == (3, 3)
    assert any("The budget is spent" in line for line in lines)
    assert [line.split()[0] for line in daemon.duties()] == ["1", "Bot", "Dispute"]
    assert "must be online until then to keep its bond" in daemon.duties()[1]


def test_a_stalling_challenger_loses_its_stake(chain, anvil):
    staged(chain, new_bot(chain, mode="bonded"), "1", "5")
    challenger = Challenger(chain)
    challenger.open(challenger.examine(1, 2))
    pass_time(anvil, DAY + HOUR)
    serve(Daemon(chain))
    assert chain.arena.dispute(1).verdict is DisputeVerdict.ABANDONED


def test_dear_gas_and_a_low_balance_pause_a_bonded_bot(chain, anvil, lines):
    bot = new_bot(chain, mode="bonded", stake=ETHER // 100)
    daemon = Daemon(chain, report=lines.append)
    for base_fee, balance, expected in [
        (GWEI, ETHER, Status.ACTIVE),
        (50 * GWEI, ETHER, Status.PAUSED),
        (GWEI, ETHER, Status.ACTIVE),
        (GWEI, ETHER // 500, Status.PAUSED),
    ]:
        rpc(anvil, "anvil_setBalance", bot.operator, hex(balance))
        for seconds in (0, 660):
            rpc(anvil, "anvil_setNextBlockBaseFeePerGas", hex(base_fee))
            pass_time(anvil, seconds)
            serve(daemon)
        assert status(chain, bot) is expected
    assert "a stake that no longer covers" in lines[0]
    assert "a low balance" in lines[2]


def test_a_short_spike_costs_no_pause(chain, anvil):
    bot = new_bot(chain, mode="bonded", stake=ETHER // 100)
    serve(daemon := Daemon(chain))
    nonce = chain.node.nonce(bot.operator)
    for gwei in (50, 50, 1):
        set_base_fee(anvil, gwei)
        serve(daemon)
    assert chain.node.nonce(bot.operator, "pending") == nonce


def test_an_abandoned_match_is_closed_only_when_that_pays(chain, anvil):
    for fee in (0, ETHER // 100):
        staged(chain, new_bot(chain, fee=fee, move_clock=60), "1", "5")
    pass_time(anvil, 120)
    serve(Daemon(chain))
    assert [match.ending for match in chain.arena.matches()] == [Ending.NONE, Ending.PLAYER_TIMED_OUT]
    serve(Daemon(chain, limits=DaemonLimits(max_matches=1)))
    assert chain.arena.match(1).ending is Ending.PLAYER_TIMED_OUT


def test_a_losing_bot_takes_a_repetition(chain):
    bot = new_bot(chain, "chess", depth=2, mode="bonded")
    # The bot, as black, gives up its queen. Then the knights go out and back twice.
    moves = ("e4", "e5", "Nf3", "Qh4", "Nxh4", *("Nf6", "Nf3", "Ng8", "Nh4") * 2)
    staged(chain, bot, *moves)
    serve(Daemon(chain))
    assert chain.arena.match(1).ending is Ending.REPETITION


def test_a_refused_blunder_is_logged_and_made_good(chain, anvil):
    Session(chain, new_bot(chain)).move("1")
    log = cli("bot", "run", "--rpc", anvil, "--once", "--blunder", 1).err
    assert "the contract refused" in log
    assert "Match 1, ply 2: 5 (draw)" in log
    assert log.endswith("Stopped.\n")


def test_only_the_accounts_own_bots_can_be_run(chain, anvil, monkeypatch):
    new_bot(chain)
    monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", "11" * 32)
    assert "no bot to run" in cli("bot", "run", "--rpc", anvil, status=2).error
    with pytest.raises(InputError, match="is operated by"):
        Daemon(connect(rpc=anvil), [1])


def test_a_pause_whose_reason_passes_before_it_is_mined_is_undone(chain, anvil):
    bot = new_bot(chain, mode="bonded")
    daemon = Daemon(chain)
    rpc(anvil, "evm_setAutomine", False)
    for balance in (ETHER // 500, ETHER):
        rpc(anvil, "anvil_setBalance", bot.operator, hex(balance))
        serve(daemon)
    rpc(anvil, "evm_mine")
    assert status(chain, bot) is Status.PAUSED
    serve(daemon)
    rpc(anvil, "evm_mine")
    assert status(chain, bot) is Status.ACTIVE


def test_a_match_that_keeps_failing_starves_no_other(chain, monkeypatch):
    bot, attempts = new_bot(chain), BotPlayer.attempts
    for _ in range(2):
        staged(chain, bot, "1")

    def failure(player, bot, match):
        if match.id == 1:
            raise InconclusiveError("The node timed out.")
        return attempts(player, bot, match)

    monkeypatch.setattr(BotPlayer, "attempts", failure)
    serve(Daemon(chain))
    assert [match.ply for match in chain.arena.matches()] == [1, 2]


def test_moves_leave_the_ether_that_a_defence_needs(chain, anvil, lines):
    bonded = new_bot(chain, mode="bonded")
    staged(chain, bonded, "1", "5")
    staged(chain, new_bot(chain), "1", "5", "2")
    price = read_market(chain.node).price
    rpc(anvil, "anvil_setBalance", bonded.operator, hex(defence_gas(bonded.terms) * price))
    serve(Daemon(chain, [2], report=lines.append))
    assert chain.arena.match(2).ply == 3
    assert any("kept for a defence" in line for line in lines)


def test_an_unfinished_match_keeps_a_bond_at_risk_after_its_window(chain, anvil):
    session = staged(chain, new_bot(chain, mode="bonded"), "1", "5")
    pass_time(anvil, 2 * DAY)
    daemon = Daemon(chain)
    serve(daemon)
    assert "must stay online" in daemon.duties()[-1]
    session.move("2")
    assert Challenger(chain).examine(1, 2).ply.number == 2


@pytest.mark.parametrize(("balance", "options"), [(0, ()), (ETHER, ("--budget", "1wei"))])
def test_once_does_not_end_well_with_a_move_unsent(chain, anvil, balance, options):
    staged(chain, bot := new_bot(chain), "1")
    rpc(anvil, "anvil_setBalance", bot.operator, hex(balance))
    assert "Match 1" in cli("bot", "run", "--rpc", anvil, "--once", *options, status=3).error
