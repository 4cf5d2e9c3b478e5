"""The algorithms' names, apart from their code so that `--help` can list them at no cost."""

from plyproof.errors import InputError, quote

EXACT_ALGORITHMS = ("minimax", "alphabeta", "negascout", "pvsplit")
ALGORITHMS = (*EXACT_ALGORITHMS, "mcts")


def algorithm_name(text: str) -> str:
    """One of ALGORITHMS, however it is capitalised or hyphenated."""
    name = text.strip().lower().replace("-", "").replace("_", "")
    if name not in ALGORITHMS:
        raise InputError(f"There is no algorithm {quote(text)}. The algorithms are {', '.join(ALGORITHMS)}.")
    return name
