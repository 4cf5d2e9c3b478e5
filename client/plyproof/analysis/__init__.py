"""Looking at positions and algorithms, with no chain."""

from plyproof.analysis.comparison import Trial, compare
from plyproof.analysis.duels import Bout, Duel, duel
from plyproof.analysis.positions import Analysis, analyze, analyze_each, read_positions
from plyproof.analysis.svg import tree_svg
from plyproof.analysis.tree import TEXTBOOK, SearchTree, TreeNode, search_tree
from plyproof.analysis.words import score_in_words
from plyproof.search.settings import Settings

__all__ = [
    "TEXTBOOK",
    "Analysis",
    "Bout",
    "Duel",
    "SearchTree",
    "Settings",
    "TreeNode",
    "Trial",
    "analyze",
    "analyze_each",
    "compare",
    "duel",
    "read_positions",
    "score_in_words",
    "search_tree",
    "tree_svg",
]
