"""The one way in which plyproof sends transactions.

An entry in the journal is pending exactly while the account's nonce has not passed it. So a restart or a
reorg needs no special case: whatever is pending and unknown to the node is sent again, under its own nonce.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from eth_hash.auto import keccak

from plyproof._util.units import GWEI
from plyproof.chain.rpc import transport
from plyproof.chain.rpc.node import TRANSACTION_CAP, Call, Node, Receipt, Urgency
from plyproof.chain.rpc.transport import RpcError, attempts
from plyproof.chain.tx import pool
from plyproof.chain.tx.account import Account, sign_transaction
from plyproof.chain.tx.bidding import first_offer, is_urgent, next_offer, patience
from plyproof.chain.tx.fees import (
    TOTAL_FEE_CAP,
    Fees,
    Market,
    Quote,
    estimate_for,
    fee_on_top,
    gas_limit,
    quote,
    read_market,
    unfunded,
    within_total_cap,
)
from plyproof.chain.tx.journal import Entry, Journal, idempotency_key
from plyproof.errors import InconclusiveError, NodeError, OverBudget, PendingTransaction, Reverted

_TIP_RAISES = 4


@dataclass(frozen=True)
class Policy:
    max_fee: int = 200 * GWEI
    """The most to offer for a unit of gas."""
    confirmations: int = 1
    """Blocks to wait for, counting the transaction's own."""
    replace_after: float = 45
    """Seconds before a stuck transaction is offered again at a higher fee."""
    lag: float = 30
    """Seconds to wait for the receipt of a nonce that has been used."""
    timeout: float = 900
    poll: float = 2
    no_pool: bool = False
    """Whether the node mines a transaction before it answers. Then what is pending has never arrived."""
    max_dispute_fee: int | None = None
    """The most to offer for a unit of gas in an urgent call. By default, whatever the call is worth."""


class Allowance(NamedTuple):
    wei: int
    """The most that a transaction may cost."""
    shortage: str
    """A sentence that says why it may cost no more."""


class Budget(Protocol):
    """Limits what a sender may spend, and is told of each transaction before it is broadcast."""

    def allowance(self, entry: Entry, price: int) -> Allowance | None:
        """None if there is no limit. `price` is the market's, for a unit of gas."""

    def add(self, entry: Entry) -> None:
        """Count the version of an entry that has just been signed."""

    def remove(self, entry: Entry) -> None:
        """Stop counting an entry that the node has refused."""


@contextmanager
def _may_be_mined(entry: Entry) -> Iterator[None]:
    """Make an outage say which transaction it leaves in doubt."""
    try:
        yield
    except InconclusiveError as error:
        if isinstance(error, PendingTransaction) or not entry.hashes:
            raise
        raise PendingTransaction(
            f"{error} The transaction for {entry.call.what} ({entry.hashes[-1]}) may still be mined."
        ) from None


class Sender:
    """Sends one account's transactions. Threads and processes may share the account."""

    def __init__(self, node: Node, account: Account, journal: Path, policy: Policy) -> None:
        self.node, self.policy = node, policy
        self.address: str = account.address
        self._account = account
        self._journal = Journal(journal)
        self._budget: Budget | None = None
        self._missing_since: dict[str, float] = {}

    def within(self, budget: Budget) -> "Sender":
        """A sender with the same account and journal, which signs nothing that the budget does not allow."""
        other = copy(self)
        other._budget = budget
        return other

    def send(self, call: Call) -> Receipt:
        """Send a call and wait until it has succeeded. Raises Reverted if the contract refuses it."""
        for _ in range(3):
            # After a failure, the next estimate gives either the contract's reason or a better gas limit.
            receipt = self.wait(self.submit(call))
            if receipt and receipt.succeeded:
                return receipt
        raise InconclusiveError(
            f"The transaction for {call.what} failed three times, though the node expected no error."
        )

    def submit(self, call: Call) -> Entry:
        """Broadcast a call without waiting, unless it is already under way or done."""
        with self._journal.sending():
            self._drop_unsent()
            if earlier := self.under_way(idempotency_key(call)):
                # A lagging node can show a used nonce as pending, and then the receipt decides.
                receipt = self.receipt(earlier)
                if receipt is None or (call.idempotency_key and receipt.succeeded):
                    return earlier
            market = read_market(self.node)
            gas, fees = self._offer(call, market)
            lowest = 0
            for _ in range(5):
                entry = Entry(
                    self._free_nonce(lowest), call, gas, fees, [], time.time(), market.head.timestamp
                )
                cap = self._fit_to_budget(entry, market)
                if is_urgent(call, market):
                    self._overtake(entry, market, passed_over=False)
                if self._first_broadcast(entry, cap):
                    return entry
                lowest = entry.nonce + 1
        raise InconclusiveError(
            f"Another program keeps using the nonces of {self.address}. Give each its own key."
        )

    def under_way(self, key: str) -> Entry | None:
        """The entry for an action that is pending, or that is done and must not be done twice."""
        entry = self._journal.latest(key)
        if entry is None or entry.nonce >= self.node.nonce(self.address):
            return entry
        if not entry.call.idempotency_key:
            return None
        receipt = self.receipt(entry)
        return entry if (receipt.succeeded if receipt else not self._is_lost(entry)) else None

    def last_sent(self, key: str) -> Entry | None:
        """The latest entry with an idempotency key, whatever became of it."""
        return self._journal.latest(key)

    def receipt(self, entry: Entry) -> Receipt | None:
        hashes = (self._journal.refresh(entry) or entry).hashes
        return next(filter(None, map(self.node.receipt, reversed(hashes))), None)

    def wait(self, entry: Entry) -> Receipt | None:
        """The confirmed receipt, or None if the call was dropped and the contract would now refuse it."""
        with _may_be_mined(entry):
            return self._watch(entry)

    def _watch(self, entry: Entry) -> Receipt | None:
        give_up, delay = time.monotonic() + self.policy.timeout, self.policy.poll / 10
        while time.monotonic() < give_up:
            if receipt := self.receipt(entry):
                depth = self.policy.confirmations - 1
                if not depth or self.node.head().number >= receipt.block + depth:
                    return receipt
            elif (current := self._journal.refresh(entry)) is None:
                return None
            elif self.node.nonce(self.address) <= current.nonce:
                self.poll()
            elif self._is_lost(entry):
                self._journal.remove(current)
                raise PendingTransaction(
                    f"The nonce of {entry.call.what} ({entry.hashes[-1]}) has been used, but the node has no "
                    f"receipt for it. Look it up before you run the command again."
                )
            transport.pause(delay)
            delay = min(2 * delay, self.policy.poll)
        latest = (self._journal.refresh(entry) or entry).hashes[-1]
        raise PendingTransaction(
            f"The transaction for {entry.call.what} ({latest}) is still pending. "
            f"Run the command again to go on waiting, with a higher --max-fee if gas is dear."
        )

    def pending(self) -> list[Entry]:
        return self._journal.since(self.node.nonce(self.address))

    def sent_since(self, nonce: int) -> list[Entry]:
        return self._journal.since(nonce)

    def can_land(self, key: str, block: int) -> bool:
        """Whether a transaction with an idempotency key could still be mined after a block."""
        entry, used = self._journal.latest(key), self.node.nonce(self.address, block)
        # One that has left the journal was replaced, and may yet be mined ahead of its replacement.
        return entry.nonce >= used if entry else self._free_nonce(0) > used

    def in_pool(self) -> list[Entry]:
        """The pending transactions that can still be mined."""
        return [] if self.policy.no_pool else self.pending()

    def poll(self) -> list[Entry]:
        """Keep pending transactions moving: resend, reprice, and fill gaps. Returns those that it filled."""
        with self._journal.sending():
            self._drop_unsent()
            entries = self.pending()
            if any(entry.call.urgency for entry in entries):
                self._hurry(entries)
                entries = self.pending()
            fillers = self._fill_gaps(entries) if entries else []
            known = self.node.knows([entry.hashes[-1] for entry in entries])
            repriced: list[Entry] = []
            for entry, is_known in zip(entries, known, strict=True):
                stuck = time.time() - entry.sent_at > self.policy.replace_after
                if not is_known and self._is_obsolete(entry):
                    self._journal.remove(entry)
                elif stuck or not is_known:
                    self._resend(entry, reprice=stuck)
                    repriced += [entry] if stuck else []
            return fillers + self._cancel_blockers(repriced, entries)

    def forget(self, call: Call) -> None:
        """Allow a call with an idempotency key to be made afresh, now that its result has been recorded."""
        if entry := self._journal.latest(idempotency_key(call)):
            self._journal.remove(entry)

    def _drop_unsent(self) -> None:
        for entry in self.pending() if self.policy.no_pool else ():
            self._journal.remove(entry)

    def _offer(self, call: Call, market: Market) -> tuple[int, Fees]:
        """The gas limit and the fees for a new transaction."""
        if call.urgency and is_urgent(call, market):
            gas = self._quote(call, market, Fees(market.price, None)).gas
            return gas, first_offer(call.urgency, market, self._urgent_cap(call.urgency, call, gas, market))
        quoted = self._quote(call, market, market.offer(self.policy.max_fee))
        return quoted.gas, quoted.fees

    def _cap(self, entry: Entry, market: Market) -> tuple[int, Allowance | None]:
        """The most that an entry may offer for a unit of gas, and the budget's part in that."""
        if self._budget is None:
            return entry.fees.most if entry.budgeted else self.policy.max_fee, None
        allowance = self._budget.allowance(entry, market.price)
        if allowance is None:
            return self.policy.max_fee, None
        entry.budgeted, entry.data_fee = True, fee_on_top(self.node, len(entry.call.data))
        return min((allowance.wei - entry.data_fee) // entry.gas, self.policy.max_fee), allowance

    def _fit_to_budget(self, entry: Entry, market: Market) -> int:
        """Lower a new entry's offer to the budget, and return its cap. Raises OverBudget if it is too low."""
        cap, allowance = self._cap(entry, market)
        if allowance:
            if cap < market.price:
                raise OverBudget(allowance.shortage)
            entry.fees = entry.fees.capped(cap)
        return cap

    def _urgent_cap(self, urgency: Urgency, call: Call, gas: int, market: Market) -> int:
        cap = self.policy.max_dispute_fee
        if cap is None:
            cap = max(urgency.worth // gas, self.policy.max_fee)
        spare = self.node.balance(self.address) - call.value - fee_on_top(self.node, len(call.data))
        return within_total_cap(min(cap, spare // gas), gas, market)

    def _hurry(self, entries: list[Entry]) -> None:
        """Raise the offer of each urgent transaction that blocks have passed over, and clear its way."""
        market = read_market(self.node)
        for entry in entries:
            if not (entry.call.urgency and is_urgent(entry.call, market)):
                continue
            passed_over = market.head.timestamp - entry.offered_at > patience(entry.call.urgency, market)
            before = deepcopy(entry)
            if passed_over or entry.fees.most < market.price:
                cap = self._urgent_cap(entry.call.urgency, entry.call, entry.gas, market)
                entry.fees = next_offer(entry.fees, entry.call.urgency, market, cap) or entry.fees
                entry.offered_at = market.head.timestamp
            self._overtake(entry, market, passed_over=passed_over)
            if entry.nonce != before.nonce:
                # The copy that is left in the pool can only revert.
                self._journal.remove(before)
            if entry != before:
                entry.sent_at = time.time()
                self._resend(entry, reprice=False)

    def _overtake(self, entry: Entry, market: Market, *, passed_over: bool) -> None:
        """Give an urgent entry the nonce of an ordinary transaction that is stuck ahead of it.

        That one is dropped, and its owner sends it again. One that could then pay twice becomes urgent
        instead.
        """
        ahead = {other.nonce: other for other in self.pending() if other.nonce < entry.nonce}
        for nonce in range(self.node.nonce(self.address), entry.nonce):
            other = ahead.get(nonce)
            stuck = passed_over or (other is not None and other.fees.most < market.price)
            if not stuck or (other and is_urgent(other.call, market)):
                continue
            if other and not other.call.is_safe_to_repeat:
                other.call = replace(other.call, urgency=entry.call.urgency)
                self._journal.save(other)
                continue
            if other:
                entry.fees = entry.fees.outbidding(other.fees)
            entry.nonce = nonce
            return

    def _quote(self, call: Call, market: Market, fees: Fees) -> Quote:
        """Raises Unfunded unless the account can pay it."""
        balance = self.node.balance(self.address)
        gas = estimate_for(self.node, market, call, self.address, balance)
        failed = self._journal.latest(idempotency_key(call))
        receipt = failed and self.receipt(failed)
        if receipt and not receipt.succeeded:
            gas = max(gas, min(2 * receipt.gas, TRANSACTION_CAP, market.head.gas_limit))
        quoted = quote(self.node, market, call, gas, fees)
        if balance < quoted.needed:
            raise unfunded(self.address, balance, quoted.needed, call.what)
        return quoted

    def _free_nonce(self, lowest: int) -> int:
        nonce = max(self.node.nonce(self.address, "pending"), lowest)
        taken = {entry.nonce for entry in self._journal.since(nonce)}
        while nonce in taken:
            nonce += 1
        return nonce

    def _broadcast(self, entry: Entry) -> None:
        call = entry.call
        fields: dict[str, Any] = {"chainId": self.node.chain_id, "nonce": entry.nonce, "gas": entry.gas}
        fields |= {"to": call.to or b"", "value": call.value, "data": call.data, **entry.fees.fields()}
        raw = sign_transaction(self._account, fields)
        hashes = list(dict.fromkeys([*entry.hashes, "0x" + keccak(raw).hex()]))
        self._journal.save(replace(entry, hashes=hashes))
        entry.hashes = hashes
        if self._budget:
            self._budget.add(entry)
        self.node.transport.request("eth_sendRawTransaction", ["0x" + raw.hex()])

    def _first_broadcast(self, entry: Entry, cap: int) -> bool:
        """False if another transaction has the nonce."""
        with _may_be_mined(entry):
            error = self._offer_to_pool(entry, cap)
            # One that must wait its turn stays in the journal, and `poll` sends it again.
            if error is None or pool.must_queue(error.message):
                return True
            refusal, repeated = error.message, error.repeated
            # If the request was repeated on its way, this refuses the second copy, and the first went in.
            for _ in attempts(4):
                if pool.is_known(refusal) or any(self.node.knows(entry.hashes)) or self.receipt(entry):
                    return True
            taken = pool.is_nonce_used(refusal) or self.node.nonce(self.address, "pending") > entry.nonce
        if taken and repeated:
            # The first copy may have the nonce, on a node that lags. To sign again could pay twice.
            return True
        self._journal.remove(entry)
        if self._budget:
            self._budget.remove(entry)
        if taken:
            return False
        raise NodeError(f"The node refused {entry.call.what}: {refusal}{pool.advice(refusal, entry.gas)}")

    def _offer_to_pool(self, entry: Entry, cap: int) -> RpcError | None:
        """Broadcast an entry, with a higher tip while the pool asks for one. Returns the last refusal."""
        repeated = False
        for raises_left in reversed(range(_TIP_RAISES + 1)):
            try:
                self._broadcast(entry)
                break
            except RpcError as error:
                error.repeated = repeated = repeated or error.repeated
                fees = pool.with_tip_needed(error.message, entry.fees, cap)
                if not (fees and raises_left and fees.most >= entry.fees.most):
                    return error
                entry.fees = fees
        return None

    def _resend(self, entry: Entry, *, reprice: bool) -> None:
        if reprice:
            market = read_market(self.node)
            cap = within_total_cap(self._cap(entry, market)[0], entry.gas, market)
            entry.fees = entry.fees.raised(market.fees, cap) or entry.fees
            entry.sent_at = time.time()
        try:
            self._broadcast(entry)
        except RpcError as error:
            # Otherwise it is known, mined, underpriced or waiting its turn. The next round looks again.
            if pool.is_over_total_cap(error.message):
                entry.fees = entry.fees.capped(TOTAL_FEE_CAP // entry.gas)
                self._journal.save(entry)

    def _is_obsolete(self, entry: Entry) -> bool:
        """Whether a dropped transaction would only revert, as one does after a reorg changed its match."""
        try:
            self.node.call(entry.call, sender=self.address)
        except Reverted:
            return not any(self.node.knows(entry.hashes)) and self.node.nonce(self.address) <= entry.nonce
        except InconclusiveError:
            return False
        return False

    def _fill_gaps(self, entries: list[Entry]) -> list[Entry]:
        """A nonce that was given up blocks every later one, so it is spent on nothing."""
        taken = {entry.nonce for entry in entries}
        gaps = [n for n in range(self.node.nonce(self.address, "pending"), max(taken)) if n not in taken]
        return self._spend_on_nothing(dict.fromkeys(gaps), read_market(self.node)) if gaps else []

    def _cancel_blockers(self, repriced: list[Entry], pending: list[Entry]) -> list[Entry]:
        """Replace those that their budget keeps below the market's price, if they hold up one that is not."""
        if not any(entry.budgeted for entry in repriced):
            return []
        market = read_market(self.node)
        last = max((entry.nonce for entry in pending if entry.fees.most >= market.price), default=0)
        blockers = [e for e in repriced if e.budgeted and e.nonce < last and e.fees.most < market.price]
        return self._spend_on_nothing({e.nonce: e.fees for e in blockers}, market) if blockers else []

    def _spend_on_nothing(self, nonces: dict[int, Fees | None], market: Market) -> list[Entry]:
        """Send an empty transaction under each nonce, outbidding the offer that is given for it."""
        call, fillers = Call(self.address, b"", "a transaction that frees a nonce"), []
        gas = gas_limit(self.node.estimate(call, self.address), market.head, new_slot=0)
        for nonce, replaced in nonces.items():
            fees = market.offer(self.policy.max_fee)
            filler = Entry(nonce, call, gas, fees.outbidding(replaced) if replaced else fees, [], time.time())
            with suppress(OverBudget):
                self._fit_to_budget(filler, market)
                self._resend(filler, reprice=False)
                fillers.append(filler)
        return fillers

    def _is_lost(self, entry: Entry) -> bool:
        since = self._missing_since.setdefault(entry.hashes[0], time.monotonic())
        return time.monotonic() - since > self.policy.lag
