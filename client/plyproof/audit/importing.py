"""Reading an export back. Nothing in it is believed: its moves are replayed against its hashes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from plyproof.audit.document import FORMAT, VERSION, Json, digest_of
from plyproof.audit.evidence import Case, Origin
from plyproof.audit.reports import UNKNOWN_CODE, MatchReport, game_label
from plyproof.chain.history import BrokenHistory, Transcript, replay_dispute, replay_match
from plyproof.chain.records import (
    Attack,
    Bot,
    Dispute,
    Ending,
    Match,
    Mode,
    Status,
    Step,
    Terms,
    Verdict,
)
from plyproof.chain.units import parse_address
from plyproof.errors import InputError, Trouble
from plyproof.files import read_json
from plyproof.games import AnyGame, Outcome, get_game, read_move, search_terms
from plyproof.games.base import MAX_PLIES

EXPORT_LIMIT = 128 << 20


class ChangedExport(Trouble):
    """The file is not as plyproof wrote it."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The export has been changed: {cause}")


class _Said(NamedTuple):
    verdict: object
    scores: tuple[object, object]
    """The move's score and the position's value."""


@dataclass(frozen=True)
class Export:
    origin: Origin
    cases: list[Case]
    said: dict[int, tuple[Case, list[_Said]]]
    """Each match's case, and what the file says of its moves, by match id."""

    def differences(self, report: MatchReport) -> Iterator[str]:
        """How the file departs from a fresh report. A match may have gone on since it was exported."""
        case, judged = self.said[report.id]
        then, now = case.match, report.match
        steps = [ply.step[:2] for ply in case.transcript.plies] if case.transcript else []
        same = {
            "parties": (then.bot_id, then.player, then.bot_first) == (now.bot_id, now.player, now.bot_first),
            "terms": (case.bot.operator, case.bot.terms) == (report.bot.operator, report.bot.terms),
            "game": case.game in (None, report.game),
            "moves": then.ply < now.ply or (then.ply, then.history) == (now.ply, now.history),
            "result": then.ending in (Ending.NONE, now.ending) or now.ending.by_dispute,
            "disputes": _disputes_agree(case, report),
        }
        if report.moves:
            same["moves"] &= steps == [move.step[:2] for move in report.moves[: len(steps)]]
        if differing := [part for part, agrees in same.items() if not agrees]:
            yield f"The export differs from the ledger in the {' and '.join(differing)} of match {report.id}."
            return
        for (verdict, scores), move in zip(judged, report.moves, strict=False):
            found = (move.assessment.score, move.assessment.value)
            if verdict != move.verdict and "unverified" not in (verdict, move.verdict):
                yield f"The export's verdict on ply {move.ply} of match {report.id} is not the true one."
            elif scores != found and (None, None) not in (scores, found):
                yield f"The export's scores at ply {move.ply} of match {report.id} are not the true ones."


def _disputes_agree(case: Case, report: MatchReport) -> bool:
    now = {found.dispute.id: found.dispute for found in report.disputes}
    return all(
        then.id in now and (then == now[then.id] or then.verdict is Verdict.OPEN) for then, _ in case.disputes
    )


def read_export(path: Path) -> Export:
    if path.suffix.lower() in (".csv", ".pgn"):
        raise InputError(f"Only a JSON export can be read back, and {path} is {path.suffix[1:].upper()}.")
    document = read_json(path, EXPORT_LIMIT, "export")
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not an export of `plyproof audit`.")
    if isinstance(version := document.get("version"), int | float) and version > VERSION:
        raise InputError(f"The export {path} has a version that this plyproof cannot read. Upgrade plyproof.")
    try:
        if digest_of(document) != document["digest"]:
            document = _whole_numbers(document)
            if digest_of(document) != document["digest"]:
                raise ChangedExport("its content does not match its digest.")
        return _export(document)
    except BrokenHistory as error:
        raise ChangedExport(str(error)) from None
    except InputError as error:
        raise InputError(f"The export {path} cannot be read. {error}") from None
    except KeyError as error:
        raise InputError(f"The export {path} is malformed: it lacks or misnames {error!s:.40}.") from None
    except (TypeError, ValueError, AttributeError, RecursionError):
        raise InputError(f"The export {path} is malformed: a value has the wrong type or range.") from None


def _whole_numbers(value: Any) -> Any:
    """Tools that hold numbers as floats save 9 as 9.0."""
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _export(document: Json) -> Export:
    block = document["block"]
    origin = Origin(
        _number(document["chain_id"], 64),
        parse_address(document["arena"]),
        _number(block["number"], 64),
        _hash(block["hash"]),
        _number(block["timestamp"], 36),
    )
    bots = {fields["id"]: _bot(fields) for fields in document["bots"]}
    said = {}
    for fields in document["matches"]:
        case = _case(origin, fields, *bots[fields["bot"]])
        if case.match.id in said:
            raise ChangedExport(f"it holds match {case.match.id} twice.")
        said[case.match.id] = (
            case,
            [_Said(m.get("verdict"), (m["score"], m["value"])) for m in fields["moves"]],
        )
    return Export(origin, [case for case, _ in said.values()], said)


def _bot(fields: Json) -> tuple[Bot, AnyGame | None]:
    game = None if fields["game"] == UNKNOWN_CODE else get_game(fields["game"])
    depth, extension = _number(fields["depth"], 8), _number(fields["extension"], 8)
    if game:
        search_terms(game, depth, extension)
    fee, bond, stake = (_number(int(fields[name][:40]), 128) for name in ("fee", "bond", "stake"))
    terms = Terms(
        parse_address(fields["rules"]),
        depth,
        extension,
        Mode.from_label(fields["mode"]),
        _number(fields["move_clock"]),
        fee,
        bond,
        stake,
        _number(fields["window"]),
        _number(fields["dispute_clock"]),
    )
    state = (
        Status.from_label(fields["status"]),
        _number(fields["retired_at"]),
        _number(fields["open_disputes"]),
    )
    return Bot(_number(fields["id"]), parse_address(fields["operator"]), terms, *state), game


def _case(origin: Origin, fields: Json, bot: Bot, game: AnyGame | None) -> Case:
    stored = fields["stored"]
    match = Match(
        _number(fields["id"]),
        bot.id,
        parse_address(fields["player"]),
        {"bot": True, "player": False}[fields["first"]],
        _number(stored["plies"], 16),
        Ending.from_label(stored["ending"]),
        _number(int(stored["position"][:66], 16), 256),
        bytes.fromhex(stored["history"][2:]),
        _number(stored["moved_at"]),
        _number(stored["last_block"]),
    )
    case = Case(match, bot, game)
    if game is None:
        case.unproved = _steps(fields["moves"], lambda text: _number(int(text[:12])))
    elif fields["position"] is None:
        case.problems.append(f"The export was made without the moves of match {match.id}.")
    else:
        steps = _steps(fields["moves"], _mover(game, game.start))
        case.transcript = replay_match(game, origin.chain_id, origin.arena, bot, match, steps)
        _check_ending(match, case.transcript)
    _check_restated(case, fields)
    case.disputes = [_dispute(case, dispute) for dispute in fields["disputes"]]
    return case


def _check_restated(case: Case, fields: Json) -> None:
    """What the file repeats for its readers must follow from what the hashes cover."""
    match, terms, ending = case.match, case.bot.terms, case.match.standing(case.bot)
    true: Json = {"game": game_label(case.game), "depth": terms.depth}
    true |= {"extension": terms.extension, "result": ending.result, "ending": ending.label}
    pairs = [(fields, true)]
    if transcript := case.transcript:
        true["position"] = transcript.game.format_position(transcript.position)
        for move, ply in zip(fields["moves"], transcript.plies, strict=True):
            by = "bot" if match.is_bot_ply(ply.number) else "player"
            position = transcript.game.format_position(ply.position)
            pairs.append((move, {"ply": ply.number, "by": by, "position": position}))
    for stated, expected in pairs:
        if name := next((name for name in expected if stated[name] != expected[name]), None):
            raise ChangedExport(f'a "{name}" in match {match.id} does not follow from its record.')


def _check_ending(match: Match, transcript: Transcript) -> None:
    """The history hash does not cover the ending, but the last position often decides it."""
    outcome, by_rules = transcript.game.outcome(transcript.position), None
    if outcome is Outcome.DRAWN:
        by_rules = Ending.DRAWN
    elif outcome is not Outcome.ONGOING:
        by_rules = Ending.BOT_WON if (outcome is Outcome.WON) == match.bot_to_move else Ending.PLAYER_WON
    stated = match.ending if match.ending in (Ending.PLAYER_WON, Ending.BOT_WON, Ending.DRAWN) else None
    if stated is not by_rules and not match.ending.by_dispute:
        raise ChangedExport(f"the ending of match {match.id} does not follow from its last position.")


def _dispute(case: Case, fields: Json) -> tuple[Dispute, Transcript | None]:
    stored = fields["stored"]
    dispute = Dispute(
        _number(fields["id"]),
        parse_address(fields["challenger"]),
        case.match.id,
        _number(stored["last_block"]),
        _number(fields["ply"], 16),
        _number(stored["steps"], 16),
        bytes.fromhex(stored["history"][2:]),
        _number(stored["deadline"]),
        _score(stored["score"]),
        Attack.from_label(fields["attack"]),
        Verdict.from_label(fields["end"]),
        _number(int(stored["position"][:66], 16), 256),
    )
    if not 1 <= dispute.ply <= case.match.ply:
        raise ChangedExport(f"dispute {dispute.id} is about a ply that its match does not have.")
    if case.transcript is None:
        return dispute, None
    if fields["position"] is None:
        case.problems.append(f"The export was made without the line of dispute {dispute.id}.")
        return dispute, None
    game, claim = case.transcript.game, case.transcript.plies[dispute.ply - 1]
    return dispute, replay_dispute(game, claim, dispute, _steps(fields["line"], _mover(game, claim.position)))


def _mover(game: AnyGame, position: Any) -> Callable[[str], int]:
    """A function that reads successive moves and gives their numbers."""

    def read(text: str) -> int:
        nonlocal position
        try:
            move = read_move(game, position, text)
        except InputError as error:
            raise ChangedExport(f"it holds a move that cannot have been played. {error}") from None
        position = game.play(position, move)
        return game.pack_move(move)

    return read


def _steps(moves: list[Json], read: Callable[[str], int]) -> list[Step]:
    if len(moves) > MAX_PLIES:
        raise InputError(f"A match has at most {MAX_PLIES:,} plies.")
    return [
        Step(
            read(move["move"]), _score(move.get("claimed", 0)), _number(move["block"], 64), _hash(move["tx"])
        )
        for move in moves
    ]


def _number(value: object, bits: int = 32) -> int:
    if type(value) is not int or not 0 <= value < 2**bits:
        raise ValueError
    return value


def _score(value: Any) -> int:
    return _number(value + 2**15, 16) - 2**15


def _hash(text: str) -> str:
    if not re.fullmatch(r"0x[0-9a-f]{64}", text):
        raise ValueError
    return text
