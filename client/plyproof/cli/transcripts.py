"""`plyproof record` and `plyproof continue`."""

from pathlib import Path
from typing import Annotated

import typer

from plyproof.cli.output import note, print_json, say
from plyproof.cli.play import play_continued, print_signed
from plyproof.cli.target import Json, Target, on_chain


@on_chain(signs=True)
def record(
    target: Target,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Transcripts of signed matches.")],
    as_json: Json = False,
) -> None:
    """Put signed matches on the ledger. One that is there already is not paid for again."""
    from plyproof import signed
    from plyproof.signed.recording import confirmed

    # Every file is checked before anything is paid.
    transcripts = [signed.read_transcript(path) for path in files]
    chain, report = target.connect_to(transcripts[0].domain.chain_id), note if as_json else say
    for transcript in transcripts:
        confirmed(chain, transcript)
    matches = []
    for path, transcript in zip(files, transcripts, strict=True):
        report(f"{path}:")
        match = signed.record(chain, transcript, confirm=target.confirm_on(chain), report=report)
        matches.append(
            {"file": str(path), "id": match.id, "result": match.ending.result, "ending": match.ending.label}
        )
    if as_json:
        print_json({"matches": matches})


@on_chain(signs=True)
def continue_match(
    target: Target,
    path: Annotated[Path, typer.Argument(metavar="TRANSCRIPT", help="That of a signed match of yours.")],
    as_json: Json = False,
) -> None:
    """Go on with a signed match on chain, where the bot must move or lose. It needs nothing of the site."""
    from plyproof.play import resume_match
    from plyproof.signed import continue_on_chain
    from plyproof.signed.player_store import TranscriptFile, key_of

    file, transcript = TranscriptFile.read(path)
    chain, report = target.connect_to(transcript.domain.chain_id), note if as_json else say
    key, confirm = key_of(chain, transcript.opening.player), target.confirm_on(chain)
    match = continue_on_chain(chain, transcript, key, save=file.save, confirm=confirm, report=report)
    session = resume_match(chain.at(transcript.domain.arena), match.id, report=report)
    play_continued(session, file, target, as_json)
    if as_json:
        print_signed(session.chain, session.open(), session.bot, file.path)
