"""Setting up bots and matches, honest or not."""

from random import Random

from plyproof.bot import TermsOptions, register
from plyproof.engines import engine_for
from plyproof.play import Session
from tests.support.nodes import rpc


def new_bot(chain, game="tictactoe", **wishes):
    return register(chain, game, TermsOptions(**wishes))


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
