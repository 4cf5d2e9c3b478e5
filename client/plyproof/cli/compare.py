"""`plyproof compare`."""

from typing import Annotated

import typer

from plyproof.cli.output import console, print_json, say


def compare(
    game: Annotated[str, typer.Argument(help="A game, or 'tree' for a tree of numbers.")] = "tictactoe",
    position: Annotated[str | None, typer.Argument(help="By default, the start.")] = None,
    depth: Annotated[
        int | None, typer.Option(help="Plies to search. By default, all of a small game and 3 of chess.")
    ] = None,
    extension: Annotated[int | None, typer.Option(help="Further plies of noisy moves.")] = None,
    seconds: Annotated[
        float, typer.Option("--time", metavar="SECONDS", help="When to give up on an algorithm.")
    ] = 10,
    seed: Annotated[int, typer.Option(help="The seed for mcts.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Search one position with every algorithm, and list their nodes and times."""
    from rich import box
    from rich.table import Column, Table

    from plyproof import analysis
    from plyproof.analysis.inputs import is_numbers
    from plyproof.analysis.words import abridged, depth_in_words
    from plyproof.cli.analysis_view import spoken_line

    pending = analysis.compare(game, position, depth=depth, extension=extension, seconds=seconds, seed=seed)
    with console(stderr=True).status("Searching"):
        trials = list(pending)
    if as_json:
        print_json({"trials": [trial.to_json() for trial in trials]})
        return

    finished = [trial.analysis for trial in trials if trial.analysis]
    rules = None if is_numbers(game) else analysis.as_game(game)
    terms, unpruned = finished[0], trials[0].analysis
    say(f"{abridged(terms.position)} at {depth_in_words(terms.depth, extension)}")
    numbers = (Column(name, justify="right") for name in ("nodes", "of minimax", "ms"))
    table = Table(
        "algorithm", "move", "score", *numbers, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0)
    )
    for trial in trials:
        found = trial.analysis
        if found is None:
            cells = ["", f"stopped after {seconds:g} s"]
        else:
            share = f"{found.nodes / unpruned.nodes:.2%}" if unpruned else ""
            move = spoken_line(rules, found)[0]
            cells = [move, found.words, f"{found.nodes:,}", share, f"{found.seconds * 1000:,.1f}"]
        table.add_row(trial.name, *cells)
    console().print(table)
