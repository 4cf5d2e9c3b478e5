"""The searched tree, as data and as SVG."""

import json
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyproof.analysis import TEXTBOOK, Settings, analyze, compare, search_tree, tree_svg
from plyproof.errors import InputError, InvalidPosition
from plyproof.games.numbers import MAX_HEIGHT, NumberTree
from plyproof.games.tictactoe import TicTacToe

DRAWABLE = [TEXTBOOK, Settings("minimax"), Settings("negascout", table_mb=0), Settings("negascout")]

leaves = st.integers(-5, 5)
trees = st.lists(
    st.recursive(leaves, lambda inner: st.lists(inner, min_size=1, max_size=3), max_leaves=12),
    min_size=1,
    max_size=4,
)


def walk(node):
    yield node
    for child in node.children:
        yield from walk(child)


def backed_up(branch, side):
    if isinstance(branch, int):
        return branch
    return (max if side == "MAX" else min)(backed_up(b, "MIN" if side == "MAX" else "MAX") for b in branch)


def test_the_textbook_example_node_for_node():
    tree = search_tree("tree", "[[4,3],[2,1]]")
    assert [(node.kind, node.move, node.side, node.label, node.window) for node in walk(tree.root)] == [
        ("inner", "", "MAX", "3", "[-∞, +∞]"),
        ("inner", "1", "MIN", "3", "[-∞, +∞]"),
        ("leaf", "1", "MAX", "4", "[-∞, +∞]"),
        ("leaf", "2", "MAX", "3", "[-∞, 4]"),
        ("inner", "2", "MIN", "≤ 2", "[3, +∞]"),
        ("leaf", "1", "MAX", "2", "[3, +∞]"),
        ("pruned", "2", "MAX", "1", ""),
    ]
    assert (tree.whole, tree.analysis.line, tree.analysis.nodes) == (True, ("1", "2"), 6)


@pytest.mark.parametrize("how", DRAWABLE, ids=["textbook", "minimax", "negascout", "table"])
@settings(max_examples=40)
@given(lists=trees)
def test_every_drawn_score_is_true_of_its_subtree(how, lists):
    def check(node, branch):
        value = backed_up(branch, node.side)
        if node.kind != "pruned":
            assert {"exact": value == node.score, "lower": value >= node.score, "upper": value <= node.score}[
                node.bound
            ]
        if node.children:
            assert {int(child.move) for child in node.children} == set(range(1, len(branch) + 1))
        for child in node.children:
            check(child, branch[int(child.move) - 1])

    tree = search_tree("tree", json.dumps(lists), settings=how)
    check(tree.root, lists)
    assert tree.root.score == tree.analysis.score == backed_up(lists, "MAX")
    principal = [node.move for node in walk(tree.root) if node.principal][1:]
    assert principal == list(tree.analysis.line[: len(principal)]) != []
    if tree.whole:
        assert sum(node.kind != "pruned" for node in walk(tree.root)) == tree.analysis.nodes


def test_a_leaf_that_ends_early_counts_as_one_node():
    tree = search_tree("tree", "[[[1,2],[3,4]],7]", settings=Settings("minimax"))
    assert tree.analysis.nodes == tree.root.nodes == len(list(walk(tree.root))) == 9
    assert next(compare("tree", "[[[1,2],[3,4]],7]")).analysis.nodes == 9


@pytest.mark.parametrize("how", DRAWABLE[::2] + DRAWABLE[3:])
@pytest.mark.parametrize(
    ("game", "depth", "extension"), [("tictactoe", 6, 0), ("fingers", 4, 0), ("chess", 2, 1)]
)
def test_a_drawing_shows_the_real_search_at_a_readable_size(game, depth, extension, how):
    tree = search_tree(game, depth=depth, extension=extension, settings=how)
    plain = analyze(game, depth=depth, extension=extension, settings=how)
    assert (tree.root.score, tree.root.nodes, tree.analysis.line) == (plain.score, plain.nodes, plain.line)
    assert 10 < len(list(walk(tree.root))) <= 40
    assert not tree.whole
    assert "cut short" in tree.legend()


def test_levels_set_how_much_is_drawn():
    assert [child.children for child in search_tree("fingers", levels=1).root.children] == [[], [], []]
    tree = search_tree("fingers", levels=4, settings=Settings("minimax"))
    assert (tree.whole, len(list(walk(tree.root)))) == (True, 1 + 3 + 9 + 18 + 36)


def test_table_hits_and_second_searches_are_marked():
    hit = search_tree("tree", "[[1,2],[1,2]]", settings=Settings("alphabeta")).root.children[1]
    assert (hit.kind, hit.label, hit.children) == ("table", "1", [])
    moves = search_tree("tree", "[[1,2],[4,3]]", settings=Settings("negascout", table_mb=0)).root.children
    assert [(node.label, node.again, node.principal) for node in moves] == [
        ("1", False, False),
        ("≥ 3", False, False),
        ("3", True, True),
    ]


def test_a_wide_tree_keeps_its_best_move_in_the_drawing():
    tree = search_tree("tree", json.dumps([0] * 500 + [9] + [0] * 500))
    assert len(tree.root.children) < 12
    assert [node.move for node in tree.root.children if node.principal] == ["501"]


def test_a_wide_branch_off_the_principal_line_shows_the_leaf_that_decides_it():
    first, _ = search_tree("tree", json.dumps([[5] * 20 + [1] + [5] * 20, 2])).root.children
    assert ("21", "1", False) in [(node.move, node.label, node.principal) for node in first.children]


def test_a_search_too_long_to_draw_is_refused():
    with pytest.raises(InputError, match="Try a smaller depth"):
        search_tree("chess", depth=12, seconds=0.01)


@pytest.mark.parametrize(
    "text", [" [ [4, +3],\r\n [2, -1] ] ", "\ufeff((4,3),(2,-1))", "[[4,3],[2,\N{MINUS SIGN}1]]"]
)
def test_a_tree_may_be_typed_or_pasted(text):
    assert NumberTree(text).start == (((4, 3), (2, -1)), 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nested lists"),
        ("7", "nested lists"),
        ("[[4,3],[2,1]", "nested lists"),
        ("[[],1]", "at least one branch"),
        ("[1 2]", "nested lists"),
        ("[1.5]", "whole number"),
        ("[true]", "whole number"),
        ("[NaN]", "whole number"),
        ('["4"]', "whole number"),
        ('[{"a":[1]}]', "whole number"),
        ("[10000]", "-9999 to 9999"),
        ("[" + "9" * 5_000 + "]", "whole number"),
        ("[" * 33 + "1" + "]" * 33, "at most 32 levels"),
        ("[" * 40_000 + "1" + "]" * 40_000, "at most 32 levels"),
        ("[" + "1," * 1_000_000 + "1]", "at most 100,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_tree_is_refused_in_a_short_line(text, cause):
    with pytest.raises(InvalidPosition, match=cause) as caught:
        search_tree("tree", text)
    assert len(str(caught.value)) < 140


def test_the_tallest_tree_is_drawn_whole():
    tree = search_tree("tree", "[" * MAX_HEIGHT + "7" + "]" * MAX_HEIGHT)
    assert (tree.root.score, tree.whole, len(list(walk(tree.root)))) == (7, True, MAX_HEIGHT + 1)


def test_the_svg_has_each_node_and_marks_the_cut():
    svg = ElementTree.fromstring(tree_svg(search_tree("tree", "[[4,3],[2,1]]")))
    nodes = [
        (g.get("class"), [text.text for text in g.findall("{*}text")]) for g in svg.findall("*/*[@class]")
    ]
    assert len(nodes) == 7
    assert ("inner", ["2", "≤ 2", "[3, +∞]"]) in nodes
    assert ("pruned", ["2", "1", "pruned"]) in nodes
    assert len(svg.findall("*/{*}line[@stroke-dasharray]")) == len(svg.findall("*/{*}path")) == 1


@pytest.mark.parametrize("game", ["tictactoe", "fingers", "chess"])
def test_no_two_captions_of_the_svg_overlap(game):
    svg = ElementTree.fromstring(tree_svg(search_tree(game)))
    spans = []
    for text in svg.findall("*/*[@class]/{*}text"):
        # Common monospace fonts are 0.6 em wide.
        half = 0.3 * len(text.text or "") * float(text.get("font-size", 11))
        spans.append((float(text.get("y")), float(text.get("x")) - half, float(text.get("x")) + half))
    spans.sort()
    assert all(0 <= left <= right <= int(svg.get("width")) <= 2_400 for _, left, right in spans)
    assert all(a[0] != b[0] or a[2] < b[1] for a, b in pairwise(spans))


def test_a_games_text_stays_text_in_the_svg():
    class Angular(TicTacToe):
        def format_move(self, move):
            return f"<script>{move}&"

    svg = ElementTree.fromstring(tree_svg(search_tree(Angular(), depth=1)))
    assert not svg.findall(".//{*}script")
    assert "<script>4&" in list(svg.itertext())
