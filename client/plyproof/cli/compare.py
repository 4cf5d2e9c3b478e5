"""`plyproof compare` and `plyproof duel`."""

from typing import TYPE_CHECKING, Annotated

import typer

from plyproof.cli.output import console, note, print_json, say
from plyproof.search import ALGORITHMS

if TYPE_CHECKING:
    from plyproof.analysis import Bout, Duel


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
    from plyproof.games.registry import as_game

    pending = analysis.compare(game, position, depth=depth, extension=extension, seconds=seconds, seed=seed)
    with console(stderr=True).status("Searching"):
        trials = list(pending)
    if as_json:
        print_json({"trials": [trial.to_json() for trial in trials]})
        return

    finished = [trial.analysis for trial in trials if trial.analysis]
    rules = None if is_numbers(game) else as_game(game)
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


_PLAYER = (
    f"NAME:KEY=VALUE,... where NAME is default, {', '.join(ALGORITHMS)} (inexact), random or uci. "
    "Examples: depth=3  mcts:playouts=500  uci:path=stockfish,UCI_Elo=1700,time=0.02"
)
_DRAWS = {"rules": "draw", "repetition": "draw by repetition", "length": "draw by length"}


def duel(
    game: Annotated[str, typer.Argument(help="The game to play.")],
    a: Annotated[str, typer.Argument(help=_PLAYER)],
    b: Annotated[str, typer.Argument(help="The other player, in the same form.")],
    matches: Annotated[int, typer.Option("--matches", "-n", help="A moves first in the odd ones.")] = 10,
    opening: Annotated[int, typer.Option(help="Random plies that start each pair of matches.")] = 0,
    seed: Annotated[int, typer.Option(help="The seed for ties, openings and mcts.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every move.")] = False,
) -> None:
    """Play matches between two engine settings, with no chain."""
    from plyproof import analysis
    from plyproof.games.registry import as_game

    bouts: list[Bout] = []

    def report(bout: "Bout") -> None:
        bouts.append(bout)
        result = f"{bout.winner.upper()} wins" if bout.winner else _DRAWS[bout.ending]
        note(f"Match {bout.number}, {bout.first.upper()} first: {result} after {len(bout.moves)} plies")

    try:
        result = analysis.duel(game, a, b, matches=matches, seed=seed, opening=opening, on_match=report)
    except KeyboardInterrupt:
        if not bouts:
            raise
        note(f"Stopped by Ctrl-C after {len(bouts)} of {matches} matches.")
        result = analysis.Duel(as_game(game).name, a, b, seed, tuple(bouts))
    if as_json:
        print_json(result.to_json())
    else:
        _show(result)


def _show(result: "Duel") -> None:
    for side, name in (("a", result.a), ("b", result.b)):
        seconds = sum(spent for bout in result.matches for who, spent in bout.seconds.items() if who == side)
        inexact = ", inexact" if name.strip().lower().startswith("mcts") else ""
        say(f"{side.upper()}  {name} ({seconds:.2f} s of thought{inexact})")
    say(f"A won {result.wins}, drew {result.draws} and lost {result.losses}: {result.score:.1%}", "bold")
