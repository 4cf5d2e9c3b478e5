"""The list of commands."""

from typing import Annotated

import typer

from plyproof.cli import (
    analyze,
    audit,
    bot,
    compare,
    conform,
    continuation,
    deploy,
    disputes,
    duel,
    keys,
    play,
    record,
    serve,
    uci,
    verify,
    web,
)
from plyproof.cli.compile import compile_game
from plyproof.cli.game_list import ListsGames

app = typer.Typer(
    help="Board games on Ethereum against an AI that cannot cheat unseen.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"plyproof {version('plyproof')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


app.command(cls=ListsGames)(play.play)
app.command()(web.web)
app.command()(serve.serve)
app.command(cls=ListsGames)(analyze.analyze)
app.command(cls=ListsGames)(verify.verify)
app.command()(audit.audit)
app.command()(record.record)
app.command("continue")(continuation.continue_match)
app.command()(deploy.deploy)
app.add_typer(keys.app, name="key")
app.add_typer(bot.app, name="bot")
app.command()(disputes.challenge)
app.command()(disputes.watch)
app.command()(bot.withdraw)
app.command(cls=ListsGames)(compare.compare)
app.command(cls=ListsGames)(duel.duel)
app.command()(uci.uci)
app.command("compile")(compile_game)
app.command(cls=ListsGames)(conform.conform)
