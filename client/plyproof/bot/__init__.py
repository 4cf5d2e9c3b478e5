"""Registering and running bots."""

from plyproof.bot.daemon import Daemon
from plyproof.bot.governor import Bounds
from plyproof.bot.operating import own_bots, register, retire, set_paused
from plyproof.bot.roster import Listing, list_bots
from plyproof.bot.terms import Wishes
from plyproof.bot.withdrawing import withdraw

__all__ = [
    "Bounds",
    "Daemon",
    "Listing",
    "Wishes",
    "list_bots",
    "own_bots",
    "register",
    "retire",
    "set_paused",
    "withdraw",
]
