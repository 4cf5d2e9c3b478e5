"""Help that names the installed games."""

from typing import Any

from typer.core import TyperCommand


class ListsGames(TyperCommand):
    """A command that takes a game. Plug-ins are looked for only when its help is shown."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from plyproof.games import listed_names

        self.epilog = f"Games: {', '.join(listed_names())}."
        super().format_epilog(ctx, formatter)
