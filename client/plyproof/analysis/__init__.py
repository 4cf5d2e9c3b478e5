"""Looking at positions and algorithms, with no chain."""

from plyproof.analysis.words import score_in_words

__all__ = ["score_in_words"]
