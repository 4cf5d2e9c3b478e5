"""An honest operator with only its reserve, against many challenges of one true claim at once."""

import re
from threading import Event

import pytest

from plyproof._util.units import ETHER, GWEI, parse_amount
from plyproof.bot import Daemon, TermsOptions, register
from plyproof.chain import connect
from plyproof.chain.arena.costs import rolling_reserve
from plyproof.chain.contracts.records import Attack, DisputeVerdict
from plyproof.chain.tx.fees import forecast_price
from plyproof.deploy import deploy
from plyproof.dispute import Challenger
from plyproof.dispute.player import best_argument
from plyproof.engines import engine_for
from plyproof.games import Outcome
from tests.support.matches import claim, earlier_bot, new_bot, staged, use_earlier_arena
from tests.support.nodes import rpc, run_hardhat, set_base_fee

BASE_FEE = 4 * GWEI
# The bot's claim comes next. In chess there are captures enough to use up the extension.
OPENINGS = {"tictactoe": (), "chess": ("e4", "e5", "d4", "d5", "Nf3", "Nf6", "Bg5", "Bg4", "Nc3", "Nc6")}


def longest_line(engine, position, depth, extension, challengers=True):
    """A line that the challenger can draw out to its last ply against the best defence, or None."""
    game = engine.game
    if depth == -extension:
        return []
    if game.outcome(position) is not Outcome.ONGOING:
        return None
    if challengers:
        moves = dict.fromkeys([*game.noisy_moves(position), *(game.moves(position) if depth > 0 else ())])
    else:
        moves = {best_argument(engine, position, depth, extension)} - {None}
    for move in moves:
        rest = longest_line(engine, game.play(position, move), depth - 1, extension, not challengers)
        if rest is not None:
            return [game.pack_move(move), *rest]
    return None


class Flood:
    """A challenger with all the ether that it needs, which answers in the next block."""

    def __init__(self, chain, url, bot):
        game = chain.game_of(bot)
        self.chain, self.url, self.bot, engine = chain, url, bot, engine_for(game)
        session = staged(chain, bot, *OPENINGS[game.name], bot_first=True)
        search = session.position, bot.terms.depth, bot.terms.extension
        claim(session, game.format_move(engine.search(*search).move))
        self.match, self.line = session.match, longest_line(engine, *search)
        self.proof = Challenger(chain).replays.of_match(game, bot, self.match).proof(self.match.ply)

    def open(self, challenges):
        for _ in range(challenges):
            self.send(
                self.chain.arena.challenge(self.bot, self.match, self.proof, Attack.BETTER, self.line[0])
            )

    def answer(self):
        """Returns the disputes that are open."""
        disputes = [each for each in self.chain.arena.disputes() if each.verdict is DisputeVerdict.OPEN]
        for dispute in disputes:
            if dispute.challenger_to_move:
                self.send(self.chain.arena.argue(dispute, self.line[dispute.step]))
        return disputes

    def send(self, call):
        fees = {"gas": hex(600_000), "maxFeePerGas": hex(100 * GWEI), "maxPriorityFeePerGas": hex(GWEI)}
        rpc(self.url, "eth_sendTransaction", call.fields(self.match.player) | fees)


def mine(chain, url, base_fee):
    """Blocks 12 s apart at one base fee, until the challenger's transactions are all in."""
    player = chain.signer("player").address
    while True:
        rpc(url, "hardhat_setNextBlockBaseFeePerGas", hex(base_fee))
        rpc(url, "evm_mine", chain.node.head().timestamp + 12)
        if chain.node.nonce(player, "pending") == chain.node.nonce(player):
            rpc(url, "hardhat_setNextBlockBaseFeePerGas", hex(base_fee))
            return


def survive(url, game, challenges, dearer):
    """Every dispute must be defended at its last ply, with gas `dearer` times its price at registration."""
    chain, lines = connect(rpc=url), []
    deploy(chain, [game])
    mine(chain, url, BASE_FEE)
    price = forecast_price(chain.node)
    bot = register(chain, game, TermsOptions(mode="bonded"), report=lines.append)
    reserve = parse_amount(re.search(r"a reserve of (\S+) ETH", " ".join(lines))[1])
    flood, base_fee = Flood(chain, url, bot), BASE_FEE + (dearer - 1) * price

    rpc(url, "evm_setAutomine", False)
    flood.open(challenges)
    mine(chain, url, base_fee)
    assert (chain.arena.bot(bot.id).open_disputes, forecast_price(chain.node)) == (challenges, dearer * price)
    rpc(url, "hardhat_setBalance", bot.operator, hex(reserve))
    daemon, start, blocks = Daemon(chain), chain.node.head().number, 0
    while flood.answer():
        daemon.round(Event())
        mine(chain, url, base_fee)
        blocks = chain.node.head().number - start
        # At its slowest a block has a move or a withdrawal.
        assert blocks <= challenges * len(flood.line) + 10, "The daemon has stopped."

    ends = {(dispute.verdict, dispute.step) for dispute in chain.arena.disputes()}
    assert ends == {(DisputeVerdict.DEFENDED, bot.terms.depth + bot.terms.extension)}
    wealth = chain.node.balance(bot.operator) + chain.arena.credit(bot.operator)
    print(f"{game}: from {reserve / ETHER} to {wealth / ETHER} ETH in {blocks} blocks")
    assert wealth > reserve + challenges * bot.terms.stake // 2


def test_the_reserve_is_enough_for_a_dozen_challenges_at_twice_the_price(anvil):
    survive(anvil, "tictactoe", 12, dearer=2)


@pytest.mark.sweep
@pytest.mark.parametrize("dearer", [1, 2])
@pytest.mark.parametrize("game", OPENINGS)
def test_the_reserve_is_enough_for_300(anvil, game, dearer):
    survive(anvil, game, 300, dearer)


@pytest.mark.sweep
@pytest.mark.parametrize("dearer", [1, 2])
@pytest.mark.parametrize("game", OPENINGS)
def test_the_reserve_is_enough_for_50_under_amsterdam(game, dearer):
    with run_hardhat("amsterdam") as url:
        survive(url, game, 50, dearer)


def test_a_flood_in_an_earlier_arena_leaves_the_reserve_of_a_bond_in_the_present_one(chain, anvil):
    earlier = use_earlier_arena(chain, 2)
    weak = Flood(earlier, anvil, earlier_bot(earlier))
    sound = Flood(chain, anvil, new_bot(chain, mode="bonded"))
    weak.open(3)
    set_base_fee(anvil, 0)
    rpc(anvil, "hardhat_setBalance", sound.bot.operator, hex(rolling_reserve(1, GWEI)))
    daemon = Daemon(chain)
    sound.open(1)
    daemon.round(Event())
    assert [dispute.step for dispute in earlier.arena.disputes()] == [1, 1, 1]

    # What the sound bond earns is then free to defend the other.
    for _ in range(16):
        sound.answer()
        weak.answer()
        daemon.round(Event())
    verdicts = [dispute.verdict for each in (chain, earlier) for dispute in each.arena.disputes()]
    assert verdicts == [DisputeVerdict.DEFENDED] * 4
