"""`plyproof web`."""

import os
import sys
from typing import Annotated

import typer

from plyproof.cli.output import note, say
from plyproof.cli.target import Target, on_chain

Port = Annotated[int, typer.Option(min=0, max=65_535, help="With 0, any free port.")]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]
AllowedHosts = Annotated[
    list[str] | None,
    typer.Option("--allow-host", metavar="NAME", help="A further name to answer to. Repeatable."),
]


@on_chain(signs=False)
def web(
    target: Target,
    port: Port = 8600,
    host: Host = "127.0.0.1",
    names: AllowedHosts = None,
    browse: Annotated[
        bool | None, typer.Option("--open/--no-open", help="Open a browser. By default, from a terminal.")
    ] = None,
) -> None:
    """Play and audit in the browser."""
    import webbrowser
    from threading import Thread

    from plyproof.web import serve

    chain = target.connect()

    def ready(url: str) -> None:
        say(f"The site is at {url}", "bold")
        signer = "This process signs" if chain.traits.holds_all_keys else "Your browser's wallet signs"
        note(f"{signer}. Press Ctrl-C to stop.")
        if sys.stdout.isatty() if browse is None else browse:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    serve(chain, host, port, names or (), ready)
    # An ordinary exit would wait for any search that still runs. Each write to the disk is atomic.
    sys.stdout.flush()
    os._exit(0)
