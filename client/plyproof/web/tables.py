"""A match as its page shows it, and what its viewer may do. One check offers and accepts an action."""

from collections.abc import Callable

from plyproof.chain import Connection
from plyproof.chain.contracts.records import Status
from plyproof.chain.matches import Action, MatchState, Open
from plyproof.dispute.player import lapsed
from plyproof.errors import InputError
from plyproof.web.site import Json, Site, pending_time
from plyproof.web.views import bot_view, credit_view, frame, match_view, move_view, ply_view

_OFFERS: dict[str, Callable[[MatchState], Action]] = {
    "resign": MatchState.resign_action,
    "time": MatchState.time_action,
    "repetition": MatchState.repetition_action,
    "refund": MatchState.refund_action,
}


def checked(state: MatchState, name: str, move: str = "") -> Action:
    """The player's action of this name. Raises InputError with the reason why it cannot be taken now."""
    if state.match is None and state.bot.status is not Status.ACTIVE:
        raise InputError(f"Bot {state.bot.id} is {state.bot.status.label}, so it takes no new matches.")
    if name == "open":
        if state.match or not state.bot_first:
            raise InputError("Only a match that the bot starts is opened with no move.")
        return Open()
    return state.move_action(move) if name == "move" else _OFFERS[name](state)


def _refusal(state: MatchState, name: str, move: str = "") -> str | None:
    try:
        checked(state, name, move)
    except InputError as error:
        return str(error)
    return None


def offers(state: MatchState) -> list[str]:
    """What the match's player can do, apart from moving."""
    return [name for name in _OFFERS if not _refusal(state, name)]


def table_view(
    chain: Connection, state: MatchState, viewer: str | None, since: int = 0, *, brief: bool = False
) -> Json:
    """All that a match's page shows, with the plies after `since`."""
    game, match, side = state.game, state.match, int(state.bot_first)
    position, plies = state.position, state.replay().plies
    view = match_view(chain, match, state.bot) if match else _unopened(chain, state)
    moves = game.moves(position) if view["turn"] == "player" else ()
    legal = [move_view(game, position, move, len(plies) + 1, side, brief=brief) for move in moves]
    played = [ply_view(game, state.bot, match, ply, brief=brief) for ply in plies[since:]] if match else []
    step, move = ("move", legal[0]["move"]) if legal else ("open", "")
    offered, refusal = offers(state), _refusal(state, step, move)
    mine = match is None or match.player == viewer
    actions = [*([] if refusal else [step]), *offered] if mine else []
    return view | {
        "start": frame(game, game.start, 0, side, brief=brief),
        "plies": played,
        "legal": legal,
        "offers": offered,
        "mine": mine,
        "actions": actions,
        "closed": None if match else refusal,
        "seconds_left": state.seconds_left(),
    }


def ledger_view(site: Site, state: MatchState, viewer: str | None) -> Json:
    """What only a match on the ledger has: its money, its disputes, and perhaps a bot that this site runs."""
    chain, bot, match = site.chain, state.bot, state.match
    assert match
    now, disputes = (
        pending_time(chain),
        chain.disputes_in([match.id]) if bot.bonded and match.bot_has_moved else [],
    )
    unearned = bool(bot.terms.fee) and match.holds_fee
    return {
        "credit": credit_view(site, viewer) if state.over else None,
        "resigning_forfeits_fee": unearned and match.bot_to_move and chain.arena.release.version > 1,
        "refuted": match.ending.by_dispute,
        "awaits_reply": state.bot_to_move and match.player == site.player,
        "window_open": bot.bonded and now < match.challenges_close(bot),
        "disputes": [{"id": d.id, "verdict": d.verdict.label, "lapsed": lapsed(d, now)} for d in disputes],
    }


def _unopened(chain: Connection, state: MatchState) -> Json:
    view = {"id": None, "bot": bot_view(chain, state.bot), "player": None, "bot_first": state.bot_first}
    return view | {"ply": 0, "turn": "bot" if state.bot_first else "player", "result": "ongoing"}
