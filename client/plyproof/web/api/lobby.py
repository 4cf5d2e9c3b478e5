"""The chain, its games and bots, and what belongs to an account."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Path, Query

from plyproof.audit.listing import find_matches
from plyproof.bot import TermsOptions, list_bots
from plyproof.bot.roster import BotFilter
from plyproof.chain.contracts.records import DisputeVerdict
from plyproof.dispute.player import lapsed
from plyproof.errors import InconclusiveError, InputError
from plyproof.games import game_names, get_game
from plyproof.play.lobby import local_bot
from plyproof.web.effects import Effect
from plyproof.web.fields import Body, Count, Signed, Word
from plyproof.web.refusals import Refusal
from plyproof.web.site import Json, SiteDependency, TransactingSite, pending_time
from plyproof.web.tables import offers
from plyproof.web.views import bot_view, credit_view, deepest_bot, game_view, match_view

router = APIRouter()


@router.get("/site")
def describe(site: SiteDependency) -> Json:
    chain, testnet, games = site.chain, site.chain.testnet, []
    for name in game_names():
        # One broken plug-in must not hide the other games.
        with suppress(InconclusiveError):
            games.append(game_view(get_game(name)))
    return {
        "name": chain.traits.title,
        "chain_id": chain.node.chain_id,
        "ledger": site.ledger,
        "embedded": chain.embedded,
        "local": chain.local,
        "player": site.player,
        "arena": chain.arena.address if chain.has_arena() else None,
        "explorer": testnet and testnet.explorer,
        # For a wallet that lacks the chain. The server's own URL may hold a key.
        "public_rpc": testnet and testnet.rpc,
        "games": games,
        "signs": site.signs,
        "public": site.public and {"profiles": site.public.profiles, "network": testnet and testnet.name},
    }


@router.get("/bots")
def bots(site: SiteDependency, limit: Annotated[int | None, Query(ge=1, lt=2**32)] = None) -> Json:
    """With a `limit`, those that take matches come first, and `more` says whether any were left out."""
    only = BotFilter(ids=site.served, active_first=limit is not None)
    listings = list_bots(site.chain, only, limit=limit and limit + 1)
    views = [
        bot_view(site.chain, it.bot, it.silence) | {"results": it.results, "so_far": it.so_far}
        for it in listings[:limit]
    ]
    return {"bots": views, "more": True} if len(listings) > len(views) else {"bots": views}


class NewBot(Body):
    game: Word
    depth: Count | None = None
    extension: Count | None = None
    mode: Word | None = None
    cheats: bool = False


@router.post("/bots")
def provide_bot(site: SiteDependency, body: NewBot) -> Json:
    """The embedded chain's bot with these terms, registered now if there is none."""
    if not site.signs:
        raise Refusal(403, "This site signs for nobody. Use `plyproof bot register`.")
    game = get_game(body.game)
    if body.depth is not None and not 1 <= body.depth <= deepest_bot(game):
        raise InputError(
            f"In the browser, the depth for {game.name} is from 1 to {deepest_bot(game)}, not {body.depth}."
        )
    options = TermsOptions(body.depth, body.extension, body.mode)
    return bot_view(site.chain, local_bot(site.chain, game, options, cheats=body.cheats))


@router.get("/account")
def holdings(site: SiteDependency, account: Word | None = None) -> Json:
    chain, address = site.chain, site.account(account)
    if not chain.has_arena():
        return {"credit": None, "unfinished": [], "disputes": []}
    owed, now, played = (
        credit_view(site, address),
        pending_time(chain),
        [pair for pair in find_matches(chain, player=address)[::-1] if site.shows(pair[1].id)],
    )
    disputes = chain.index.disputes(challenger=address, verdict=DisputeVerdict.OPEN)
    stopped = (match for match, bot in played if bot.terms.fee and match.standing(bot) is not match.ending)
    return {
        "credit": owed and owed["total"],
        "owed": owed,
        "unfinished": [match_view(chain, match, bot) for match, bot in played if not match.standing(bot)],
        "refunds": [match.id for match in stopped if "refund" in offers(site.state(match.id))],
        "disputes": [
            {"id": d.id, "match": d.match_id, "my_turn": d.challenger_to_move, "lapsed": lapsed(d, now)}
            for d in disputes
        ],
        "seconds_left": min((d.deadline - now for d in disputes if d.deadline >= now), default=None),
    }


@router.post("/withdrawals")
def withdraw(site: TransactingSite, body: Signed) -> Json:
    arena, account = site.chain.arena, site.account(body.account)
    return site.deliver(
        arena.withdraw(account), body, Effect(kind="withdraw", seen=str(arena.credit(account)))
    )


@router.get("/transactions/{tx}")
def transaction(site: SiteDependency, tx: Annotated[str, Path(pattern=r"^0x[0-9a-fA-F]{64}$")]) -> Json:
    node, created = site.chain.node, None
    receipt = node.receipt(tx)
    if receipt is None:
        return {"state": "pending" if node.knows([tx])[0] else "unknown"}
    with suppress(InconclusiveError):
        created = site.chain.arena.created_id(receipt)
    state = "mined" if receipt.succeeded else "failed"
    return {"state": state, "block": receipt.block, "gas": receipt.gas, "created": created}
