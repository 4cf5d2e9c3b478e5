"""Signed matches between processes that share nothing but a node and a URL."""

import contextlib
import json
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

from plyproof.chain import connect
from plyproof.chain.contracts.records import Ending
from plyproof.engines import engine_for
from plyproof.play import play_at
from plyproof.play.opponents import RemoteHost
from plyproof.signed import Transcript, read_transcript, record
from plyproof.signed.protocol import Unreachable
from tests.support.hosting import operator_of, serving, slow_blocks
from tests.support.nodes import free_port
from tests.support.processes import Role, eventually

MOVES = {"tictactoe": "1 2 3 4 5 6 7 8 9", "fingers": "thumb index pinky", "chess": "e3 Be2 resign"}


def play(player, url, game, *options, moves=None, **more):
    typed = (moves or MOVES[game]).replace(" ", "\n") + "\n"
    return json.loads(player.run("play", game, "--url", url, "--json", *options, stdin=typed, **more).stdout)


@pytest.mark.sweep
def test_a_player_with_an_empty_account_plays_each_game(anvil):
    operator, player = operator_of(anvil, *([game] for game in MOVES)), Role("player", anvil, key=False)
    slow_blocks(anvil)
    chain = connect(rpc=anvil)
    with serving(operator, free_port()) as url:
        played = [play(player, url, game) for game in MOVES]
        eventually(lambda: chain.arena.counts().matches == len(MOVES), operator)
    for each, match in zip(played, chain.arena.matches(), strict=True):
        assert (match.ending.label, chain.node.balance(match.player)) == (each["ending"], 0)
        assert json.loads(player.run("audit", "--file", each["transcript"], "--json").stdout)["on_ledger"]


@pytest.mark.sweep
def test_a_cheat_is_refuted_after_the_operator_has_recorded_another_line(anvil, monkeypatch):
    operator = operator_of(anvil, ["tictactoe", "--mode", "bonded", "--depth", 3])
    player, challenger = Role("player", anvil, key=False), Role("challenger", anvil)
    slow_blocks(anvil)
    with serving(operator, free_port(), "--blunder", 1) as url:
        path = play(player, url, "tictactoe", moves="1")["transcript"]
        # The operator signs a true answer to the same move, and records that.
        cheat = read_transcript(Path(path))
        monkeypatch.setenv("PLYPROOF_PRIVATE_KEY", operator.env["PLYPROOF_PRIVATE_KEY"])
        chain = connect(rpc=anvil)
        start = Transcript.opened(cheat.domain, cheat.bot, cheat.game, cheat.opening)
        other = start.after(cheat.replay.plies[0].move)
        move, score = engine_for(cheat.game).choose(other.replay.position, 3, 0, Random(0), {})
        other = other.after(move, score).signed_by("bot", chain.signer("operator"))
        other = other.with_signature("player", cheat.player_signature)
        assert record(chain, other).ending is Ending.ADJOURNED

        ended = json.loads(challenger.run("challenge", "--file", path, "--json").stdout)
    assert (ended["match"], ended["end"], chain.arena.bot(1).status.label) == (2, "refuted", "slashed")
    audited = json.loads(player.run("audit", "--json", status=1).stdout)
    assert audited["bots"][0]["results"] == {"player": 1}
    assert audited["matches"][0]["signed"]["fork"] == {"ply": 2, "by": "bot"}


@pytest.mark.sweep
def test_a_silent_bot_loses_on_time(anvil):
    operator, player = operator_of(anvil, ["tictactoe", "--move-clock", "60s"]), Role("player", anvil)
    slow_blocks(anvil)
    with serving(operator, free_port()) as url:
        play(player, url, "tictactoe", moves="1")
    assert play(player, url, "tictactoe", "--yes", moves="2")["ending"] == "bot_timed_out"


def endure_kills(anvil, monkeypatch, matches, kills, *, block_time=False):
    operator, port, rng = operator_of(anvil, ["tictactoe", "--mode", "bonded"]), free_port(), Random(0)
    if block_time:
        slow_blocks(anvil)
    chain, answers, plies = connect(rpc=anvil), defaultdict(set), []
    monkeypatch.setattr("plyproof.play.channels.PATIENCE", 600)
    ask = RemoteHost._ask

    def noting(site, model, path, body=None):
        """Each request is made until it has been answered twice, and all that the bot signed is kept."""
        first, second = (eventually(lambda: try_to(ask, site, model, path, body)) for _ in range(2))
        for hosted in (first, second) if body else ():
            moves = hosted.transcript["moves"]
            answers[hosted.opening, len(moves)].add(
                (json.dumps(moves), hosted.transcript["signatures"]["bot"])
            )
        return second

    def try_to(request, *arguments):
        with contextlib.suppress(Unreachable):
            return request(*arguments)

    def one_match(seed):
        chance, session = Random(seed), play_at(f"http://127.0.0.1:{port}", chain, bot_first=seed % 2 == 0)
        session.await_bot()
        while not session.over:
            # The play is held back so that it lasts through every kill.
            eventually(lambda: len(plies) <= (killed + 1) * 2 * matches / kills or killed == kills)
            session.play(session.game.format_move(chance.choice(session.game.moves(session.position))))
            plies.append(seed)
        return session.signed.history

    monkeypatch.setattr(RemoteHost, "_ask", noting)
    killed = 0
    with ThreadPoolExecutor(10) as pool:
        played = [pool.submit(one_match, seed) for seed in range(matches)]
        for _ in range(kills):
            # Each run chooses among tied moves in another way.
            with serving(operator, port, "--seed", killed):
                eventually(lambda: len(plies) > (killed + 0.5) * 2 * matches / kills, operator)  # noqa: B023
                time.sleep(rng.uniform(0, 0.05))
            killed += 1
        with serving(operator, port):
            histories = sorted(each.result() for each in played)
            eventually(lambda: chain.arena.counts().matches >= matches, operator)
    assert {len(signed) for signed in answers.values()} == {1}
    assert sorted(match.history for match in chain.arena.matches()) == histories


def test_a_host_that_is_killed_signs_no_second_answer_and_loses_no_match(anvil, monkeypatch):
    endure_kills(anvil, monkeypatch, matches=20, kills=2)


@pytest.mark.sweep
def test_the_same_through_20_kills_in_100_matches(anvil, monkeypatch):
    endure_kills(anvil, monkeypatch, matches=100, kills=20, block_time=True)
