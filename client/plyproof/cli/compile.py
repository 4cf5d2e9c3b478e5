"""`plyproof compile`."""

from pathlib import Path
from typing import Annotated

import typer

from plyproof.cli.output import say


def compile_game(
    source: Annotated[Path, typer.Argument(help="NAME.sol, which holds the contract NAME.")],
    solc: Annotated[Path | None, typer.Option(help="The compiler. By default it is downloaded.")] = None,
) -> None:
    """Compile the contract of a game of your own into NAME.json, beside its source."""
    from plyproof.contracts import compiler

    size = compiler.compile_game(source, solc)
    say(f"Wrote {source.with_suffix('.json')}: {size:,} bytes of code.")
