"""Registering and running bots."""

from plyproof.bot.daemon import Daemon
from plyproof.bot.governor import DaemonLimits
from plyproof.bot.lifecycle import own_bots, register, set_paused
from plyproof.bot.retirement import retire
from plyproof.bot.roster import BotFilter, Listing, list_bots
from plyproof.bot.status import OperatorStatus, operator_status
from plyproof.bot.terms import TermsOptions
from plyproof.bot.withdrawal import withdraw
from plyproof.chain.marks import Mark

__all__ = [
    "BotFilter",
    "Daemon",
    "DaemonLimits",
    "Listing",
    "Mark",
    "OperatorStatus",
    "TermsOptions",
    "list_bots",
    "operator_status",
    "own_bots",
    "register",
    "retire",
    "set_paused",
    "withdraw",
]
