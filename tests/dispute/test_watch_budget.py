"""What a watcher will pay for, and how much in all."""

from threading import Event

import pytest

from plyproof._util.units import ETHER, GWEI
from plyproof.bot import Daemon
from plyproof.chain.arena.costs import challenge_gas
from plyproof.chain.contracts.records import DisputeVerdict
from plyproof.chain.tx.fees import forecast_price
from plyproof.dispute import Challenger, Watcher
from plyproof.dispute.budget import WatchBudget
from plyproof.errors import OverBudget
from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc


def cheat(chain, matches, bond=ETHER):
    """A bot with a false claim in each of so many matches."""
    bot = new_bot(chain, mode="bonded", depth=2, bond=bond, stake=1)
    for _ in range(matches):
        staged(chain, bot, "1", ("5", 77))
    return bot


def watch(chain, *bots, **options):
    """The lines of a watcher that runs, against the bot's daemon, until it has nothing more to do."""
    lines, stop = [], Event()
    watcher, daemon = Watcher(chain, bots, report=lines.append, **options), Daemon(chain)
    for _ in range(3):
        while watcher.round(stop):
            daemon.round(stop)
    return lines


def verdicts(chain):
    return [dispute.verdict for dispute in chain.arena.disputes()]


def test_a_reward_that_cannot_repay_the_gas_is_left_unless_the_bot_is_named(chain):
    bot = cheat(chain, 2, bond=1000 * GWEI)
    assert sum("would not repay" in line for line in watch(chain)) == 1
    assert verdicts(chain) == []
    watch(chain, bot.id)
    assert verdicts(chain) == [DisputeVerdict.REFUTED] * 2


def test_a_bond_pays_once_so_its_other_claims_are_left_unless_the_bot_is_named(chain):
    bot = cheat(chain, 3)
    assert sum("would not repay" in line for line in watch(chain)) == 1
    assert verdicts(chain) == [DisputeVerdict.REFUTED]
    watch(chain, bot.id)
    assert verdicts(chain) == [DisputeVerdict.REFUTED] * 3


def test_nothing_is_staked_without_room_for_the_disputes_gas(chain):
    bot = cheat(chain, 1)
    lines = watch(chain, budget=challenge_gas(bot.terms) * forecast_price(chain.node))
    assert sum("does not fit" in line for line in lines) == 1
    assert verdicts(chain) == []


def test_gas_uses_up_the_budget_though_every_dispute_is_won(chain):
    bot, me = cheat(chain, 8, bond=4), chain.sender("player").address
    budget, before = 5 * challenge_gas(bot.terms) * forecast_price(chain.node) // 2, chain.node.balance(me)
    watch(chain, bot.id, budget=budget)
    assert 1 < len(verdicts(chain)) < 8
    assert set(verdicts(chain)) == {DisputeVerdict.REFUTED}
    assert 0 < before - chain.node.balance(me) <= budget


def test_an_open_dispute_is_played_out_whatever_the_budget(chain):
    bot = new_bot(chain, mode="bonded")
    staged(chain, bot, "1", "2")
    challenger = Challenger(chain)
    challenger.open(challenger.examine(1, 2))
    watch(chain, budget=1)
    assert verdicts(chain) == [DisputeVerdict.REFUTED]


def challenge_call(chain):
    cheat(chain, 1)
    challenger = Challenger(chain)
    return challenger.opening_call(challenger.examine(1, 2))


def test_gas_counts_at_its_worst_price_in_flight_and_at_its_cost_once_mined(chain, anvil):
    call, budget = challenge_call(chain), WatchBudget(chain, ETHER)
    before = chain.node.balance(budget.sender.address)
    rpc(anvil, "evm_setAutomine", False)
    entry = budget.sender.submit(call)
    budget.settle()
    assert budget.left(price=0) == ETHER - entry.gas * entry.fees.most
    rpc(anvil, "evm_mine")
    budget.settle()
    assert ETHER - budget.left(price=0) == before - chain.node.balance(budget.sender.address) - call.value


def test_a_challenge_is_not_signed_if_gas_has_risen_past_the_budget(chain, anvil):
    call, budget = challenge_call(chain), WatchBudget(chain, ETHER // 200)
    rpc(anvil, "anvil_setNextBlockBaseFeePerGas", hex(90 * GWEI))
    rpc(anvil, "evm_mine")
    with pytest.raises(OverBudget):
        budget.sender.submit(call)
