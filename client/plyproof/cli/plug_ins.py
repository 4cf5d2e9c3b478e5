"""`plyproof compile` and `plyproof conform`, for the author of a game."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyproof.cli.output import console, note, print_json, say

if TYPE_CHECKING:
    from plyproof.analysis.conformance import Conformance


def compile_game(
    source: Annotated[Path, typer.Argument(help="NAME.sol, which holds the contract NAME.")],
    solc: Annotated[Path | None, typer.Option(help="The compiler. By default it is downloaded.")] = None,
) -> None:
    """Compile the contract of a game of your own into NAME.json, beside its source."""
    from plyproof.chain.contracts import compiler

    size = compiler.compile_game(source, solc)
    say(f"Wrote {source.with_suffix('.json')}: {size:,} bytes of code.")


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
    from plyproof.analysis import conformance, read_positions
    from plyproof.games.registry import as_game

    rules = as_game(game)
    texts = read_positions(rules, positions) if positions else []
    note(f"Comparing {rules.name} with its contract, which can take minutes. Fewer --searches are quicker.")
    with _progress(searches) as on_step:
        report = conformance.conform(
            rules, texts, samples=samples, searches=searches, seed=seed, on_step=on_step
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


@contextmanager
def _progress(searches: int) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and elsewhere a line for each fifth of the positions and of the searches."""
    from rich.progress import Progress

    stderr = console(stderr=True)
    with Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        bar = progress.add_task("Choosing positions", total=None)

        def on_step(done: int, total: int) -> None:
            positions = total - searches
            what, index, count = (
                ("Position", done, positions) if done < positions else ("Search", done - positions, searches)
            )
            words = f"{what} {index + 1:,} of {count:,}"
            progress.update(bar, description=words, completed=done, total=total)
            if not stderr.is_terminal and index % max(count // 5, 1) == 0:
                note(words)

        yield on_step
