"""One figure for all that an operator must hold: a deployment, a bond, and the gas to run a bot."""

from collections.abc import Sequence

from plyproof._util.reporting import Report
from plyproof._util.units import ZERO_ADDRESS, format_ether
from plyproof.bot.books import Bond, reserve_for
from plyproof.bot.governor import DEFENCES_IN_RESERVE
from plyproof.bot.terms import TermsOptions, propose
from plyproof.chain import Connection
from plyproof.chain.arena.costs import CLOSING_GAS, INSTALMENTS_SINCE, match_gas, move_gas
from plyproof.chain.arena.game_contract import GameContract
from plyproof.chain.contracts.records import Bot, Status, Terms
from plyproof.chain.rpc.node import Call
from plyproof.chain.tx.fees import estimate_for, forecast_price, most_gas, quote, read_market, unfunded
from plyproof.chain.tx.journal import idempotency_key
from plyproof.errors import Unfunded
from plyproof.games import AnyGame, get_game, listed_names

_HEADROOM = 2
"""Nodes want a balance for twice the base fee, and the price moves before an account is funded."""
_TERMS_BYTES = 324


def reserve_with(terms: Terms, others: Sequence[Bond], price: int) -> int:
    """The reserve for an account's bonds, once it has a new bot with these terms."""
    new = Bond(Bot(0, ZERO_ADDRESS, terms, Status.ACTIVE, 0, 0), INSTALMENTS_SINCE)
    return reserve_for([*others, new] if terms.bond else others, price, DEFENCES_IN_RESERVE)


def check_funds(
    chain: Connection, contract: GameContract, terms: Terms, others: Sequence[Bond], report: Report
) -> None:
    """Refuse a registration that the account cannot pay, and warn of one that it could not then serve.

    Either way the amount that is named is enough for both. `others` are the account's earlier bonds.
    """
    sender, call, node = chain.sender("operator"), chain.arena.register(terms), chain.node
    if sender.under_way(idempotency_key(call)):
        return
    market, balance, price = read_market(node), node.balance(sender.address), forecast_price(node)
    estimate = estimate_for(node, market, call, sender.address, balance)
    registration = quote(node, market, call, estimate, market.offer(sender.policy.max_fee)).needed
    running = _to_run(contract.game, terms, move_gas(contract, terms), price, others)
    bond = f"the bond of {format_ether(terms.bond)}, " if terms.bond else ""
    what = f"{bond}the registration and {format_ether(running)} for the gas of `plyproof bot run`"
    if balance < registration:
        raise unfunded(sender.address, balance, registration + running, what)
    if balance < registration + running:
        report(f"Warning: The bot may pause until the account has {format_ether(running)} left for gas.")


def with_a_first_bot(chain: Connection, deployment: Unfunded, games: Sequence[str]) -> Unfunded:
    """What a deployment lacks, plus a bot with the proposed terms for the dearest of its games."""
    price = forecast_price(chain.node)
    wei, name = max(
        (_first_bot(chain, game, price), game.name) for game in map(get_game, games or listed_names())
    )
    what = (
        f"the deployment ({format_ether(deployment.needed)}) and then one {name} bot, with any bond and "
        f"the gas to run it"
    )
    return unfunded(deployment.address, deployment.balance, deployment.needed + wei, what)


def _first_bot(chain: Connection, game: AnyGame, price: int) -> int:
    def run_locally(call: Call) -> int:
        from plyproof.chain.rpc.sandbox import Sandbox

        return Sandbox.of(game).call(call.data).gas

    undeployed = GameContract(chain.node, ZERO_ADDRESS, game)
    terms = propose(undeployed, TermsOptions(fee=0), price)
    registration = _HEADROOM * most_gas(chain.node, _TERMS_BYTES) * price
    return terms.bond + registration + _to_run(game, terms, move_gas(undeployed, terms, run_locally), price)


def _to_run(game: AnyGame, terms: Terms, one_move: int, price: int, others: Sequence[Bond] = ()) -> int:
    """Enough for the daemon to take a match."""
    return _HEADROOM * (
        (match_gas(game, one_move) + CLOSING_GAS) * price + reserve_with(terms, others, price)
    )
