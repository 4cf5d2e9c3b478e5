"""`plyproof analyze`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyproof.cli.output import note, print_json, say
from plyproof.errors import InputError
from plyproof.search.names import ALGORITHMS

if TYPE_CHECKING:
    from plyproof.analysis import Analysis
    from plyproof.games import AnyGame


def analyze(
    game: Annotated[str, typer.Argument(help="A game, or 'tree' for a tree of numbers.")] = "tictactoe",
    position: Annotated[
        str | None, typer.Argument(help="By default, the start. For 'tree', lists such as '[[4,3],[2,1]]'.")
    ] = None,
    positions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file with a position on each line.")
    ] = None,
    depth: Annotated[int | None, typer.Option(help="Plies to search. By default, the game's own.")] = None,
    extension: Annotated[int | None, typer.Option(help="Further plies of noisy moves.")] = None,
    algorithm: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"{', '.join(ALGORITHMS)} (inexact). By default, the fastest exact search."
        ),
    ] = None,
    all_moves: Annotated[bool, typer.Option("--all", help="Score every move.")] = False,
    seconds: Annotated[
        float | None,
        typer.Option("--time", metavar="SECONDS", help="Deepen until this time passes or Ctrl-C comes."),
    ] = None,
    ordering: Annotated[
        bool | None, typer.Option(help="Try likely moves first. On, except in drawings.")
    ] = None,
    table: Annotated[
        bool | None, typer.Option(help="Use a transposition table. On, except in drawings.")
    ] = None,
    table_mb: Annotated[int | None, typer.Option(help="The table's memory limit, in megabytes.")] = None,
    workers: Annotated[
        int | None, typer.Option(help="Processes for pvsplit. By default, one a core.")
    ] = None,
    playouts: Annotated[int | None, typer.Option(help="Playouts for mcts. By default, 2000.")] = None,
    seed: Annotated[int, typer.Option(help="The seed for mcts.")] = 0,
    tree: Annotated[bool, typer.Option("--tree", help="Draw the searched tree.")] = False,
    svg: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the tree into a file too.")] = None,
    levels: Annotated[int | None, typer.Option(help="How many levels of the tree to draw.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each position.")] = False,
) -> None:
    """Find the best move of a position, with no chain."""
    from plyproof.analysis import Settings, analyze_each, read_positions, search_tree
    from plyproof.analysis.inputs import as_game, is_numbers
    from plyproof.analysis.tree import DEFAULT_SECONDS

    drawing = tree or svg is not None or levels is not None or is_numbers(game)
    if positions is not None and position is not None:
        raise InputError("Give a position or --positions, not both.")
    if positions is not None and drawing:
        raise InputError("A drawing shows one position, so it cannot take --positions.")
    if table is not None and table_mb is not None and table != bool(table_mb):
        raise InputError(f"Give --{'' if table else 'no-'}table or --table-mb {table_mb}, not both.")
    if table is False or (drawing and not table and table_mb is None):
        table_mb = 0
    if drawing and algorithm is None:
        algorithm = "alphabeta"
    settings = Settings(algorithm, not drawing if ordering is None else ordering, table_mb, workers, playouts)

    if drawing:
        from plyproof.cli.tree_drawing import show_tree

        searched = search_tree(
            game,
            position,
            depth=depth,
            extension=extension,
            settings=settings,
            levels=levels,
            seconds=DEFAULT_SECONDS if seconds is None else seconds,
            all_moves=all_moves,
        )
        show_tree(searched, svg, as_json=as_json)
        if not as_json:
            _show(None if is_numbers(game) else as_game(game), searched.analysis)
        return

    rules = as_game(game)
    unbounded = depth is None and seconds is None and rules.plies_left(rules.start) is None
    if unbounded and settings.exact and not settings.takes_any_engine:
        note("These settings search the Python rules, which can take minutes. Try --depth or --time.")
    for analysis in analyze_each(
        rules,
        [position] if positions is None else read_positions(rules, positions),
        depth=depth,
        extension=extension,
        settings=settings,
        seconds=seconds,
        all_moves=all_moves,
        seed=seed,
    ):
        if as_json:
            print_json(analysis.to_json())
        elif positions is None:
            _show_board(rules, analysis)
            _show(rules, analysis)
        else:
            _show_briefly(rules, analysis)
        if analysis.interrupted:
            note(
                f"Stopped by Ctrl-C, with depth {analysis.depth} finished." if analysis.exact else "Stopped."
            )


def _show_board(game: "AnyGame", analysis: "Analysis") -> None:
    from plyproof.cli.output import console

    console().print(game.draw(game.parse_position(analysis.position), 0), end="\n\n")


def _show(game: "AnyGame | None", analysis: "Analysis") -> None:
    from plyproof.analysis.words import abridged, depth_in_words, line_in_words

    say(f"Position  {abridged(analysis.position)}")
    if analysis.move is None:
        say(f"Result    {_ending(analysis)}", "bold")
        return
    line = (
        line_in_words(game, game.parse_position(analysis.position), analysis.line) if game else analysis.line
    )
    terms = depth_in_words(analysis.depth, analysis.extension)
    say(f"Move      {line[0]} ({f'optimal at {terms}' if analysis.exact else 'MCTS, inexact'})", "bold green")
    say(f"Score     {analysis.words}")
    say(f"Line      {' '.join(line)}")
    say(f"Search    {analysis.algorithm}, {analysis.nodes:,} nodes in {analysis.seconds:.3f} s")
    _show_moves(game, analysis)


def _show_briefly(game: "AnyGame", analysis: "Analysis") -> None:
    if analysis.move is None:
        say(f"{analysis.position}  {_ending(analysis)}")
    else:
        say(f"{analysis.position}  {analysis.move}  {analysis.words}")
        _show_moves(game, analysis)


def _show_moves(game: "AnyGame | None", analysis: "Analysis") -> None:
    from plyproof.analysis import score_in_words
    from plyproof.analysis.words import estimate_in_words, line_in_words

    position = game.parse_position(analysis.position) if game else None
    for move, score in (analysis.moves or {}).items():
        name = line_in_words(game, position, [move])[0] if game else move
        if not analysis.exact:
            words = estimate_in_words(score)
        else:
            words = score_in_words(game, position, score, analysis.depth) if game else str(score)
        optimal = analysis.exact and score == analysis.score
        say(f"  {'*' if optimal else ' '} {name:<7} {words}", "green" if optimal else None)


def _ending(analysis: "Analysis") -> str:
    return f"the game is over: {f'the side to move {analysis.words}' if analysis.score else 'a draw'}"
