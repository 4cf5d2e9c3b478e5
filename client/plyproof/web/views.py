"""Records as the pages want them. Amounts and scores come with their words, so no page works any out."""

from dataclasses import asdict
from typing import Any

from plyproof._util.units import format_duration, format_ether
from plyproof.analysis import score_in_words
from plyproof.analysis.words import Scale, difficulty, difficulty_in_words
from plyproof.audit.words import DISPUTE_ENDS, reason_for, search_in_words
from plyproof.chain import Connection
from plyproof.chain.arena.costs import INSTALMENTS_SINCE, instalments, reward
from plyproof.chain.arena.history import Ply
from plyproof.chain.contracts.records import Bot, Dispute, DisputeVerdict, Match, Status
from plyproof.chain.marks import marks_on
from plyproof.dispute.player import lapsed
from plyproof.games import AnyGame, Level, at_level, levels_of, listed_names
from plyproof.games.base import family_of
from plyproof.play.lobby import is_demonstration
from plyproof.web.drawings import grid_rows, has_board, plain, spans
from plyproof.web.site import Json, Site

_SPARE_DEPTH = 2


def deepest_bot(game: AnyGame) -> int:
    """The greatest depth of a bot that the site registers: its moves must come in seconds."""
    return min(game.limits.max_depth, game.default_depth + _SPARE_DEPTH)


def game_view(game: AnyGame) -> Json:
    return {
        "name": game.name,
        "family": family_of(game),
        "listed": game.name in listed_names(),
        "standards": sorted(game.standards),
        "title": game.title,
        "instructions": game.instructions,
        "sides": game.sides,
        "start": frame(game, game.start, 0, 0),
        "depth": game.default_depth,
        "extension": game.default_extension,
        "deepest": deepest_bot(game),
        "enforced_depth": game.limits.enforced_depth,
        "unit": game.unit,
        "levels": [_level_view(game, level) for level in levels_of(game)],
    }


def _level_view(game: AnyGame, level: Level) -> Json:
    limits = at_level(game, level.name, None, None)[0].limits
    return asdict(level) | {"enforceable": limits.enforceable(level.depth, level.extension)}


def bot_view(chain: Connection, bot: Bot, silence: str | None = None) -> Json:
    """`silence` is a listing's. It counts as a mark, except where this site answers for every bot."""
    marks = [mark._asdict() | {"label": mark.label.capitalize()} for mark in marks_on(chain, bot)]
    if silence and not chain.traits.holds_all_keys:
        marks.append({"code": "silent", "label": "Not answering", "words": silence})
    terms, game = bot.terms, chain.known_game(bot)
    view = {
        "id": bot.id,
        "operator": bot.operator,
        "game": game.name if game else None,
        "rules": terms.game,
        "depth": terms.depth,
        "extension": terms.extension,
        "search": search_in_words(terms),
        "mode": terms.mode.label,
        "status": bot.status.label,
        "fee": format_ether(terms.fee) if terms.fee else None,
        "move_clock": format_duration(terms.move_clock),
        "difficulty": game and difficulty(game, terms.depth, terms.extension),
        "foresight": game and difficulty_in_words(game, terms.depth),
        "cheats": is_demonstration(chain, bot),
        "takes_matches": bot.status is Status.ACTIVE and game is not None,
        "marks": marks,
    }
    if bot.bonded:
        view |= {"bond": format_ether(terms.bond), "stake": format_ether(terms.stake)}
        view |= {"reward": format_ether(reward(terms)), "window": format_duration(terms.window)}
        view |= {"dispute_clock": format_duration(terms.dispute_clock)}
        most = instalments(terms, chain.arena.version)
        view |= {"instalments": format_ether(most) if most else None}
        view |= {"passes_on_share": chain.arena.version >= INSTALMENTS_SINCE}
    return view


def match_view(chain: Connection, match: Match, bot: Bot) -> Json:
    ending = match.standing(bot)
    return {
        "id": match.id,
        "bot": bot_view(chain, bot),
        "player": match.player,
        "bot_first": match.bot_first,
        "ply": match.ply,
        "turn": None if ending else "bot" if match.bot_to_move else "player",
        "result": ending.result,
        "ending": ending.words,
        "recorded": match.recorded,
        "keyless": match.keyless,
        "reason": reason_for(chain.known_game(bot), match, ending),
    }


def frame(game: AnyGame, position: Any, ply: int, viewer: int, *, brief: bool = False) -> Json:
    """What a board draws after `ply` moves. A game with no board of its own shows `grid`, or else `spans`.

    A `brief` one has no `drawing` that the page would not use, which is most of the work.
    """
    view: Json = {"position": game.format_position(position), "mover": ply % 2}
    if grid := game.describe_board(position, viewer):
        view["grid"] = grid_rows(grid)
    if brief and has_board(family_of(game)):
        return view
    markup = game.draw(position, viewer)
    view["drawing"] = plain(markup)
    return view if has_board(family_of(game)) else view | {"spans": spans(markup)}


def move_view(game: AnyGame, position: Any, move: Any, ply: int, viewer: int, *, brief: bool = False) -> Json:
    """A move as ply number `ply`, with the frame that it leads to."""
    grid = game.describe_board(position, viewer)
    clicks = {"clicks": list(grid.clicks.get(move, ()))} if grid else {}
    return clicks | {
        "move": game.format_move(move),
        "spoken": game.describe_move(position, move),
        "frame": frame(game, game.play(position, move), ply, viewer, brief=brief),
    }


def ply_view(game: AnyGame, bot: Bot, match: Match, ply: Ply, *, brief: bool = False) -> Json:
    view = move_view(game, ply.position, ply.move, ply.number, int(match.bot_first), brief=brief)
    view |= {"ply": ply.number, "by": "player", "tx": ply.step.tx, "block": ply.step.block}
    if match.is_bot_ply(ply.number):
        words = score_in_words(game, ply.position, ply.step.score, bot.terms.depth)
        view |= {"by": "bot", "claimed": ply.step.score, "words": words}
        view["claim"] = scale_of(game, bot, match, ply).words(ply.step.score)
    return view


def scale_of(game: AnyGame, bot: Bot, match: Match, ply: Ply) -> Scale:
    return Scale(game, ply.position, bot.terms.depth, ply.number, match.is_bot_ply(ply.number))


def dispute_end(dispute: Dispute, now: int) -> str:
    """A challenger who is late has lost, although the operator may never record it."""
    return DISPUTE_ENDS[DisputeVerdict.ABANDONED if lapsed(dispute, now) else dispute.verdict]


def credit_view(site: Site, account: str | None) -> Json | None:
    """What the arena holds for an account, and what for."""
    if account is None or not (total := site.chain.arena.credit(account)):
        return None
    parts = site.credits(account, total, site.chain.node.nonce(account))
    return {
        "total": format_ether(total),
        "parts": [asdict(part) | {"amount": format_ether(part.amount)} for part in parts],
    }
