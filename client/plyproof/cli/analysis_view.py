"""Shows an analysis and its searched tree in the terminal."""

from pathlib import Path

from rich.text import Text
from rich.tree import Tree

from plyproof._util.files import write_text
from plyproof.analysis import Analysis, SearchTree, TreeNode, score_in_words, tree_svg
from plyproof.analysis.words import abridged, depth_in_words, estimate_in_words, line_in_words
from plyproof.cli.output import console, note, print_json, say
from plyproof.games import AnyGame


def show_board(game: AnyGame, analysis: Analysis) -> None:
    console().print(game.draw(game.parse_position(analysis.position), 0), end="\n\n", markup=True)


def spoken_line(game: AnyGame | None, analysis: Analysis) -> list[str]:
    if game is None or analysis.move is None:
        return list(analysis.line)
    return line_in_words(game, game.parse_position(analysis.position), analysis.line)


def show(game: AnyGame | None, analysis: Analysis) -> None:
    say(f"Position  {abridged(analysis.position)}")
    if analysis.move is None:
        say(f"Result    {_ending(analysis)}", "bold")
        return
    line = spoken_line(game, analysis)
    terms = depth_in_words(analysis.depth, analysis.extension)
    say(f"Move      {line[0]} ({f'optimal at {terms}' if analysis.exact else 'MCTS, inexact'})", "bold green")
    say(f"Score     {analysis.words}")
    say(f"Line      {' '.join(line)}")
    say(f"Search    {analysis.algorithm}, {analysis.nodes:,} nodes in {analysis.seconds:.3f} s")
    show_moves(game, analysis)


def show_briefly(game: AnyGame, analysis: Analysis, name: str | None = None, verdict: str = "") -> None:
    found = f"{spoken_line(game, analysis)[0]}  {analysis.words}" if analysis.move else _ending(analysis)
    say(f"{name or analysis.position}  {found}  {verdict}".rstrip())
    show_moves(game, analysis)


def show_moves(game: AnyGame | None, analysis: Analysis) -> None:
    position = game.parse_position(analysis.position) if game and analysis.moves else None
    for move, score in (analysis.moves or {}).items():
        name = line_in_words(game, position, [move])[0] if game else move
        if not analysis.exact:
            words = estimate_in_words(score)
        else:
            words = score_in_words(game, position, score, analysis.depth) if game else str(score)
        optimal = analysis.exact and score == analysis.score
        say(f"  {'*' if optimal else ' '} {name:<7} {words}", "green" if optimal else None)


def note_interruption(analysis: Analysis) -> None:
    if analysis.interrupted:
        note(f"Stopped by Ctrl-C, with depth {analysis.depth} finished." if analysis.exact else "Stopped.")


def _ending(analysis: Analysis) -> str:
    return f"the game is over: {f'the side to move {analysis.words}' if analysis.score else 'a draw'}"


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
