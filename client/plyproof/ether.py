"""Amounts of ether, as they are shown."""

from decimal import Decimal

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
