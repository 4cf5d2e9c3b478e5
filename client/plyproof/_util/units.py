"""Parses and formats addresses, amounts of ether and durations."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache

from eth_utils.address import to_checksum_address

from plyproof.errors import InputError, quote

GWEI = 10**9
ETHER = 10**18


def format_ether(wei: int) -> str:
    """An amount to four significant digits."""
    return f"{Decimal(f'{wei / ETHER:.4g}'):f} ETH"


def format_gwei(wei: int) -> str:
    return f"{Decimal(f'{wei / GWEI:.4g}'):f} gwei"


def round_up(wei: int, digits: int) -> int:
    """The least amount of so many significant digits that is enough."""
    unit: int = 10 ** max(len(str(wei)) - digits, 0)
    return -(-wei // unit) * unit


ZERO_ADDRESS = "0x" + "0" * 40

_WEI = {"wei": 1, "gwei": GWEI, "eth": ETHER, "ether": ETHER}
_SECONDS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}


@lru_cache(maxsize=4096)
def checksummed(address: str) -> str:
    return to_checksum_address(address)


def parse_address(text: str) -> str:
    """An address in one letter case, or in mixed case with the right checksum."""
    digits = text.replace("\ufeff", "").strip().strip("'\"").removeprefix("0x").removeprefix("0X")
    if not re.fullmatch(r"[0-9a-fA-F]{40}", digits):
        # The text is not repeated: what was pasted by mistake may be a key.
        raise InputError(f"An address is 0x and 40 hex digits; this has {len(digits)} characters after 0x.")
    address = checksummed("0x" + digits)
    if digits not in (digits.lower(), digits.upper(), address[2:]):
        raise InputError(f"The address 0x{digits} fails its checksum. Look for a typing mistake.")
    return address


def parse_amount(text: str, unit: str = "eth") -> int:
    """Wei, from text such as "0.01", "0.01 ETH" or "20 gwei". A bare number is in `unit`."""
    found = re.fullmatch(r"([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30}) *([a-z]*)", text.strip().lower())
    if not found or (found[2] or unit) not in _WEI:
        raise InputError(f"{quote(text, 20)} is not an amount. Write it like 0.01, 0.01eth or 20gwei.")
    numerator, denominator = Decimal(found[1]).as_integer_ratio()
    wei, rest = divmod(numerator * _WEI[found[2] or unit], denominator)
    if rest:
        raise InputError(f"{quote(text)} is not a whole number of wei.")
    return wei


def parse_duration(text: str) -> int:
    """Seconds, from text such as "90", "10m", "1h30m" or "2d"."""
    compact = text.lower().replace(" ", "")
    if not re.fullmatch(r"(?:[0-9]{1,10}[dhms])+|[0-9]{1,10}", compact):
        raise InputError(f"{quote(text, 20)} is not a duration. Write it like 90s, 10m, 1h30m or 2d.")
    return sum(int(count) * _SECONDS[unit or "s"] for count, unit in re.findall(r"(\d+)([dhms]?)", compact))


def format_duration(seconds: int) -> str:
    """The two largest units of a duration."""
    parts = []
    for unit, size in _SECONDS.items():
        count, seconds = divmod(max(seconds, 0), size)
        if count:
            parts.append(f"{count}{unit}")
    return " ".join(parts[:2]) or "0s"


def format_time(timestamp: int) -> str:
    return datetime.fromtimestamp(timestamp, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
