"""Random games with transpositions, cycles, ties, early ends and noisy moves."""

from dataclasses import dataclass
from random import Random

from hypothesis import strategies as st

from plyproof.games import Outcome, Rules, final_score
from plyproof.search import reference


@dataclass
class Graph(Rules):
    """A position is an index into these lists, and a move an index into a position's edges."""

    outcomes: list
    evaluations: list
    edges: list
    """Pairs of a position and whether the move there is noisy."""

    def outcome(self, position):
        return self.outcomes[position]

    def moves(self, position):
        assert self.outcomes[position] is Outcome.ONGOING
        return range(len(self.edges[position]))

    def ordered_moves(self, position):
        return sorted(self.moves(position), key=lambda move: self.evaluations[self.play(position, move)])

    def play(self, position, move):
        return self.edges[position][move][0]

    def evaluate(self, position):
        return self.evaluations[position]

    def is_noisy(self, position, move):
        return self.edges[position][move][1]


def random_graph(seed, size, spread, ends, width):
    """Evaluations lie within `spread` of zero, and `ends` of the positions but the first are finished."""
    rng = Random(seed)
    finished = [Outcome.WON, Outcome.LOST, Outcome.DRAWN]
    return Graph(
        [rng.choice(finished) if n and rng.random() < ends else Outcome.ONGOING for n in range(size)],
        [rng.randint(-spread, spread) for _ in range(size)],
        [
            [(rng.randrange(size), rng.random() < 0.4) for _ in range(rng.randint(1, width))]
            for _ in range(size)
        ],
    )


graphs = st.builds(
    random_graph,
    seed=st.integers(0, 2**32),
    size=st.sampled_from([4, 12, 30, 100]),
    spread=st.sampled_from([1, 3, 1000]),
    ends=st.sampled_from([0, 0.05, 0.2, 0.5]),
    width=st.integers(2, 4),
)

# A position (modulo the graph's size), a depth and an extension. A list of them shares one table.
questions = st.lists(
    st.tuples(st.integers(0, 11), st.sampled_from([1, 2, 3, 4, 5]), st.sampled_from([0, 0, 1, 3])),
    min_size=4,
    max_size=10,
)


def assert_optimal(rules, position, depth, extension, result):
    """The score is the reference's value, the move reaches it, and the line is legal and ends on it."""
    value = reference.value(rules, position, depth, extension)
    assert (result.score, result.depth, result.move) == (value, depth, result.line[0])
    for move in result.line:
        assert move in rules.moves(position)
        assert depth > 0 or rules.is_noisy(position, move)
        position, depth, value = rules.play(position, move), depth - 1, -value
        assert reference.value(rules, position, depth, extension) == value
    outcome = rules.outcome(position)
    if outcome is Outcome.ONGOING:
        assert -extension <= depth <= 0
        assert rules.evaluate(position) == value
    else:
        assert final_score(outcome, depth) == value
