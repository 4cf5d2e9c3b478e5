"""A signed match as its page shows it. Nothing here asks the node."""

from dataclasses import replace

from plyproof._util.units import ZERO_ADDRESS
from plyproof.audit.words import reason_for
from plyproof.chain.arena.history import terms_hash
from plyproof.chain.contracts.records import Bot, Ending, Opening, Status
from plyproof.chain.matches import MatchState
from plyproof.chain.schema import terms_json
from plyproof.host import Host
from plyproof.signed import Transcript
from plyproof.web.site import Json
from plyproof.web.tables import table_view
from plyproof.web.views import bot_view


def state_of(transcript: Transcript) -> MatchState:
    # A bot that stops ends no signed match: the player has to claim that win on chain.
    return replace(transcript.state, bot=replace(transcript.bot, status=Status.ACTIVE))


def signed_table(host: Host, transcript: Transcript, since: int, *, closed: bool = False) -> Json:
    """With the plies after `since`, and the packed positions and moves that the page hashes."""
    game, replay = transcript.game, transcript.replay
    view = table_view(host.chain, state_of(transcript), transcript.opening.player, since, brief=True)
    for shown, ply in zip(view["plies"], replay.plies[since:], strict=True):
        shown |= {"packed_position": hex(game.pack_position(ply.position)), "packed_move": ply.step.move}
    packed = {game.format_move(move): game.pack_move(move) for move in game.moves(replay.position)}
    for shown in view["legal"]:
        shown["packed_move"] = packed[shown["move"]]
    view["packed_position"] = hex(game.pack_position(replay.position))
    if offer := host.offers().bots.get(transcript.bot.id):
        view["bot"] = bot_view(host.chain, offer.bot)
    if closed and not transcript.ending:
        ending = Ending.ADJOURNED
        view |= {"turn": None, "legal": [], "offers": [], "actions": [], "result": ending.result}
        view |= {"ending": ending.words, "reason": reason_for(game, transcript.match, ending)}
    return view


def unopened_table(host: Host, bot: Bot, *, bot_first: bool) -> Json:
    """The board before the first move, with the `terms` that an opening names."""
    game = host.chain.game_of(bot)
    nobodys = Opening(bot.id, terms_hash(bot), bot_first, ZERO_ADDRESS, bytes(32), 0)
    return signed_table(host, Transcript.opened(host.domain, bot, game, nobodys), 0) | {
        "player": None,
        "offers": [],
        "actions": ["open" if bot_first else "move"],
        "terms": terms_json(bot, game.name),
    }
