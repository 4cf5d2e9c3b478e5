"""Turning a contract's custom errors into sentences."""

import re
from collections.abc import Callable
from functools import cache
from typing import Protocol

from eth_abi.exceptions import DecodingError

from plyproof._util.units import checksummed, format_duration, format_ether, format_time
from plyproof.chain.contracts.abi import Member, members
from plyproof.chain.contracts.artifacts import game_abi
from plyproof.chain.contracts.records import DisputeVerdict, Ending, Status
from plyproof.chain.contracts.releases import arena_releases
from plyproof.errors import Reverted

SENTENCES: dict[str, Callable[..., str]] = {
    "AlreadyContinued": lambda match: f"this signed match has been continued already, as match {match}",
    "BadSignature": lambda signer: f"{checksummed(signer)} has not signed this line",
    "BatchOutOfGas": lambda index: f"the gas ran out at transcript {index + 1} of the batch",
    "BondLocked": lambda until, disputes: (
        f"the bond is held until {format_time(until)} and while any dispute is open ({disputes} now)"
    ),
    "BondTermsMismatch": lambda _: (
        "a bonded bot needs a stake and a bond of at least 8 stakes, and an enforced one takes neither"
    ),
    "CannotDeclare": lambda ending: f"no side can declare this ending here ({Ending(ending).words})",
    "CannotStop": lambda depth: f"the line cannot stop with {depth} plies of depth left",
    "ClockRunning": lambda deadline: f"the clock runs until {format_time(deadline)}",
    "DisputeOver": lambda verdict: f"the dispute is over ({DisputeVerdict(verdict).label})",
    "FalseClaim": lambda _, score: f"the claim is false: the move is not optimal with the score {score}",
    "IllegalMove": lambda *_: "the move is illegal",
    "InvalidPosition": lambda _: "the position is impossible",
    "MalformedPlies": lambda size: f"a record holds from 1 to 1,000 plies of 6 bytes, not {size:,} bytes",
    "MatchOver": lambda ending: f"the match is over ({Ending(ending).words})",
    "NoRepetition": lambda: "the position has not stood three times",
    "NotABondedClaim": lambda ply: f"ply {ply} is not a bonded bot's claim",
    "NotAParty": lambda: "only the match's player or its bot's operator may do that",
    "NotNoisy": lambda _: "past the depth, only noisy moves are legal",
    "NotOperator": lambda operator: f"only the bot's operator, {checksummed(operator)}, may do that",
    "NothingToWithdraw": lambda: "the account has nothing to withdraw",
    "PlyAfterEnd": lambda ply: f"ply {ply} comes after the game's end",
    "ScoredPlayerPly": lambda ply: f"ply {ply} is the player's, so it cannot carry a score",
    "SearchNotAllowed": lambda depth, extension: (
        f"in this mode the game allows depths 1 to {depth} and an extension of up to {extension}"
    ),
    "SearchOutOfRange": lambda depth, extension: f"depth {depth} with extension {extension} is out of range",
    "StaleHistory": lambda _: "the match or dispute has moved on since this was prepared",
    "TimeOutOfRange": lambda given, least, most: (
        f"{format_duration(given)} is not between {format_duration(least)} and {format_duration(most)}"
    ),
    "TooLate": lambda deadline: f"the deadline passed at {format_time(deadline)}",
    "TransferFailed": lambda to: f"{checksummed(to)} does not accept ether",
    "UnknownBot": lambda bot: f"there is no bot {bot}",
    "UnknownDispute": lambda dispute: f"there is no dispute {dispute}",
    "UnknownMatch": lambda match: f"there is no match {match}",
    "WindowClosed": lambda closed: f"challenges closed at {format_time(closed)}",
    "WrongPayment": lambda expected, paid: f"it takes {format_ether(expected)}, not {format_ether(paid)}",
    "WrongStatus": lambda status: f"the bot is {Status(status).label}",
    "WrongTerms": lambda _: "the bot's terms are not the ones that were shown",
    "WrongTurn": lambda: "it is not this account's turn",
}


@cache
def known_errors() -> dict[bytes, Member]:
    abis = [*(release.artifact.abi for release in arena_releases()), game_abi()]
    return {error.selector: error for abi in abis for error in members(abi, "error").values()}


class _WithData(Protocol):
    data: object


def as_revert(error: _WithData) -> Reverted | None:
    """The revert in a node's error. Providers put all sorts in `data`, so it must decode as one of ours."""
    payload = error.data
    while isinstance(payload, dict):
        payload = payload.get("data") or payload.get("originalError")
    found = isinstance(payload, str) and re.fullmatch(r"(?:Reverted )?0x((?:[0-9a-fA-F]{2}){4,})", payload)
    if not found:
        return None
    encoded = bytes.fromhex(found[1])
    known = known_errors().get(encoded[:4])
    if known is None:
        return None
    try:
        values = known.arguments(encoded)
        return Reverted(known.name, values, SENTENCES[known.name](*values))
    except (DecodingError, ValueError, OverflowError, OSError):
        return None
