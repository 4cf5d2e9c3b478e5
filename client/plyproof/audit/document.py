"""An audit as JSON: the output of `--json`, and the export that `--file` reads.

No number in it is above 2**53, so tools that hold numbers as floats can re-save it. Wei are strings.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

from plyproof.audit.reports import (
    Audit,
    BotSummary,
    DisputeReport,
    MatchReport,
    MoveReport,
    game_label,
)
from plyproof.chain.contracts.records import Bot
from plyproof.chain.schema import terms_json
from plyproof.games import AnyGame
from plyproof.signed.files import opening_json

FORMAT = "plyproof-audit"
VERSION = 1

Json = dict[str, Any]


def bot_json(bot: Bot, game: AnyGame | None) -> Json:
    return terms_json(bot, game_label(game)) | {
        "status": bot.status.label,
        "retired_at": bot.retired_at,
        "open_disputes": bot.open_disputes,
    }


def match_json(report: MatchReport) -> Json:
    match, terms = report.match, report.bot.terms
    return {
        "id": match.id,
        "game": report.game_name,
        "depth": terms.depth,
        "extension": terms.extension,
        "result": report.ending.result,
        "ending": report.ending.label,
        "bot": match.bot_id,
        "player": match.player,
        "first": "bot" if match.bot_first else "player",
        "position": report.position,
        "stored": {
            "plies": match.ply,
            "ending": match.ending.label,
            "position": hex(match.position),
            "history": "0x" + match.history.hex(),
            "moved_at": match.moved_at,
            "last_block": match.last_block,
            "flags": None if match.flags is None else int(match.flags),
        },
        "signed": _signed_json(report),
        "moves": [_move_json(move) for move in report.moves],
        "disputes": [_dispute_json(dispute) for dispute in report.disputes],
        "problems": report.problems,
    }


def json_lines(audit: Audit) -> Iterator[str]:
    """The document in pieces, a match to a line, so that a large one is never whole in memory."""
    origin = audit.origin
    header = {
        "format": FORMAT,
        "version": VERSION,
        "chain_id": origin.chain_id,
        "arena": origin.arena,
        "block": {"number": origin.block, "hash": origin.block_hash, "timestamp": origin.timestamp},
        "on_ledger": audit.on_ledger,
        "notes": audit.notes,
        "bots": [_summary_json(summary) for summary in audit.bots()],
    }
    yield json.dumps(header)[:-1] + ', "matches": ['
    digest = hashlib.sha256(_canonical(header))
    for number, report in enumerate(audit.matches):
        text = json.dumps(fields := match_json(report))
        digest.update(_canonical(fields))
        yield f"{',' if number else ''}\n{text}"
    yield f'\n], "digest": "{digest.hexdigest()}"}}\n'


def digest_of(document: Json) -> str:
    """SHA-256 over the other top-level keys and then each match, as compact JSON with sorted keys."""
    header = {key: value for key, value in document.items() if key not in ("matches", "digest")}
    parts: Iterable[Any] = (header, *document["matches"])
    digest = hashlib.sha256()
    for part in parts:
        digest.update(_canonical(part))
    return digest.hexdigest()


_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def _canonical(value: Any) -> bytes:
    return _encode(value).encode()


def _signed_json(report: MatchReport) -> Json | None:
    record, opening = report.record, report.opening
    if record is None or opening is None:
        return None
    return opening_json(record.opening) | {
        "plies": record.plies,
        "ending": record.ending.label,
        "continued": report.match.continued,
        "never_challengeable": report.never_challengeable,
        "records": opening.matches,
        "counted": opening.counted,
        "result": opening.result,
        "fork": {"ply": opening.fork.ply, "by": opening.fork.author} if opening.fork else None,
        "so_far": opening.so_far,
        "ended_at": report.ended_at._asdict() if report.ended_at else None,
    }


def _summary_json(summary: BotSummary) -> Json:
    counts = {name: dict(getattr(summary, name)) for name in ("results", "verdicts", "checked_by", "proofs")}
    remarks = {"so_far": summary.so_far, "marks": [mark.code for mark in summary.marks]}
    return bot_json(summary.bot, summary.game) | counts | remarks


def _move_json(move: MoveReport) -> Json:
    said = move.assessment
    fields: Json = {
        "ply": move.ply,
        "by": move.by,
        "move": said.move,
        "tx": move.step.tx,
        "block": move.step.block,
        "position": said.position,
        "score": said.score,
        "value": said.value,
        "better": said.better,
    }
    if move.proof:
        fields["claimed"], fields["verdict"] = move.step.score, said.verdict
        fields["checked_by"], fields["proof"] = said.checked_by, move.proof
    else:
        fields["mistake"] = move.mistake
    if said.note:
        fields["note"] = said.note
    return fields


def _dispute_json(report: DisputeReport) -> Json:
    dispute = report.dispute
    return {
        "id": dispute.id,
        "ply": dispute.ply,
        "challenger": dispute.challenger,
        "attack": dispute.attack.label,
        "end": dispute.verdict.label,
        "position": report.position,
        "stored": {
            "steps": dispute.step,
            "score": dispute.score,
            "position": hex(dispute.position),
            "history": "0x" + dispute.history.hex(),
            "deadline": dispute.deadline,
            "last_block": dispute.last_block,
        },
        "line": [{"move": move, "tx": step.tx, "block": step.block} for move, step in report.line],
    }
