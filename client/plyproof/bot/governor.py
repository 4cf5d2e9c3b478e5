"""Keeping a daemon within its means, by pausing its bots while it can still finish what it has begun."""

from collections.abc import Sequence
from dataclasses import dataclass

from plyproof.bot.costs import CLOSING_GAS, match_gas, move_gas
from plyproof.chain import Connection
from plyproof.chain.game_contract import GameContract
from plyproof.chain.outbox import Outbox
from plyproof.chain.records import Bot, Match, Status
from plyproof.chain.units import format_ether
from plyproof.dispute.costs import defence_gas
from plyproof.errors import InputError, Trouble

_DEFENCES_IN_RESERVE = 5
# A bot resumes only with this much to spare, so that it does not pay to pause again at once.
_SLACK = 1.25


@dataclass(frozen=True)
class Bounds:
    budget: int | None = None
    """The most wei that this run may spend on gas, apart from disputes."""
    max_matches: int = 200

    def __post_init__(self) -> None:
        if self.max_matches < 1:
            raise InputError(f"The cap on live matches is at least 1, not {self.max_matches}.")


@dataclass(frozen=True)
class Means:
    """How the daemon stands in one round."""

    price: int
    balance: int
    spent: int
    live: Sequence[tuple[Bot, Match]]
    own: Sequence[Bot]
    """All of the account's bots, served or not, since one balance defends every bond."""

    def reserve(self, defences: int) -> int:
        """The wei to defend the open disputes, and so many more against each bond."""
        bonded = (b for b in self.own if b.bonded and b.status not in (Status.RELEASED, Status.SLASHED))
        return sum((defences + bot.open_disputes) * defence_gas(bot.terms) for bot in bonded) * self.price


class Governor:
    def __init__(self, chain: Connection, bounds: Bounds) -> None:
        self._chain, self.bounds = chain, bounds
        self._move_gas: dict[int, int] = {}

    def shortage(self, bot: Bot, means: Means) -> str | None:
        """What the bot lacks for one more match, if anything. Closing abandoned matches eases it."""
        slack = _SLACK if bot.status is Status.PAUSED else 1
        if len(means.live) * slack >= self.bounds.max_matches:
            return f"the cap of {self.bounds.max_matches} live matches"
        gas = sum(self._rest(other, match.ply) for other, match in means.live) + self._rest(bot, 0)
        needed = int((gas + CLOSING_GAS) * means.price * slack)
        if self.bounds.budget is not None and means.spent + needed > self.bounds.budget:
            return f"the budget of {format_ether(self.bounds.budget)}"
        needed += means.reserve(_DEFENCES_IN_RESERVE)
        if means.balance < needed:
            return f"a low balance: it has {format_ether(means.balance)} and wants {format_ether(needed)}"
        return None

    def reason_to_pause(self, bot: Bot, means: Means) -> str | None:
        slack = _SLACK if bot.status is Status.PAUSED else 1
        if bot.bonded and bot.terms.stake < defence_gas(bot.terms) * means.price * slack:
            return "a stake that no longer covers a defence's gas"
        return self.shortage(bot, means)

    def require_a_move(self, bot: Bot, means: Means, outbox: Outbox) -> None:
        """Raise Trouble if a move must wait. A match that is lost on time costs less than a bond."""
        cost, reserve = self._one_move(bot) * means.price, means.reserve(1)
        if self.bounds.budget is not None and outbox.spent + cost > self.bounds.budget:
            raise Trouble("The budget is spent, so moves wait. Restart with a larger --budget.")
        if reserve and means.balance - outbox.committed - cost < reserve:
            raise Trouble(f"The ether left is kept for a defence, so moves wait. Fund {bot.operator}.")

    def pays_to_close(self, bot: Bot, match: Match, means: Means) -> bool:
        """Closing earns nothing. It pays if the fee has covered it, or if the match is in another's way."""
        gas = self._rest(bot, 0) - self._rest(bot, match.ply) + CLOSING_GAS
        covered = match.bot_has_moved and bot.terms.fee >= gas * means.price
        return covered or self.shortage(bot, means) is not None

    def _rest(self, bot: Bot, ply: int) -> int:
        return match_gas(self._chain.game_of(bot), self._one_move(bot), ply)

    def _one_move(self, bot: Bot) -> int:
        if bot.id not in self._move_gas:
            contract = GameContract(self._chain.node, bot.terms.game, self._chain.game_of(bot))
            self._move_gas[bot.id] = move_gas(contract, bot.terms)
        return self._move_gas[bot.id]
