"""Keeping a daemon within its funds, by pausing its bots while it can still finish what it has begun."""

from collections.abc import Sequence
from dataclasses import dataclass

from plyproof.arena.dispute_costs import defence_gas
from plyproof.arena.game_contract import GameContract
from plyproof.bot.costs import CLOSING_GAS, match_gas, move_gas
from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Match, Status
from plyproof.errors import InconclusiveError, InputError
from plyproof.ether import format_ether
from plyproof.reporting import counted
from plyproof.tx.outbox import Outbox

DEFENCES_IN_RESERVE = 5
# A bot resumes only with this much to spare, so that it does not pay to pause again at once.
_SLACK = 1.25


@dataclass(frozen=True)
class DaemonLimits:
    budget: int | None = None
    """The most wei that the bots may lose: their gas, apart from disputes, less the fees that they earn."""
    max_matches: int = 200

    def __post_init__(self) -> None:
        if self.max_matches < 1:
            raise InputError(f"The cap on live matches is at least 1, not {self.max_matches}.")


@dataclass(frozen=True)
class Funds:
    """How the daemon stands in one round."""

    price: int
    balance: int
    loss: int
    """What counts against the budget, apart from transactions in flight. Below zero, it is a profit."""
    live: Sequence[tuple[Bot, Match]]
    own: Sequence[Bot]
    """All of the account's bots, served or not, since one balance defends every bond."""
    in_flight: int = 0
    """The most that those transactions may add to the loss."""

    def reserve(self, defences: int) -> int:
        """The wei to defend the open disputes, and so many more against each bond."""
        bonded = (bot for bot in self.own if bot.holds_bond)
        return sum((defences + bot.open_disputes) * defence_gas(bot.terms) for bot in bonded) * self.price


class Governor:
    def __init__(self, chain: Connection, limits: DaemonLimits) -> None:
        self._chain, self.limits = chain, limits
        self._move_gas: dict[int, int] = {}

    def matches_allowed(self, bot: Bot, funds: Funds, slack: float = 1) -> int | None:
        """How many more of the bot's matches fit in the budget. None if it sets no limit to them."""
        if self.limits.budget is None:
            return None
        fees_to_come = sum(other.terms.fee for other, match in funds.live if match.holds_fee)
        left = self.limits.budget - funds.loss - funds.in_flight + fees_to_come
        left -= int(self._gas_to_finish(funds) * funds.price * slack)
        loss_on_one = int(self._rest(bot, 0) * funds.price * slack) - bot.terms.fee
        if loss_on_one > left:
            return 0
        return left // loss_on_one if loss_on_one > 0 else None

    def spare_gas(self, funds: Funds) -> int:
        """What the budget and the balance leave, after the live matches and the reserve for defences."""
        wei = funds.balance - funds.reserve(DEFENCES_IN_RESERVE)
        if self.limits.budget is not None:
            wei = min(wei, self.limits.budget - funds.loss)
        return (wei - funds.in_flight) // max(funds.price, 1) - self._gas_to_finish(funds)

    def budget_in_words(self, bot: Bot, funds: Funds) -> str:
        allowed = self.matches_allowed(bot, funds)
        if allowed is None:
            return f"The budget allows any number of matches against bot {bot.id}, whose fee covers its gas."
        return (
            f"The budget allows {counted(allowed, 'more match')} against bot {bot.id} "
            "at the present gas price."
        )

    def shortage(self, bot: Bot, funds: Funds) -> str | None:
        """What the bot lacks for one more match, if anything. Closing abandoned matches eases it."""
        slack = _SLACK if bot.status is Status.PAUSED else 1
        if len(funds.live) * slack >= self.limits.max_matches:
            return f"the cap of {self.limits.max_matches} live matches"
        if self.matches_allowed(bot, funds, slack) == 0:
            return f"the budget of {format_ether(self.limits.budget or 0)}"
        needed = int((self._gas_to_finish(funds) + self._rest(bot, 0)) * funds.price * slack)
        needed += funds.reserve(DEFENCES_IN_RESERVE)
        if funds.balance < needed:
            return f"a low balance: it has {format_ether(funds.balance)} and wants {format_ether(needed)}"
        return None

    def reason_to_pause(self, bot: Bot, funds: Funds) -> str | None:
        slack = _SLACK if bot.status is Status.PAUSED else 1
        if bot.bonded and bot.terms.stake < defence_gas(bot.terms) * funds.price * slack:
            return "a stake that no longer covers a defence's gas"
        return self.shortage(bot, funds)

    def require_a_move(self, bot: Bot, match: Match, funds: Funds, outbox: Outbox) -> None:
        """Raise if a move must wait. A match that is lost on time costs less than a bond."""
        cost, reserve = self._one_move(bot) * funds.price, funds.reserve(1)
        loss = funds.loss + outbox.budgeted + cost - (bot.terms.fee if match.holds_fee else 0)
        if self.limits.budget is not None and loss > self.limits.budget:
            raise InconclusiveError("The budget is spent, so moves wait. Restart with another --budget.")
        if reserve and funds.balance - outbox.committed - cost < reserve:
            raise InconclusiveError(
                f"The ether left is kept for a defence, so moves wait. Fund {bot.operator}."
            )

    def pays_to_close(self, bot: Bot, match: Match, funds: Funds) -> bool:
        """Closing earns nothing. It pays if the fee has covered it, or if the match is in another's way."""
        gas = self._rest(bot, 0) - self._rest(bot, match.ply) + CLOSING_GAS
        covered = match.fee_earned and bot.terms.fee >= gas * funds.price
        return covered or self.shortage(bot, funds) is not None

    def _gas_to_finish(self, funds: Funds) -> int:
        """The live matches, and a pause."""
        return sum(self._rest(bot, match.ply) for bot, match in funds.live) + CLOSING_GAS

    def _rest(self, bot: Bot, ply: int) -> int:
        return match_gas(self._chain.game_of(bot), self._one_move(bot), ply)

    def _one_move(self, bot: Bot) -> int:
        if bot.id not in self._move_gas:
            contract = GameContract(self._chain.node, bot.terms.game, self._chain.game_of(bot))
            self._move_gas[bot.id] = move_gas(contract, bot.terms)
        return self._move_gas[bot.id]


# Their names in 0.1.0.
Bounds, Means = DaemonLimits, Funds
