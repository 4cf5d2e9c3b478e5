"""`plyproof duel`."""

from typing import TYPE_CHECKING, Annotated

import typer

from plyproof.cli.output import note, print_json, say
from plyproof.search.names import ALGORITHMS

if TYPE_CHECKING:
    from plyproof.analysis import Bout, Duel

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
        result = analysis.Duel(analysis.as_game(game).name, a, b, seed, tuple(bouts))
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
