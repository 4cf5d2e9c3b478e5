"""Bots whose claims nobody can check or would challenge, and bots that do not answer."""

import contextlib
import csv
import time
from pathlib import Path
from threading import Event, Thread

from plyproof._util.units import ETHER
from plyproof.audit import Judge, audit
from plyproof.bot import Daemon
from plyproof.chain import connect
from plyproof.chain.arena.costs import challenge_gas
from plyproof.chain.contracts.records import DAY, HOUR, Ending, Mode, Terms
from plyproof.chain.marks import marks_of
from plyproof.dispute import Watcher
from plyproof.play.channels import OnChainChannel
from plyproof.search.deepening import OutOfTime, check_time, time_limit
from tests.support.matches import claim, earlier_bot, new_bot, pass_time, staged, use_earlier_arena
from tests.support.nodes import run_anvil
from tests.support.processes import eventually
from tests.support.terminal import cli

DEEP = {"depth": 12, "extension": 8}
UNSEARCHED = ("e4", ("e5", 0), "Nf3", ("Nc6", 0), "Bb5", ("a6", 0), "Ba4", ("Nf6", 0))


def endless_for_chess(monkeypatch):
    """As a real search of depth 12 is, on any machine, but without the processor's time."""
    search = Judge._search

    def endless(judge, query, known, seconds):
        if query.game.name != "chess":
            return search(judge, query, known, seconds)
        with contextlib.suppress(OutOfTime), time_limit(seconds):
            while True:
                time.sleep(0.005)
                check_time()
        return None

    monkeypatch.setattr(Judge, "_search", endless)


def test_every_list_and_audit_marks_a_bot_that_cannot_be_held_to_its_claims(chain, anvil):
    chain = use_earlier_arena(chain, 2, ["tictactoe", "chess"])
    staged(chain, earlier_bot(chain, bond=1, stake=10**6 * ETHER), "1", "5")
    staged(chain, earlier_bot(chain, "chess", **DEEP))
    staged(chain, earlier_bot(chain), "1", "5")
    expected = [["stake_too_high", "reward_too_low"], ["too_deep"], []]
    assert [bot["marks"] for bot in cli("bot", "list", "--rpc", anvil, "--json").json["bots"]] == expected
    assert "stake too high, reward too low" in cli("bot", "list", "--rpc", anvil).out

    assert "a challenger risks 1000000 ETH" in cli("audit", "--rpc", anvil, "--export", "all.json").out
    offline = cli("audit", "--file", "all.json", "--offline", "--json", "--export", "all.csv").json
    assert [bot["marks"] for bot in offline["bots"]] == expected
    rows = csv.DictReader(Path("all.csv").read_text().splitlines())
    assert {row["bot"]: row["marks"].split() for row in rows} == dict(zip("123", expected, strict=True))


def test_a_reward_must_repay_the_instalments_as_well_as_the_gas():
    terms = Terms("", 9, 0, Mode.BONDED, HOUR, 0, 8 * 9 * 10**14, 9 * 10**14, DAY, DAY)
    # The reward is 18 instalments, and a win pays up to 4.
    price = 15 * 10**14 // challenge_gas(terms)
    assert marks_of(terms, None, price, version=2) == []
    assert [mark.code for mark in marks_of(terms, None, price, version=3)] == ["reward_too_low"]


def test_register_and_play_ask_before_ether_moves(monkeypatch):
    with run_anvil("--chain-id", "11155111") as url:
        monkeypatch.setenv(
            "PLYPROOF_PRIVATE_KEY", "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"
        )
        cli("deploy", "--rpc", url, "--game", "chess", "--yes")
        register = ("bot", "register", "chess", "--rpc", url, "--depth", 12, "--fee", 0)
        refused = cli(*register, status=2).err
        assert "A false claim may well go unnoticed" in refused
        assert "Every list will mark the bot: too deep" in refused
        cli(*register, "--yes")

        refused = cli("play", "--rpc", url, "--bot", 1, stdin="e4\n", status=2)
        assert "Warning: An ordinary machine checks chess to depth 9" in refused.out
        assert connect(rpc=url).arena.counts().matches == 0


def test_a_bot_that_has_stopped_answering_is_marked_until_it_answers(chain, anvil):
    staged(chain, new_bot(chain, fee=10**15), "1")
    assert not cli("bot", "list", "--rpc", anvil, "--json").json["bots"][0]["silent"]
    pass_time(anvil, 300)
    assert "not answering" in cli("bot", "list", "--rpc", anvil).out
    shown = cli("play", "--rpc", anvil, "--bot", 1).out
    assert shown.index("seems to be offline: it has left 1 match unanswered") < shown.index("Your move")

    Daemon(chain).round(Event())
    assert "not answering" not in cli("bot", "list", "--rpc", anvil).out


def test_play_prompts_while_a_claim_is_still_being_checked(chain, anvil, monkeypatch):
    endless_for_chess(monkeypatch)
    monkeypatch.setattr("plyproof.cli.verdicts._ON_LEAVING", 0)
    session, replies = (
        staged(chain, new_bot(chain, "chess", move_clock=60, **DEEP), "e4"),
        iter(["e5", "Nc6"]),
    )

    def answer_unsearched(_):
        session.refresh()
        claim(session, next(replies), 0)

    monkeypatch.setattr(OnChainChannel, "wait", answer_unsearched)
    shown = cli("play", "--rpc", anvil, "--match", 1, stdin="Nf3\nquit\n").out
    assert shown.count("being checked in the background") == 2
    assert "The check of 2 claims did not finish" in shown
    assert (chain.arena.match(1).ply, chain.arena.match(1).ending) == (4, Ending.NONE)


def test_a_false_claim_that_is_found_late_is_still_shown_and_offered(chain, anvil, monkeypatch):
    staged(chain, new_bot(chain, mode="bonded"), "1", "2")
    monkeypatch.setattr("plyproof.cli.verdicts._MOMENT", 0)
    search = Judge._search
    monkeypatch.setattr(Judge, "_search", lambda *given: time.sleep(0.3) or search(*given))
    shown = cli("play", "--rpc", anvil, "--match", 1, stdin="resign\n").out
    assert "Ply 2, 2. It is FALSE" in shown
    assert "plyproof challenge 1 2" in shown


def test_spam_hides_no_cheat_from_a_watcher(chain, anvil, monkeypatch):
    endless_for_chess(monkeypatch)
    for _ in range(2):
        staged(chain, new_bot(chain, "chess", bond=8, stake=1, **DEEP), *UNSEARCHED)
    stop, lines = Event(), []
    watcher = Watcher(connect(rpc=anvil), judge=Judge(3600), report=lines.append)
    thread = Thread(target=watcher.run, args=(stop,))
    thread.start()
    try:
        eventually(lambda: lines)
        cheat = staged(chain, new_bot(chain, mode="bonded"), "1", "2").match
        eventually(lambda: chain.arena.counts().disputes)
    finally:
        stop.set()
        thread.join()
    assert [dispute.match_id for dispute in chain.arena.disputes()] == [cheat.id]


def test_an_audit_gives_its_whole_time_to_only_one_claim_that_is_too_deep(chain, monkeypatch):
    endless_for_chess(monkeypatch)
    staged(chain, new_bot(chain, "chess", **DEEP), *UNSEARCHED)
    staged(chain, new_bot(chain, mode="bonded"), "1", "2")
    deep, cheat = audit(chain, judge=Judge(1)).matches
    notes = [move.assessment.note for move in deep.moves]
    assert notes[0] == "The search did not finish in 1 s."
    assert all("cut short" in note for note in notes[1:])
    assert cheat.wrong
