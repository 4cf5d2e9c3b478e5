"""The arena that the fault tests share, and ways to compare what a faulty node shows of it."""

from dataclasses import dataclass

from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.chain.rpc.node import Call
from plyproof.deploy import deploy
from plyproof.play import Session
from tests.support.matches import claim, new_bot, staged
from tests.support.nodes import rpc

API_KEY = "k3y0fTheProvider77"
DRAW = ("5", "1", "2", "8", "4", "6", "3", "7", "9")
"""The player starts, and each of the bot's moves is optimal."""
HONEST, CHEATED, UNFINISHED = 1, 2, 3
"""Match ids. Bot 1 is enforced, and bot 2 is bonded and has made one false claim."""
NOBODY = "0x" + "42" * 20


@dataclass
class World:
    url: str
    arena: str
    player: str
    truth: dict
    """What an audit finds through a faultless node."""


def build(url, gap=30):
    """The honest match's moves lie `gap` blocks apart."""
    chain = connect(rpc=url)
    deploy(chain, ["tictactoe"])
    enforced, bonded = new_bot(chain), new_bot(chain, mode="bonded")
    play_slowly(chain, enforced, url, gap)
    staged(chain, bonded, "5", "2")
    staged(chain, enforced, "5", "1")
    truth = findings(audit(chain, cached=False))
    verdicts = {number: [move[1] for move in moves if move[1]] for number, moves in truth.items()}
    assert verdicts == {HONEST: ["optimal"] * 4, CHEATED: ["suboptimal"], UNFINISHED: ["optimal"]}
    return World(url, chain.arena.address, chain.sender("player").address, truth)


def play_slowly(chain, bot, url, gap, mine="anvil_mine"):
    session = Session(chain, bot)
    for move in DRAW:
        if session.state.bot_to_move:
            claim(session, move)
        else:
            session.move(move)
        rpc(url, mine, hex(gap), "0x0")
    return session


def findings(result):
    return {
        match.id: [
            (move.move, move.verdict, move.assessment.checked_by, move.step.tx) for move in match.moves
        ]
        for match in result.matches
    }


def assert_incomplete(result, *words):
    """No move is judged, and the audit says why."""
    assert result.exit_status == 3
    assert result.matches
    for match in result.matches:
        (problem,) = match.problems
        assert match.moves == []
        assert all(word in problem for word in words), problem
        assert API_KEY not in problem


def payment(wei=1, once=None):
    return Call(NOBODY, b"", "the payment", wei, once)


def received(url):
    """The sum of all payments."""
    return int(rpc(url, "eth_getBalance", NOBODY, "latest"), 16)


def unfinished(chain):
    match = chain.arena.match(UNFINISHED)
    return Session(chain, chain.arena.bot(match.bot_id), match)
