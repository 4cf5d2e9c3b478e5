"""What a watcher has spent and put at risk, against the most that it may."""

from collections.abc import Sequence
from copy import deepcopy
from threading import Lock

from plyproof._util.units import format_ether
from plyproof.chain import Connection
from plyproof.chain.arena.costs import challenge_gas, defence_gas
from plyproof.chain.contracts.records import Terms
from plyproof.chain.tx.journal import Entry
from plyproof.chain.tx.sender import Allowance

_HEADROOM = 2
"""Gas that is still to be bought is set aside at this multiple of its price, as an offer is made."""


class WatchBudget:
    """It refuses only a challenge. A dispute that is open must be played out, so its gas is set aside first.

    Threads may share one.
    """

    def __init__(self, chain: Connection, limit: int) -> None:
        self._arena, self.limit = chain.arena, limit
        self.sender = chain.sender("player").within(self)
        """Whatever it signs is counted."""
        self._lock = Lock()
        self._paid = 0
        self._flights: dict[int, list[Entry]] = {}
        """By nonce, the transactions that were signed, until one of them has a receipt."""
        self._stakes = self._gas = 0

    def hold(self, stakes: int, disputes: Sequence[Terms]) -> None:
        """Count the stakes that are open or lost, and set aside the gas to finish these disputes."""
        with self._lock:
            # A challenger has as many moves as a defender, at most.
            self._stakes, self._gas = stakes, sum(map(defence_gas, disputes))

    def lose(self, wei: int) -> None:
        """Count the instalments that a dispute has paid, which winning it does not bring back."""
        with self._lock:
            self._paid += wei

    def has_room_for(self, terms: Terms, price: int) -> bool:
        return terms.stake + challenge_gas(terms) * _HEADROOM * price <= self.left(price)

    def left(self, price: int) -> int:
        with self._lock:
            flying = sum(map(_worst_cost, self._flights.values()))
            return self.limit - self._paid - flying - self._stakes - self._gas * _HEADROOM * price

    def settle(self) -> None:
        """Count what has been mined at its true cost. What has no receipt stays at its worst."""
        with self._lock:
            flights = {nonce: list(rivals) for nonce, rivals in self._flights.items()}
        unused = self.sender.node.nonce(self.sender.address) if flights else 0
        for nonce, rivals in flights.items():
            receipts = map(self.sender.receipt, reversed(rivals))
            if nonce < unused and (receipt := next(filter(None, receipts), None)):
                with self._lock:
                    self._paid += receipt.cost
                    self._flights.pop(nonce, None)

    # What the sender asks and tells

    def allowance(self, entry: Entry, price: int) -> Allowance | None:
        if self._arena.function_in(entry.call) != "challenge":
            return None
        # A transaction replaces whatever has its nonce.
        replaced = _worst_cost(self._flights.get(entry.nonce, []))
        shortage = f"Gas has become too dear for what is left of the budget of {format_ether(self.limit)}."
        return Allowance(self.left(price) + replaced, shortage)

    def add(self, entry: Entry) -> None:
        with self._lock:
            self._flights[entry.nonce] = [*self._rivals_of(entry), deepcopy(entry)]

    def remove(self, entry: Entry) -> None:
        with self._lock:
            self._flights[entry.nonce] = self._rivals_of(entry)
            if not self._flights[entry.nonce]:
                del self._flights[entry.nonce]

    def _rivals_of(self, entry: Entry) -> list[Entry]:
        """The other transactions that were signed under its nonce."""
        return [other for other in self._flights.get(entry.nonce, []) if other.hashes[0] != entry.hashes[0]]


def _worst_cost(rivals: Sequence[Entry]) -> int:
    """Only one can be mined. A stake is counted apart, since it may come back."""
    return max((entry.most_cost - entry.call.value for entry in rivals), default=0)
