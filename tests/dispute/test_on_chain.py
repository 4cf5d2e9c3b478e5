"""Seeded claims, disputed through the real contracts by an honest side against three kinds of opponent."""

from dataclasses import replace
from random import Random

import pytest

from plyproof.audit import Judge
from plyproof.chain.contracts.records import Attack, DisputeVerdict
from plyproof.dispute import Challenger, DisputePlayer
from plyproof.engines import engine_for
from plyproof.games import Outcome, get_game
from plyproof.games.base import family_of
from tests.support.matches import new_bot, pass_time, staged

SEARCHES = {
    "tictactoe": [(9, 0), (3, 0)],
    "fingers": [(4, 0), (2, 0)],
    "chess": [(1, 4), (3, 2)],
    "chess-nn": [(1, 2), (2, 1)],
}
# Captures are in the air here, so that lines enter the extension.
CHESS_OPENING = ("e4", "d5", "Nc3", "e5", "Nf3", "Nf6")
WINS = {
    "challenger": (DisputeVerdict.REFUTED, DisputeVerdict.FORFEITED),
    "operator": (DisputeVerdict.DEFENDED, DisputeVerdict.ABANDONED),
}


def random_start(game, rng):
    """The moves that lead to an unfinished position, and that position."""
    texts, position = [], game.start
    for text in CHESS_OPENING if family_of(game) == "chess" else ():
        texts.append(text)
        position = game.play(position, game.parse_move(position, text))
    for _ in range(rng.randrange(3)):
        move = rng.choice(game.moves(position))
        if game.outcome(game.play(position, move)) is Outcome.ONGOING:
            texts.append(game.format_move(move))
            position = game.play(position, move)
    return texts, position


def post_claim(chain, game, depth, extension, rng, true):
    texts, position = random_start(game, rng)
    scores = engine_for(game).scores(position, depth, extension)
    best = max(scores.values())
    claims = [
        (move, base + offset) for move in scores for base in (scores[move], best) for offset in (-1, 0, 1)
    ]
    move, claimed = rng.choice([(m, v) for m, v in claims if (v == scores[m] == best) == true])
    bot = new_bot(chain, game, depth=depth, extension=extension, mode="bonded")
    session = staged(chain, bot, *texts, (game.format_move(move), claimed), bot_first=len(texts) % 2 == 0)
    return session, position


def opponents_call(chain, opponent, advocate, bot, dispute, rng):
    game = chain.game_of(bot)
    if opponent == "optimal":
        return advocate.turn(bot, dispute, 0).call
    if opponent == "stalling" and rng.random() < 0.5:
        return None
    position = game.unpack_position(dispute.position)
    options = game.moves(position) if dispute.step < bot.terms.depth else [None, *game.noisy_moves(position)]
    move = rng.choice(options)
    return chain.arena.argue(dispute, None if move is None else game.pack_move(move))


@pytest.mark.parametrize("samples", [1, pytest.param(12, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("honest", ["challenger", "operator"])
@pytest.mark.parametrize("name", SEARCHES)
def test_the_honest_side_always_wins(chain, anvil, name, honest, samples):
    game, rng, judge = get_game(name), Random(f"{name} {honest} {samples}"), Judge()
    senders = {"challenger": chain.sender("player"), "operator": chain.sender("operator")}
    advocates = {side: DisputePlayer(chain, side, judge) for side in senders}
    other = next(side for side in senders if side != honest)

    for opponent in ("optimal", "random", "stalling") * samples:
        for depth, extension in SEARCHES[name]:
            session, position = post_claim(chain, game, depth, extension, rng, true=honest == "operator")
            challenger = Challenger(chain, judge)
            charge = challenger.examine(session.match.id, session.match.ply)
            if honest == "operator" and rng.random() < 0.5:
                first = charge.first_move if opponent == "optimal" else rng.choice(game.moves(position))
                charge = replace(charge, attack=Attack.BETTER, first_move=first)
            dispute_id = challenger.open(charge)

            while (dispute := chain.arena.dispute(dispute_id)).verdict is DisputeVerdict.OPEN:
                now = chain.node.head().timestamp
                if advocates[honest].owed(dispute, now):
                    senders[honest].send(advocates[honest].turn(session.bot, dispute, now).call)
                elif call := opponents_call(chain, opponent, advocates[other], session.bot, dispute, rng):
                    senders[other].send(call)
                else:
                    pass_time(anvil, dispute.deadline - now + 1)
            assert dispute.verdict in WINS[honest][: 2 if opponent == "stalling" else 1]
