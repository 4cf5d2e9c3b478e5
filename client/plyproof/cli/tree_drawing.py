"""A searched tree in the terminal."""

from pathlib import Path

from rich.text import Text
from rich.tree import Tree

from plyproof.analysis import SearchTree, TreeNode, tree_svg
from plyproof.cli.output import console, note, print_json, say
from plyproof.files import write_text


def show_tree(tree: SearchTree, svg: Path | None, *, as_json: bool) -> None:
    if svg is not None:
        write_text(svg, tree_svg(tree))
        note(f"Wrote {svg}.")
    if as_json:
        print_json(tree.to_json())
        return
    drawing = Tree(_caption(tree.root), guide_style="dim")
    _grow(drawing, tree.root)
    console().print(drawing)
    say(f"{tree.legend()} * marks the principal line.\n", "dim")


def _grow(drawing: Tree, node: TreeNode) -> None:
    for child in node.children:
        _grow(drawing.add(_caption(child)), child)


def _caption(node: TreeNode) -> Text:
    if node.kind == "omitted":
        return Text(f"{node.spoken}: searched, not drawn", "dim")
    if node.kind == "pruned":
        what = f"leaf {node.label} " if node.label else ""
        return Text(f"{node.spoken}: {what}pruned", "red")
    text = Text(f"{node.spoken}{' again' if node.again else ''}: " if node.spoken else "")
    text.append("leaf" if node.kind == "leaf" else node.side, "cyan" if node.side == "MAX" else "magenta")
    text.append(f" {node.label}", "bold green" if node.principal else "bold")
    if node.principal and node.spoken:
        text.append(" *", "bold green")
    if node.window and node.kind != "leaf":
        text.append(f"  {node.window}", "dim")
    if node.kind == "table":
        text.append("  from the table", "yellow")
    elif node.kind == "inner" and not node.children and node.nodes > 1:
        text.append(f"  {node.nodes:,} nodes", "dim")
    return text
