"""What a dispute is likely to cost, for choosing and checking a bot's terms. No gas limit comes from here.

The figures are rounded up from the dearest price list that a supported chain uses: see docs/gas.md.
"""

from plyproof.contracts.records import Terms

_OPENING_GAS = 600_000
STEP_GAS = 100_000
WITHDRAWAL_GAS = 60_000
_SETTLING_GAS = 300_000


def defence_gas(terms: Terms, played: int = 0) -> int:
    """The operator's half of the longest line after so many moves, and its end."""
    return (terms.depth + terms.extension - played + 1) // 2 * STEP_GAS + _SETTLING_GAS


def challenge_gas(terms: Terms) -> int:
    return _OPENING_GAS + defence_gas(terms)


def reward(terms: Terms) -> int:
    """The first winning challenger's share of the bond. The player gets as much, and the rest is burnt."""
    return terms.bond // 4
