"""A local copy of an arena's views, for lists and filters.

It follows the chain, and may be deleted at any time.
"""

from plyproof.chain.index.queries import BotQuery, Index, MatchQuery

__all__ = ["BotQuery", "Index", "MatchQuery"]
