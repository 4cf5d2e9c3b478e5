"""A searched tree as textbooks draw it: MAX points up, MIN points down, and pruned branches are dashed."""

import textwrap
from xml.etree.ElementTree import Element, SubElement, tostring

from plyproof.analysis.tree import SearchTree, TreeNode
from plyproof.analysis.words import abridged

_INK, _PRINCIPAL, _FAINT, _CUT, _PAPER = "#1f2933", "#0b7a3e", "#6b7480", "#c0392b", "#ffffff"
_FILLS = {"MAX": "#cfe6fb", "MIN": "#fbdcc8"}

# Lengths in pixels.
_LEFT, _TOP, _MARGIN = 56, 76, 16
_ROW = 116
_RADIUS = 12
_LINE = 14
_CHARACTER = 6.8
_LEAST_WIDTH = 640


def tree_svg(tree: SearchTree) -> str:
    """A standalone SVG document."""
    analysis, root = tree.analysis, tree.root
    levels = _height(root) + 1
    width = max(_LEAST_WIDTH, round(_LEFT + _width(root) + _MARGIN))
    legend = textwrap.wrap(tree.legend(), int((width - 2 * _MARGIN) / _CHARACTER))
    bottom = _TOP + (levels - 1) * _ROW + _RADIUS + 6 * _LINE
    height = bottom + len(legend) * _LINE
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}", role="img")
    _set(
        svg, width=width, height=height, font_family="ui-monospace, Menlo, Consolas, monospace", font_size=11
    )
    title = f"{analysis.algorithm}, depth {analysis.depth}: move {tree.spoken}, {analysis.words}"
    SubElement(svg, "title").text = title
    _add(svg, "rect", width=width, height=height, fill=_PAPER)
    _add(svg, "text", title, x=_MARGIN, y=24, fill=_INK, font_size=14, font_weight="bold")
    _add(svg, "text", abridged(analysis.position, 85), x=_MARGIN, y=42, fill=_FAINT)
    for level in range(levels):
        _add(svg, "text", "MIN" if level % 2 else "MAX", x=_MARGIN, y=_TOP + level * _ROW + 4, fill=_FAINT)
    for number, line in enumerate(legend):
        _add(svg, "text", line, x=_MARGIN, y=bottom + number * _LINE, fill=_FAINT)
    edges, nodes = _add(svg, "g"), _add(svg, "g", text_anchor="middle")
    _draw(edges, nodes, root, _LEFT + (width - _LEFT - _MARGIN - _width(root)) / 2, _TOP)
    return tostring(svg, encoding="unicode") + "\n"


def _captions(node: TreeNode) -> list[str]:
    """The lines under a node, after its score."""
    if node.kind in ("pruned", "omitted"):
        return [] if node.children else ["pruned" if node.kind == "pruned" else "searched"]
    lines = [] if node.kind == "leaf" else [node.window]
    if node.kind == "table":
        lines.append("table")
    elif not node.children and node.kind == "inner" and node.nodes > 1:
        lines.append(f"{node.nodes:,} nodes")
    return [line for line in lines if line]


def _move(node: TreeNode) -> str:
    return f"{node.spoken} again" if node.again else node.spoken


def _width(node: TreeNode) -> float:
    own = max(4, len(_move(node)), len(node.label) + 1, *map(len, _captions(node))) * _CHARACTER + 10
    return max(own, sum(map(_width, node.children)))


def _height(node: TreeNode) -> int:
    return max((1 + _height(child) for child in node.children), default=0)


def _draw(edges: Element, nodes: Element, node: TreeNode, left: float, y: float) -> float:
    """Draw a subtree in the strip that starts at `left`, and give the x of its root."""
    width = _width(node)
    x = left + width / 2
    edge = left + (width - sum(map(_width, node.children))) / 2
    lines = [line for line in (node.label, *_captions(node)) if line]
    foot = y + _RADIUS + len(lines) * _LINE + (5 if lines else 0)
    for child in node.children:
        ends = x, foot, _draw(edges, nodes, child, edge, y + _ROW), y + _ROW - _RADIUS - _LINE - 3
        _draw_edge(edges, child, *ends, is_cut=child.kind == "pruned" and node.kind != "pruned")
        edge += _width(child)

    group = _add(nodes, "g", fill=_colour(node))
    group.set("class", node.kind)
    _add(group, "text", _move(node), x=x, y=y - _RADIUS - 5)
    _draw_shape(group, node, x, y)
    for number, line in enumerate(lines, 1):
        text = _add(group, "text", line, x=x, y=y + _RADIUS + number * _LINE)
        if line == node.label:
            _set(text, font_size=13, font_weight="bold")
    return x


def _draw_shape(group: Element, node: TreeNode, x: float, y: float) -> None:
    if node.kind == "leaf" or (node.kind == "pruned" and node.label):
        side = 2 * _RADIUS - 4
        shape = _add(group, "rect", x=x - side / 2, y=y - side / 2, width=side, height=side, rx=3)
    else:
        tip = -_RADIUS if node.side == "MAX" else _RADIUS
        corners = ((x, y + tip), (x - _RADIUS - 2, y - tip), (x + _RADIUS + 2, y - tip))
        shape = _add(group, "polygon", points=" ".join(f"{cx:.1f},{cy:.1f}" for cx, cy in corners))
    _set(shape, fill=_PAPER if node.score is None else _FILLS[node.side], stroke=_colour(node))
    if node.kind == "pruned":
        _set(shape, stroke_dasharray="3 3")


def _draw_edge(
    edges: Element, child: TreeNode, x1: float, y1: float, x2: float, y2: float, *, is_cut: bool
) -> None:
    line = _add(edges, "line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=_colour(child))
    if child.principal:
        _set(line, stroke_width=2.5)
    if child.kind == "pruned":
        _set(line, stroke_dasharray="4 4")
    if is_cut:
        cross = f"M{(x1 + x2) / 2 - 5:.1f} {(y1 + y2) / 2 - 5:.1f}l10 10m0 -10l-10 10"
        _add(edges, "path", d=cross, stroke=_CUT, stroke_width=2)


def _colour(node: TreeNode) -> str:
    return _PRINCIPAL if node.principal else _FAINT if node.score is None else _INK


def _add(parent: Element, tag: str, text: str | None = None, **attributes: float | str) -> Element:
    element = SubElement(parent, tag)
    element.text = text
    _set(element, **attributes)
    return element


def _set(element: Element, **attributes: float | str) -> None:
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), f"{value:.1f}" if isinstance(value, float) else str(value))
