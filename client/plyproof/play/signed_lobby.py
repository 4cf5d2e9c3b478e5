"""Beginning or resuming a signed match, at a site or against the local bot."""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from plyproof._util.redaction import one_line
from plyproof._util.reporting import Report, silent
from plyproof.bot.player import BotPlayer
from plyproof.chain import Connection, connect
from plyproof.chain.arena.history import terms_hash
from plyproof.chain.contracts.records import Bot
from plyproof.chain.networks import EMBEDDED_CHAIN_ID, name_of_chain
from plyproof.engines.judge import Judge
from plyproof.errors import InputError
from plyproof.games import AnyGame
from plyproof.games.base import goes_by
from plyproof.games.registry import as_game
from plyproof.play.opponents import LocalHost, RemoteHost
from plyproof.play.signed_files import TranscriptFile, unfinished
from plyproof.play.signed_session import SignedSession, open_signed, resume_signed
from plyproof.signed import Transcript, read_transcript
from plyproof.signed.protocol import HostInfo
from plyproof.signed.recording import chain_time, confirmed

_MOST_OFFERS = 200


def play_at(
    url: str,
    chain: Connection | Callable[[int], Connection] | None = None,
    *,
    game: str | AnyGame | None = None,
    bot: int | None = None,
    depth: int | None = None,
    bot_first: bool = False,
    save: Path | None = None,
    resume: bool = False,
    judge: Judge | None = None,
    report: Report = silent,
) -> SignedSession:
    """A signed match against a bot of `plyproof serve`. It needs no ether, and makes a key if there is none.

    The site names its chain and arena, and the player's own node confirms the bot: that of `chain`, which may
    be a function of the chain's id, or else the chain's preset. A transcript in `save` is resumed, and with
    `resume` so is the last unfinished match at this site.
    """
    site, rules = RemoteHost(url), None if game is None else as_game(game)

    @cache
    def connected(chain_id: int) -> Connection:
        if chain is None:
            return connect(name_of_chain(chain_id))
        return chain if isinstance(chain, Connection) else chain(chain_id)

    def is_wanted(opponent: Bot, played: AnyGame | None) -> bool:
        same_game = rules is None or goes_by(played, rules.name)
        return bot in (None, opponent.id) and depth in (None, opponent.terms.depth) and same_game

    def fits(earlier: Transcript) -> bool:
        return is_wanted(earlier.bot, earlier.game)

    if found := _earlier(save, site.name, fits, resume, connected):
        own = connected(found[1].domain.chain_id)
        return resume_signed(own, *found, lambda *_: site, site=site.name, judge=judge, report=report)

    info = site.info()
    own = _at_arena(connected(info.chain_id), info)
    opponent = _choose(own, info, is_wanted)
    return open_signed(
        own, opponent, site, bot_first=bot_first, site=site.name, path=save, judge=judge, report=report
    )


def play_locally(
    chain: Connection,
    bot: Bot,
    player: BotPlayer,
    *,
    bot_first: bool,
    save: Path | None,
    resume: bool,
    judge: Judge,
    report: Report,
) -> SignedSession:
    def fits(earlier: Transcript) -> bool:
        return (earlier.domain.arena, earlier.opening.terms_hash) == (chain.arena.address, terms_hash(bot))

    def host(chain: Connection, bot: Bot) -> LocalHost:
        return LocalHost(chain, bot, player, judge)

    if found := _earlier(save, None, fits, resume, lambda _: chain):
        return resume_signed(chain, *found, host, site=None, judge=judge, report=report)
    return open_signed(
        chain, bot, host(chain, bot), bot_first=bot_first, site=None, path=save, judge=judge, report=report
    )


def _earlier(
    save: Path | None,
    site: str | None,
    fits: Callable[[Transcript], bool],
    resume: bool,
    connected: Callable[[int], Connection],
) -> tuple[Path, Transcript] | None:
    if save is None:
        for file, transcript in unfinished(site) if resume else ():
            if fits(transcript) and _goes_on(file, transcript, connected):
                return file.path, transcript
        return None
    if not save.parent.is_dir():
        raise InputError(f"Cannot write {save}: there is no folder {save.parent}.")
    if not save.exists():
        return None
    transcript = read_transcript(save)
    if not fits(transcript):
        raise InputError(
            f"{save} holds a match of {transcript.game.name} against bot {transcript.bot.id}. "
            "Name another file."
        )
    return save, transcript


def _goes_on(file: TranscriptFile, transcript: Transcript, connected: Callable[[int], Connection]) -> bool:
    """Whether a kept match can still be played, on chain or by signed moves. The local bot waits for ever."""
    chain_id, expires = transcript.domain.chain_id, transcript.opening.expires
    # Only the embedded chain's time falls behind the wall clock, so no other node is asked about old matches.
    if file.site and expires < time.time() and chain_id != EMBEDDED_CHAIN_ID and not transcript.continuing:
        return False
    try:
        chain, bot = confirmed(connected(chain_id), transcript)
    except InputError:
        # It was played on another chain.
        return False
    if continued := chain.arena.continued_as(transcript.opening_hash):
        if over := bool(chain.arena.match(continued).standing(bot)):
            file.put_away()
        return not over
    waits = file.site is None and not transcript.continuing
    return waits or chain_time(chain, chain.node.head()) <= expires


def _at_arena(chain: Connection, info: HostInfo) -> Connection:
    if chain.node.chain_id != info.chain_id:
        raise InputError(f"The site is on chain id {info.chain_id}, but this is {chain}.")
    if chain.named_arena() not in (None, info.arena):
        raise InputError(f"The site uses the arena {info.arena}, not {chain.named_arena()}.")
    return chain if chain.arena_address() == info.arena else chain.at(info.arena)


def _choose(chain: Connection, info: HostInfo, is_wanted: Callable[[Bot, AnyGame | None], bool]) -> Bot:
    """The first bot that fits and takes matches, by its terms on the player's own node."""
    refusal = None
    for offer in info.bots[:_MOST_OFFERS]:
        bot = chain.arena.bot(offer.id)
        if is_wanted(bot, chain.known_game(bot)):
            if offer.refusal is None:
                return bot
            refusal = refusal or one_line(offer.refusal)
    served = ", ".join(f"{offer.id} ({one_line(offer.game, 30)})" for offer in info.bots[:20])
    raise InputError(refusal or f"The site has no such bot. Its bots are: {served or 'none'}.")
