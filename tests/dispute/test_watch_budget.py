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


def cheat(chain, matches, bond=ETHER, stake=1, depth=2):
    """A bot with a false claim in each of so many matches."""
    bot = new_bot(chain, mode="bonded", depth=depth, bond=bond, stake=stake)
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
    bot = cheat(chain, 1, bond=1000 * GWEI)
    assert sum("would not repay" in line for line in watch(chain)) == 1
    assert verdicts(chain) == []
    watch(chain, bot.id)
    assert verdicts(chain) == [DisputeVerdict.REFUTED]


def test_a_bond_pays_once_so_its_other_claims_are_left_even_if_the_bot_is_named(chain):
    bot = cheat(chain, 3)
    assert sum("its bond is gone" in line for line in watch(chain, bot.id)) == 1
    assert verdicts(chain) == [DisputeVerdict.REFUTED]


def test_a_stranger_cannot_bait_a_watcher_with_large_instalments(chain):
    bot = cheat(chain, 1, bond=8 * ETHER, stake=9 * ETHER // 10, depth=3)
    assert sum("over a quarter of the budget" in line for line in watch(chain, budget=ETHER)) == 1
    assert verdicts(chain) == []
    lines = watch(chain, bot.id, budget=ETHER)
    assert any("and up to 0.3 ETH of the stake" in line for line in lines)
    assert verdicts(chain) == [DisputeVerdict.REFUTED]


def test_instalments_use_up_the_budget_though_the_dispute_is_won(chain):
    bots = [new_bot(chain, depth=3, bond=8 * ETHER, stake=9 * ETHER // 10) for _ in range(2)]
    for bot in bots:
        staged(chain, bot, ("5", -1), bot_first=True)
    lines = watch(chain, *(bot.id for bot in bots), budget=ETHER)
    assert verdicts(chain) == [DisputeVerdict.REFUTED]
    assert any("does not fit" in line for line in lines)


def test_an_operator_that_refutes_itself_at_the_last_moment_loses_more_than_it_takes(chain):
    operator, me = chain.sender("operator"), chain.sender("player").address
    bot, arena = new_bot(chain, mode="bonded"), chain.arena

    def wealth(account):
        return chain.node.balance(account) + arena.credit(account)

    for number in range(1, 21):
        operator.send(arena.open(bot, bot_first=True))
        operator.send(arena.claim(arena.match(number), 4, -1))
    before, stop = (wealth(operator.address) + bot.terms.bond, wealth(me)), Event()
    watcher, daemon = Watcher(chain, [bot.id], budget=10 * ETHER), Daemon(chain)
    while not any(dispute.step == 8 for dispute in arena.disputes()):
        watcher.round(stop)
        daemon.round(stop)
    itself = Challenger(chain, sender=operator)
    itself.play_out(itself.open(itself.examine(20, 1)), defend=True)
    for _ in range(5):
        watcher.round(stop)

    assert [(d.challenger, d.verdict) for d in arena.disputes()] == [
        (me, DisputeVerdict.REFUTED),
        (operator.address, DisputeVerdict.REFUTED),
    ]
    lost, watchers_loss = before[0] - wealth(operator.address), before[1] - wealth(me)
    print(f"The operator loses {lost / ETHER} ETH, and the watcher {watchers_loss / ETHER}.")
    assert 4 * (bot.terms.stake // 9) < watchers_loss < lost // 4


def test_nothing_is_staked_without_room_for_the_disputes_gas(chain):
    bot = cheat(chain, 1)
    lines = watch(chain, budget=challenge_gas(bot.terms) * forecast_price(chain.node))
    assert sum("does not fit" in line for line in lines) == 1
    assert verdicts(chain) == []


def test_gas_uses_up_the_budget_though_every_dispute_is_won(chain):
    bots, me = [cheat(chain, 1, bond=8) for _ in range(8)], chain.sender("player").address
    budget, before = (
        5 * challenge_gas(bots[0].terms) * forecast_price(chain.node) // 2,
        chain.node.balance(me),
    )
    watch(chain, *(bot.id for bot in bots), budget=budget)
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
