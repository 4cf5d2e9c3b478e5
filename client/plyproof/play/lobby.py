"""Finding an opponent, and finding one's matches again."""

from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from plyproof._util.reporting import Report, silent
from plyproof._util.units import GWEI
from plyproof.audit.listing import find_matches
from plyproof.bot.lifecycle import own_bots, register_terms
from plyproof.bot.player import BotPlayer, check_move_options
from plyproof.bot.terms import TermsOptions, choose_search, propose
from plyproof.chain import Connection
from plyproof.chain.arena.costs import record_gas
from plyproof.chain.arena.game_contract import GameContract
from plyproof.chain.contracts.records import DAY, Bot, Match, Mode, Status
from plyproof.deploy import game_contract
from plyproof.engines.judge import Judge
from plyproof.errors import InconclusiveError, InputError
from plyproof.games import AnyGame, get_game, listed_names
from plyproof.games.base import goes_by
from plyproof.games.registry import as_game
from plyproof.play.session import Session
from plyproof.play.signed_lobby import play_locally
from plyproof.signed.recording import domain_of

LOCAL_CLOCK = 30 * DAY
"""The move clock of the bots that `play` registers for itself, by which it knows them again."""
CHEAT_CLOCK = 29 * DAY
"""The same for those that cheat as a demonstration. A refutation ends every match of its bot, so an honest
match never shares one."""

# Not the market's price, so that the same options give the same terms and the bot is reused.
_NOMINAL_PRICE = 2 * GWEI


def start_match(
    chain: Connection,
    game: str | AnyGame | None = None,
    *,
    depth: int | None = None,
    extension: int | None = None,
    mode: str | None = None,
    bot: int | None = None,
    bot_first: bool = False,
    blunder: float = 0,
    algorithm: str | None = None,
    seed: int | None = None,
    judge: Judge | None = None,
    report: Report = silent,
    signed: bool = False,
    save: Path | None = None,
    resume: bool = False,
) -> Session:
    """A new match against a registered bot, or on a local chain against one that runs in this process.

    The match goes on the ledger with its first move. A `signed` one, which must be against the local bot,
    is a SignedSession and goes there with its `record`. For `save` and `resume`, see `play_at`.
    """
    check_move_options(blunder, algorithm)
    options = TermsOptions(depth, extension, mode)
    if bot is None:
        provide = signing_bot if signed else local_bot
        opponent = provide(chain, as_game(game or "tictactoe"), options, report, cheats=blunder > 0)
    else:
        opponent = chain.arena.bot(bot)
        check_expectations(chain, opponent, game, options)
        if opponent.status is not Status.ACTIVE:
            raise InputError(f"Bot {bot} is {opponent.status.label}, so it takes no new matches.")
    if signed:
        if not runs_here(chain, opponent):
            raise InputError(f"Bot {opponent.id} runs elsewhere. Name its site with --url.")
        domain_of(chain)
        judge = judge or Judge()
        player = BotPlayer(chain, judge, seed=seed, blunder=blunder, algorithm=algorithm)
        return play_locally(
            chain, opponent, player, bot_first=bot_first, save=save, resume=resume, judge=judge, report=report
        )
    return _session(chain, opponent, None, bot_first, blunder, algorithm, seed, judge, report)


def resume_match(
    chain: Connection,
    match_id: int,
    *,
    blunder: float = 0,
    algorithm: str | None = None,
    seed: int | None = None,
    judge: Judge | None = None,
    report: Report = silent,
) -> Session:
    check_move_options(blunder, algorithm)
    match, player = chain.arena.match(match_id), chain.sender("player").address
    if match.player != player:
        raise InputError(f"Match {match_id} is played by {match.player}, and this account is {player}.")
    return _session(
        chain, chain.arena.bot(match.bot_id), match, False, blunder, algorithm, seed, judge, report
    )


def my_matches(chain: Connection, player: str | None = None) -> list[tuple[Match, Bot]]:
    """The matches of an address, by default this account's, oldest first."""
    if chain.local and not chain.has_arena():
        return []
    return find_matches(chain, player=player or chain.signer("player").address)


def local_bot(
    chain: Connection, game: AnyGame, options: TermsOptions, report: Report = silent, *, cheats: bool = False
) -> Bot:
    """One of the user's own bots with these terms, registered now if there is none."""
    *_, mode = choose_search(game, options)
    clock = CHEAT_CLOCK if cheats and mode is Mode.BONDED else LOCAL_CLOCK
    if not chain.local:
        raise InputError("On a public network, choose a bot with --bot. `plyproof bot list` shows them.")
    with FileLock(chain.folder / "local-bots.lock"):
        options = replace(options, move_clock=clock, fee=0)
        terms = propose(game_contract(chain, game, report), options, _NOMINAL_PRICE)
        same = (bot for bot in own_bots(chain) if bot.terms == terms and bot.status is Status.ACTIVE)
        return next(same, None) or register_terms(chain, terms)


def signing_bot(
    chain: Connection, game: AnyGame, options: TermsOptions, report: Report = silent, *, cheats: bool = False
) -> Bot:
    """A local bot for signed play.

    By default it is bonded if its longest record could not check each claim.
    """
    bot = local_bot(chain, game, options, report, cheats=cheats)
    if (
        options.mode is None
        and not record_gas(GameContract(chain.node, bot.terms.game, game), bot.terms).fits
    ):
        return local_bot(chain, game, replace(options, mode="bonded"), report, cheats=cheats)
    return bot


def default_bots(chain: Connection, report: Report = silent) -> list[Bot]:
    """A local bot for each game, for signed play."""
    bots = []
    for name in listed_names():
        try:
            bots.append(signing_bot(chain, get_game(name), TermsOptions(), report))
        except InconclusiveError as error:
            # One broken plug-in must not hide the other games.
            report(str(error))
    return bots


def runs_here(chain: Connection, bot: Bot) -> bool:
    """Whether `play` answers for a bot itself."""
    if chain.traits.holds_all_keys or (chain.local and bot.terms.move_clock in (LOCAL_CLOCK, CHEAT_CLOCK)):
        return bot.operator == chain.sender("operator").address
    return False


def is_demonstration(chain: Connection, bot: Bot) -> bool:
    """Whether a bot was registered in order to cheat."""
    return chain.local and bot.bonded and bot.terms.move_clock == CHEAT_CLOCK


def check_expectations(
    chain: Connection, bot: Bot, game: str | AnyGame | None, options: TermsOptions
) -> None:
    """Refuse a bot whose terms are not those that the player also named."""
    rules, name = chain.game_of(bot), as_game(game).name if game else None
    named = {
        "game": (None if name and goes_by(rules, name) else name, rules.name),
        "depth": (options.depth, bot.terms.depth),
        "extension": (options.extension, bot.terms.extension),
        "mode": (options.mode and options.mode.lower(), bot.terms.mode.label),
    }
    for term, (wanted, actual) in named.items():
        if wanted not in (None, actual):
            raise InputError(f"The {term} of bot {bot.id} is {actual}, not {wanted}. Its terms never change.")


def _session(
    chain: Connection,
    bot: Bot,
    match: Match | None,
    bot_first: bool,
    blunder: float,
    algorithm: str | None,
    seed: int | None,
    judge: Judge | None,
    report: Report,
) -> Session:
    judge, player = judge or Judge(), None
    if runs_here(chain, bot):
        player = BotPlayer(chain, judge, seed=seed, blunder=blunder, algorithm=algorithm)
        if blunder and bot.bonded and not is_demonstration(chain, bot):
            report(f"Warning: refuting a blunder of bot {bot.id} will end all of its unfinished matches.")
    elif blunder or algorithm:
        raise InputError(f"Bot {bot.id} runs elsewhere, so --blunder and --algorithm cannot steer it.")
    return Session(chain, bot, match, bot_first=bot_first, judge=judge, local_bot=player, report=report)
