"""`plyproof verify`."""

from typing import Annotated, Any

import typer

from plyproof.cli.output import note, print_json, say
from plyproof.cli.target import Json, Target, on_chain


@on_chain(signs=False)
def verify(
    target: Target,
    game: str,
    position: str,
    move: str,
    depth: Annotated[
        int | None, typer.Option(help="By default, the deepest that surely fits in a call.")
    ] = None,
    extension: Annotated[int | None, typer.Option(help="Further plies of noisy moves.")] = None,
    as_json: Json = False,
) -> None:
    """Ask the contract whether a move is optimal."""
    from plyproof import audit
    from plyproof.analysis.words import depth_in_words, line_in_words
    from plyproof.games import get_game

    found = audit.verify(target.connect(), game, position, move, depth, extension, note)
    if as_json:
        print_json(vars(found))
    else:
        rules = get_game(game)
        (spoken,) = line_in_words(rules, rules.parse_position(found.position), [found.move])
        verdict = "optimal" if found.optimal else "not optimal"
        search = depth_in_words(found.depth, found.extension)
        say(
            f"The contract says: {spoken} is {verdict} at {search}.",
            "bold green" if found.optimal else "bold red",
        )
        say(f"Score      {found.score} ({found.score_words})")
        say(f"Best       {found.value} ({found.value_words})")
        say(f"Gas        {f'about {found.gas:,} as' if found.gas else 'more than fits in'} a transaction")
        say()
        _show_call(found.call)
    raise typer.Exit(0 if found.optimal else 1)


def _show_call(call: dict[str, Any]) -> None:
    say("To ask it without this client:")
    say(f"Contract   {call['to']}")
    say(f"Function   {call['function']}")
    say(f"Arguments  {' '.join(call['arguments'])}")
    say(f"Calldata   {call['data']}")
    say(call["cast"])
