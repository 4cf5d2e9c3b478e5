"""The index always says what the arena's views say."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest

from plyproof.audit.listing import RESULTS, find_matches, page_of_matches
from plyproof.bot import list_bots
from plyproof.chain import connect
from plyproof.chain.arena.openings import results_by_match
from plyproof.chain.arena.replays import ReplayReader
from plyproof.chain.contracts.records import DAY, HOUR, DisputeVerdict, Ending, Mode, Terms
from plyproof.chain.index import BotQuery, MatchQuery
from plyproof.chain.rpc.transport import RpcError
from plyproof.deploy import deploy
from plyproof.dispute import Challenger, DisputePlayer
from plyproof.engines.judge import Judge
from plyproof.errors import InputError, Reverted
from plyproof.signed.recording import record_call
from tests.support.matches import new_bot, pass_time, staged
from tests.support.nodes import rpc
from tests.support.processes import eventually
from tests.support.signing import line, opened


def assert_equal_to_views(chain):
    arena, index = chain.arena, chain.index
    index.update()
    bots, matches = {bot.id: bot for bot in arena.bots()}, arena.matches()
    assert index.bots(BotQuery()) == list(bots.values())
    assert index.matches(MatchQuery()) == [(match, bots[match.bot_id]) for match in matches]
    assert index.disputes() == arena.disputes()

    reader = ReplayReader(arena)
    openings = results_by_match(reader.ordered(reader.recorded_lines(matches, bots)))
    results = {match.id: match.standing(bots[match.bot_id]).result for match in matches}
    results |= {match_id: opening.result for match_id, opening in openings.items()}
    plain = {bot_id: Counter() for bot_id in bots}
    for match in matches:
        opening = openings.get(match.id)
        if opening is None or opening.counted == match.id:
            plain[match.bot_id][results[match.id]] += 1
    assert (index.results(bots), index.so_far(bots), index.openings(matches)) == (plain, set(), openings)
    for result in RESULTS:
        fitting = [match.id for match in matches if results[match.id] == result]
        assert index.count_by_game(MatchQuery(result=result)).total() == len(fitting)
        assert [match.id for match, _ in index.matches(MatchQuery(result=result))] == fitting


def act_at_random(chain, url, rng, rules, openings):
    """Through the node's own accounts, so that no journal sends again what a reorg has undone."""
    arena, judge = chain.arena, Judge()
    operator, player = (chain.signer(role).address for role in ("operator", "player"))

    def send(call, account):
        chain.node.call(call, sender=account)
        tx = rpc(url, "eth_sendTransaction", call.fields(account) | {"gas": hex(2_000_000)})
        eventually(lambda: chain.node.receipt(tx))

    bots, kind = [bot for bot in arena.bots() if bot.live], rng.random()
    if kind < 0.08 or not bots:
        return send(
            arena.register(Terms(rules, 1, 0, Mode.BONDED, DAY, 0, 10, 1, 30 * DAY, 7 * DAY)), operator
        )
    bot, matches = rng.choice(bots), [match for match in arena.matches() if match.ending is Ending.NONE]
    disputes = [dispute for dispute in arena.disputes() if dispute.verdict is DisputeVerdict.OPEN]
    if kind < 0.12:
        return send(arena.retire(bot), operator)
    if kind < 0.3:
        start = openings.setdefault((bot.id, rng.randrange(2)), opened(chain, bot))
        moves = rng.choice([("1",), ("1", "5"), ("2", "5"), ("1", "5", "2", "3", "4", "7")])
        return send(record_call(arena, line(chain, start, *moves), []), player)
    if kind < 0.45 and disputes:
        dispute = rng.choice(disputes)
        side = DisputePlayer(chain, "challenger" if dispute.challenger_to_move else "operator", judge)
        disputed = arena.bot(arena.match(dispute.match_id).bot_id)
        return send(side.turn(disputed, dispute, 0).call, player if dispute.challenger_to_move else operator)
    if kind < 0.55 and (claimed := [match for match in arena.matches() if match.bot_has_moved]):
        challenger = Challenger(chain, judge)
        return send(challenger.opening_call(challenger.examine(rng.choice(claimed).id, 2)), player)
    if kind < 0.7 or not matches:
        return send(arena.open_and_play(bot, rng.randrange(9)), player)
    match, game = rng.choice(matches), chain.game_at(rules)
    move = game.pack_move(rng.choice(game.moves(game.unpack_position(match.position))))
    return (
        send(arena.claim(match, move, 0), operator)
        if match.bot_to_move
        else send(arena.play(match, move), player)
    )


@pytest.mark.parametrize("has_events", [True, False])
def test_it_follows_a_random_history_with_reorgs(chain, anvil, monkeypatch, has_events):
    rules, rng, openings = deploy(chain, ["tictactoe"]).games["tictactoe"], Random(int(has_events)), {}
    request, floor = chain.node.transport.request, chain.node.head().number

    def refusing(method, params):
        if method == "eth_getLogs" and len(params[0]["topics"]) == 1:
            raise RpcError(method, -32005, "too many blocks")
        return request(method, params)

    if not has_events:
        monkeypatch.setattr(chain.node.transport, "request", refusing)
    for _ in range(90):
        with suppress(Reverted, InputError):
            act_at_random(chain, anvil, rng, rules, openings)
        if rng.random() < 0.6:
            chain.index.update()
        if rng.random() < 0.1:
            assert_equal_to_views(chain)
            rpc(anvil, "anvil_reorg", min(rng.randint(1, 4), chain.node.head().number - floor), [])
            assert_equal_to_views(chain)
    assert_equal_to_views(chain)
    assert {match.ending for match in chain.arena.matches()} >= {
        Ending.NONE,
        Ending.REFUTED,
        Ending.ADJOURNED,
    }


def test_events_that_a_node_left_out_are_made_good(chain, anvil, monkeypatch):
    session = staged(chain, new_bot(chain, move_clock=DAY), "1")
    chain.index.update()
    session.resign()
    request = chain.node.transport.request
    with monkeypatch.context() as patch:
        patch.setattr(
            chain.node.transport,
            "request",
            lambda m, params: [] if m == "eth_getLogs" else request(m, params),
        )
        chain.index.update()
    pass_time(anvil, HOUR)
    assert_equal_to_views(chain)


@pytest.mark.parametrize("mishap", ["deleted", "damaged"])
def test_it_can_be_lost_at_any_time(chain, anvil, mishap):
    staged(chain, new_bot(chain), "1")
    before = find_matches(chain)
    with ThreadPoolExecutor(4) as pool:
        for _ in range(3):
            chain.index.path.unlink()
            if mishap == "damaged":
                for path in chain.folder.glob("index-*.sqlite-*"):
                    path.unlink()
                chain.index.path.write_bytes(b"not a database" * 100)
            assert list(pool.map(lambda _: find_matches(chain), range(8))) == [before] * 8
    assert find_matches(connect(rpc=anvil)) == before


def test_filters_and_pages_agree_with_a_plain_reading(chain):
    bots = [new_bot(chain), new_bot(chain, "fingers"), new_bot(chain, depth=1)]
    for number in range(7):
        session = staged(chain, bots[number % 3])
        if number % 2:
            session.resign()
    everything, player = find_matches(chain), chain.signer("player").address
    for game in (None, "tictactoe", "chess"):
        for bot in (None, 1, 9):
            for who in (None, player, bots[0].operator):
                for result in (None, "bot"):
                    plain = [
                        (match, its)
                        for match, its in everything
                        if game in (None, chain.game_of(its).name)
                        and bot in (None, its.id)
                        and who in (None, match.player)
                        and result in (None, match.ending.result)
                    ]
                    page = page_of_matches(chain, 1, 2, game=game, bot=bot, player=who, result=result)
                    assert (page.matches, page.total) == (plain[::-1][1:3], len(plain))


def test_a_list_costs_one_request_while_nothing_changes_and_a_few_for_a_move(chain):
    sessions = [staged(chain, new_bot(chain, depth=depth)) for depth in (1, 2, 3)]
    list_bots(chain)
    transport = chain.node.transport

    def requests_for_a_page():
        before = transport.requests
        chain.index.update()
        chain.index.matches(MatchQuery())
        return transport.requests - before

    assert requests_for_a_page() == 1
    sessions[0].move("1")
    assert requests_for_a_page() <= 8


def test_some_bots_matches_come_in_order_whether_they_are_few_or_most(chain):
    bots = [new_bot(chain, depth=depth, fee=0) for depth in (1, 2, 3)]
    owners = [bots[0], *[bots[2]] * 20, bots[1], *[bots[2]] * 10, bots[0]]
    for bot in owners:
        chain.sender("player").send(chain.arena.open(bot, bot_first=False))
    for among in ([1, 2], [2, 3]):
        fitting = [number for number, bot in enumerate(owners, 1) if bot.id in among][::-1]
        found, total, _ = page_of_matches(chain, 1, 20, among=among)
        assert ([match.id for match, _ in found], total) == (fitting[1:21], len(fitting))
