"""`plyproof challenge` and `plyproof watch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyproof.cli.output import log, note, print_json, say
from plyproof.cli.target import Json, SearchTime, Target, name_other_arenas, on_chain, stop_signal
from plyproof.errors import InputError

if TYPE_CHECKING:
    from plyproof.chain import Dispute


@on_chain(signs=True)
def challenge(
    target: Target,
    match: Annotated[int | None, typer.Argument(help="A match on the ledger.")] = None,
    ply: Annotated[int | None, typer.Argument(help="The number of the bot's move in it.")] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            "--file", metavar="FILE", help="A transcript: record it, and dispute its first false claim."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Stake even on a true claim, and lose.")] = False,
    seconds: SearchTime = 120,
    as_json: Json = False,
) -> None:
    """Dispute a bonded bot's claim, play the dispute to its end, and collect. Run again, it resumes."""
    from plyproof import dispute as disputes
    from plyproof.engines.judge import Judge
    from plyproof.play.lobby import runs_here

    if file and (match is not None or force):
        raise InputError("--file finds the false claim itself, so it takes no match, ply or --force.")
    if file:
        _challenge_file(target, file, seconds, as_json)
        return
    if match is None or ply is None:
        raise InputError("Name a match and a ply, or a transcript with --file.")
    judge, chain, report = Judge(seconds), target.connect(), note if as_json else say
    name_other_arenas(chain)
    defend = runs_here(chain, chain.arena.bot(chain.arena.match(match).bot_id))
    confirm = target.confirm_on(chain)
    dispute = disputes.challenge(
        chain, match, ply, force=force, defend=defend, judge=judge, confirm=confirm, report=report
    )
    if as_json:
        print_json(_dispute_json(dispute))


def _challenge_file(target: Target, path: Path, seconds: float, as_json: bool) -> None:
    from plyproof.dispute import challenge_transcript
    from plyproof.engines.judge import Judge
    from plyproof.play.lobby import runs_here
    from plyproof.signed import read_transcript

    judge, transcript = Judge(seconds), read_transcript(path)
    chain = target.connect_to(transcript.domain.chain_id)
    match, dispute = challenge_transcript(
        chain,
        transcript,
        defend=runs_here(chain, transcript.bot),
        judge=judge,
        confirm=target.confirm_on(chain),
        report=note if as_json else say,
    )
    if as_json:
        by_record = {
            "id": None,
            "match": match.id,
            "ply": match.ply,
            "attack": None,
            "end": match.ending.label,
        }
        print_json(_dispute_json(dispute) if dispute else by_record)


def _dispute_json(dispute: "Dispute") -> dict[str, object]:
    fields = {"id": dispute.id, "match": dispute.match_id, "ply": dispute.ply}
    return {**fields, "attack": dispute.attack.label, "end": dispute.verdict.label}


@on_chain(signs=True)
def watch(
    target: Target,
    bots: Annotated[
        list[int] | None,
        typer.Option("--bot", metavar="ID", help="Repeatable. By default, every bonded bot."),
    ] = None,
    budget: Annotated[
        str, typer.Option(metavar="ETH", help="The most for gas, and for stakes that are open or lost.")
    ] = "0.1",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report false claims. It needs no key.")] = False,
    once: Annotated[
        bool,
        typer.Option("--once", help="Stop after the present claims. On the embedded chain it always does."),
    ] = False,
    seconds: SearchTime = 120,
    as_json: Json = False,
) -> None:
    """Check every claim of bonded bots as it appears, and challenge the false ones."""
    from plyproof._util.units import format_ether, parse_amount
    from plyproof.cli.service_log import detached_log
    from plyproof.dispute.watcher import run_together, watchers_of
    from plyproof.engines.judge import Judge
    from plyproof.engines.store import SearchStore
    from plyproof.errors import Declined

    wei, judge = parse_amount(budget), Judge(seconds, SearchStore())
    with detached_log():
        chain = target.connect()
        watchers = watchers_of(chain, bots or (), budget=wei, dry_run=dry_run, judge=judge, report=log)
        if not (
            dry_run
            or target.confirm_on(chain)(f"Stake and spend up to {format_ether(wei)} without asking again?")
        ):
            raise Declined
        with stop_signal() as stop:
            run_together(list(watchers.values()), stop, once=once or chain.traits.holds_all_keys)
    claims = [(arena, *claim) for arena, each in watchers.items() for claim in sorted(each.claims.items())]
    false = [{"arena": arena, "match": match, "ply": ply} for arena, (match, ply), true in claims if not true]
    if as_json:
        print_json({"checked": len(claims), "false": false})
    if not stop.is_set():
        standing = any(watcher.standing for watcher in watchers.values())
        troubled = any(watcher.troubled for watcher in watchers.values())
        raise typer.Exit(1 if standing or (false and dry_run) else 3 if troubled else 0)
