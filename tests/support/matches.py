"""Setting up bots and matches, honest or not."""

from random import Random

from plyproof._util.units import ETHER
from plyproof.bot import TermsOptions, register
from plyproof.chain.contracts.artifacts import load_artifact
from plyproof.chain.contracts.records import DAY, HOUR, Mode, Terms
from plyproof.chain.contracts.releases import arena_releases
from plyproof.chain.deployments import Deployment
from plyproof.chain.rpc.node import Call
from plyproof.engines import engine_for
from plyproof.games import get_game
from plyproof.play import Session
from tests.support.nodes import rpc


def new_bot(chain, game="tictactoe", **wishes):
    return register(chain, game, TermsOptions(**wishes))


def use_earlier_arena(chain, version, games=("tictactoe",)):
    """Deploy and record as an earlier release did. Returns a connection that stays in that arena."""

    def created(artifact):
        return chain.sender("operator").send(Call(None, artifact.bytecode, artifact.name)).contract

    addresses = {name: created(load_artifact(get_game(name).artifact)) for name in games}
    arena = created(arena_releases()[version - 1].artifact)
    chain.save_deployment(Deployment(chain.node.chain_id, arena, addresses))
    return chain.at(arena)


def earlier_bot(chain, game="tictactoe", **changes):
    """A bonded bot in an earlier arena, on terms that `register` need not allow now."""
    rules = get_game(game)
    terms = Terms(chain.find_game(rules).address, rules.default_depth, 0, Mode.BONDED, HOUR)
    terms = terms._replace(bond=ETHER, stake=ETHER // 10, window=DAY, dispute_clock=DAY)._replace(**changes)
    return chain.arena.bot(chain.arena.created_id(chain.sender("operator").send(chain.arena.register(terms))))


def staged(chain, bot, *moves, bot_first=False):
    """A match with these moves. A bot's move is text, for its true score, or (text, the score to claim)."""
    session = Session(chain, bot, bot_first=bot_first)
    if bot_first or not moves:
        session.open()
    for move in moves:
        if session.state.bot_to_move:
            claim(session, *((move,) if isinstance(move, str) else move))
        else:
            session.move(move)
    return session


def claim(session, text, score=None):
    game, terms, chain = session.game, session.bot.terms, session.chain
    move = game.parse_move(session.position, text)
    if score is None:
        score = engine_for(game).score(session.position, move, terms.depth, terms.extension)
    chain.sender("operator").send(chain.arena.claim(session.match, game.pack_move(move), score))
    session.refresh()


def play_at_random(session, seed=0):
    rng, game = Random(seed), session.game
    session.await_bot()
    while not session.over:
        session.play(game.format_move(rng.choice(game.moves(session.position))))
    return session


def pass_time(url, seconds):
    rpc(url, "evm_increaseTime", seconds)
    rpc(url, "evm_mine")
