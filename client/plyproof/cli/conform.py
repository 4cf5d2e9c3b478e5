"""`plyproof conform`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyproof.cli.output import console, print_json, say

if TYPE_CHECKING:
    from plyproof.analysis.conformance import Conformance


def conform(
    game: Annotated[str, typer.Argument(help="The game to check.")],
    samples: Annotated[int, typer.Option(help="Positions on which to compare the rules.")] = 100,
    searches: Annotated[int, typer.Option(help="Searches to compare.")] = 40,
    positions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More positions, one on each line.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed for the samples.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check that a game's Python and Solidity agree, with no chain."""
    from rich.progress import Progress

    from plyproof.analysis import conformance, read_positions

    texts = read_positions(game, positions) if positions else []
    stderr = console(stderr=True)
    with Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        bar = progress.add_task("Comparing", total=None)
        report = conformance.conform(
            game,
            texts,
            samples=samples,
            searches=searches,
            seed=seed,
            on_step=lambda done, total: progress.update(bar, completed=done, total=total),
        )
    if as_json:
        print_json(report.to_json())
    else:
        _show(report)
    if report.faults:
        raise typer.Exit(1)


def _show(report: "Conformance") -> None:
    reach = "all that play can reach" if report.exhaustive else f"sampled with seed {report.seed}"
    say(f"Rules: {report.positions:,} positions, {reach}.")
    if report.searches:
        say(f"Searches: {report.searches:,}, to depth {report.deepest}.")
    if report.enforced_gas:
        say(f"The dearest enforced claim among them: {report.enforced_gas:,} gas.")
    for fault in report.faults:
        say(f"Fault in {fault.topic} at {fault.position}: {fault.detail}.", "red")
    if report.faults:
        say(f"{report.game} does not conform.", "bold red")
    else:
        say(f"{report.game} conforms: Python and Solidity agree on {report.calls:,} calls.", "bold green")
