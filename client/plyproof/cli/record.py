"""`plyproof record`."""

from pathlib import Path
from typing import Annotated

import typer

from plyproof.cli.output import note, print_json, say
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
