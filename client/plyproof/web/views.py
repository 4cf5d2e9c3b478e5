"""Records as the pages want them. Amounts and scores come with their words, so no page works any out."""

from typing import Any

from rich.text import Text

from plyproof.analysis import score_in_words
from plyproof.arena.dispute_costs import reward
from plyproof.arena.history import Ply
from plyproof.audit.words import search_in_words
from plyproof.chain import Connection
from plyproof.contracts.records import Bot, Match
from plyproof.ether import format_ether
from plyproof.games import AnyGame
from plyproof.games.base import family_of, standards_of
from plyproof.units import format_duration
from plyproof.web.site import Json

_SPARE_DEPTH = 2


def deepest_bot(game: AnyGame) -> int:
    """The greatest depth of a bot that the site registers: its moves must come in seconds."""
    return min(game.limits.max_depth, game.default_depth + _SPARE_DEPTH)


def game_view(game: AnyGame) -> Json:
    return {
        "name": game.name,
        "family": family_of(game),
        "standards": sorted(standards_of(game)),
        "title": game.title,
        "instructions": game.instructions,
        "sides": game.sides,
        "start": frame(game, game.start, 0, 0),
        "depth": game.default_depth,
        "extension": game.default_extension,
        "deepest": deepest_bot(game),
        "enforced_depth": game.limits.enforced_depth,
    }


def bot_view(chain: Connection, bot: Bot) -> Json:
    terms, game = bot.terms, chain.game_at(bot.terms.game)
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
    }
    if bot.bonded:
        view |= {"bond": format_ether(terms.bond), "stake": format_ether(terms.stake)}
        view |= {"reward": format_ether(reward(terms)), "window": format_duration(terms.window)}
        view |= {"dispute_clock": format_duration(terms.dispute_clock)}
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
    }


def frame(game: AnyGame, position: Any, ply: int, viewer: int) -> Json:
    """What a board draws after `ply` moves. A game with no board of its own shows `drawing`."""
    drawing = Text.from_markup(game.draw(position, viewer), emoji=False).plain
    return {"position": game.format_position(position), "mover": ply % 2, "drawing": drawing}


def move_view(game: AnyGame, position: Any, move: Any, ply: int, viewer: int) -> Json:
    """A move as ply number `ply`, with the frame that it leads to."""
    return {
        "move": game.format_move(move),
        "spoken": game.describe_move(position, move),
        "frame": frame(game, game.play(position, move), ply, viewer),
    }


def ply_view(game: AnyGame, bot: Bot, match: Match, ply: Ply) -> Json:
    view = move_view(game, ply.position, ply.move, ply.number, int(match.bot_first))
    view |= {"ply": ply.number, "by": "player", "tx": ply.step.tx, "block": ply.step.block}
    if match.is_bot_ply(ply.number):
        words = score_in_words(game, ply.position, ply.step.score, bot.terms.depth)
        view |= {"by": "bot", "claimed": ply.step.score, "words": words}
    return view
