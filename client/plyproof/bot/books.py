"""What an operator's account has spent on gas in one arena, and its budget there. They outlast a restart."""

import json
import logging
from typing import Literal

from pydantic import BaseModel, ValidationError

from plyproof.chain import Connection
from plyproof.errors import InputError, StorageError
from plyproof.files import read_text, write_text

_LIMIT = 64 * 1024
_DEFENCES = ("argue", "stop", "expire")
_UPKEEP = ("claim", "claimRepetition", "claimTime", "setPaused", "record", "recordBatch")


class _Budget(BaseModel):
    wei: int
    loss_before: int
    """Upkeep less fees when the budget was set."""


class _Accounts(BaseModel):
    format: Literal[1] = 1
    next_nonce: int = 0
    """The first transaction that is not counted yet."""
    upkeep: int = 0
    defences: int = 0
    budget: _Budget | None = None


class Books:
    """They are filled from the sender's journal, so they miss nothing that is mined during a restart."""

    def __init__(self, chain: Connection) -> None:
        self._sender, self._arena = chain.sender("operator"), chain.arena
        self.path = chain.folder / f"books-{chain.arena.address}-{self._sender.address}.json"
        self._accounts, self._saved = _Accounts(), ""
        self.damage: StorageError | None = None
        if self.path.exists():
            try:
                self._saved = read_text(self.path, _LIMIT, "operator's books")
                self._accounts = _Accounts.model_validate_json(self._saved)
            except (InputError, ValidationError):
                self.damage = StorageError(
                    f"The operator's books {self.path} cannot be read. `plyproof bot run` starts them afresh."
                )

    @property
    def upkeep(self) -> int:
        """Wei spent on moves, records, pauses and closing matches."""
        return self._accounts.upkeep

    @property
    def defences(self) -> int:
        return self._accounts.defences

    @property
    def budget(self) -> int | None:
        return self._accounts.budget.wei if self._accounts.budget else None

    def loss(self, fees: int) -> int:
        """Upkeep less fees since the budget was set, given all the fees that the account has ever earned."""
        budget = self._accounts.budget
        return self.upkeep - fees - (budget.loss_before if budget else 0)

    def set_budget(self, wei: int | None, fees: int) -> None:
        """The same amount as before goes on counting. Another starts from nothing."""
        if wei != self.budget:
            self._accounts.budget = None if wei is None else _Budget(wei=wei, loss_before=self.upkeep - fees)

    def update(self) -> None:
        """Count the transactions that have been mined since the last time."""
        accounts = self._accounts
        for entry, receipt in self._sender.mined_since(accounts.next_nonce):
            function = self._arena.function_in(entry.call)
            if receipt and function in _DEFENCES:
                accounts.defences += receipt.cost
            elif receipt and function in _UPKEEP:
                accounts.upkeep += receipt.cost
            accounts.next_nonce = entry.nonce + 1

    def save(self) -> None:
        """A failure is only logged: the count goes on in memory, and is saved when it can be."""
        text = json.dumps(self._accounts.model_dump()) + "\n"
        if text != self._saved:
            self._saved = text
            try:
                write_text(self.path, text)
            except (InputError, StorageError) as error:
                logging.getLogger(__name__).warning("Warning: %s", error)
