"""The list of commands, and the one place where errors become exit statuses."""

import sys

import typer

from plyproof.cli import analyze, compare, compiling, conform, duel
from plyproof.cli.output import complain
from plyproof.errors import PlyproofError

app = typer.Typer(
    help="Board games on Ethereum against an AI that cannot cheat unseen.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _options() -> None:
    pass


app.command()(analyze.analyze)
app.command()(compare.compare)
app.command()(duel.duel)
app.command("compile")(compiling.compile_game)
app.command()(conform.conform)


def main() -> None:
    try:
        app(prog_name="plyproof")
    except PlyproofError as error:
        complain(str(error))
        sys.exit(error.exit_status)
