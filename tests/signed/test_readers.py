"""Audits, exports, lists and the watcher, on matches that began as transcripts."""

import csv
import zipfile
from pathlib import Path
from threading import Event

import pytest

from plyproof._util.units import ETHER
from plyproof.audit import audit
from plyproof.bot import Daemon, list_bots, retire
from plyproof.chain import connect
from plyproof.chain.arena.logs import LogReader
from plyproof.chain.contracts.records import DAY, Ending, MatchFlag, Mode, Terms
from plyproof.chain.contracts.releases import arena_releases
from plyproof.chain.rpc.node import Call
from plyproof.dispute import Watcher
from plyproof.play import Session
from plyproof.signed import write_transcript
from tests.support.matches import claim, new_bot, pass_time, staged
from tests.support.nodes import ROOT
from tests.support.signing import STRANGER, continued_regardless, line, opened, put
from tests.support.terminal import cli

BOT_WINS = ("1", "5", "2", "3", "4", "7")


def test_a_recorded_match_is_audited_exported_and_cached_like_any_other(chain, anvil, monkeypatch):
    bot = new_bot(chain)
    put(chain, line(chain, opened(chain, bot), *BOT_WINS))
    match = continued_regardless(chain, line(chain, opened(chain, bot), "1", "5", "2"), STRANGER)
    session = Session(chain, bot, match)
    claim(session, "3")
    session.move("7")
    staged(chain, bot, "1", "5")

    found = cli("audit", "--rpc", anvil, "--json", "--export", "all.json").json
    recorded, continued, ordinary = found["matches"]
    assert (recorded["result"], recorded["player"], ordinary["signed"]) == ("bot", STRANGER.address, None)
    assert len({move["tx"] for move in recorded["moves"]}) == 1
    assert {(move["verdict"], move["proof"]) for move in recorded["moves"][1::2]} == {("optimal", "enforced")}
    assert (continued["signed"]["plies"], continued["signed"]["player"], len(continued["moves"])) == (
        3,
        STRANGER.address,
        5,
    )

    monkeypatch.setattr(LogReader, "_fetch", lambda *_: pytest.fail("The events were fetched again."))
    assert cli("audit", "--rpc", anvil, "--json").json["matches"] == found["matches"]
    offline = cli("audit", "--file", "all.json", "--offline", "--json").json
    assert [match["signed"] for match in offline["matches"]] == [
        match["signed"] for match in found["matches"]
    ]


def test_an_export_of_recorded_matches_is_proved_against_the_ledger(chain, anvil):
    put(chain, line(chain, opened(chain, new_bot(chain)), *BOT_WINS))
    cli("audit", "--rpc", anvil, "--export", "all.json")
    assert cli("audit", "--file", "all.json", "--rpc", anvil, "--json").json["on_ledger"]


def test_an_opening_counts_once_however_often_it_is_recorded(chain, anvil):
    start = opened(chain, bot := new_bot(chain, mode="bonded"))
    for plies in (2, 6, 6, 3):
        put(chain, line(chain, start, *BOT_WINS[:plies]))
    put(chain, line(chain, opened(chain, bot), "1"))
    (summary,) = audit(chain).bots()
    assert summary.results == list_bots(chain)[0].results == {"bot": 1, "adjourned": 1}
    assert summary.verdicts == {"optimal": 3}
    assert (
        "The same opening is match 2, 3, 4. It counts once, as the bot's win."
        in cli("audit", 1, "--rpc", anvil).out
    )
    cli("audit", "--rpc", anvil, "--export", "all.csv")
    rows = csv.DictReader(Path("all.csv").read_text().splitlines())
    assert {row["match"] for row in rows if row["counted"] == "True"} == {"2", "5"}
    assert chain.arena.credit(bot.operator) == chain.arena.credit(STRANGER.address) == 0


@pytest.mark.parametrize(
    ("other", "declared", "continued", "fork", "result"),
    [
        (("1", "5", "9"), None, False, (3, "player"), "bot"),
        (("1", "2"), None, False, (2, "bot"), "player"),
        (("1", ("5", 1)), None, False, (2, "bot"), "player"),
        (("1", "5"), None, True, (3, "player"), "bot"),
        (BOT_WINS[:3], None, True, (4, "player"), "bot"),
        (BOT_WINS[:5], None, True, None, "bot"),
        (("1", "5"), Ending.BOT_RESIGNED, False, (3, "bot"), "player"),
    ],
)
def test_a_fork_is_its_authors_loss(chain, other, declared, continued, fork, result):
    start = opened(chain, new_bot(chain, mode="bonded"))
    put(chain, line(chain, start, *BOT_WINS))
    second = line(chain, start, *other, declared=declared)
    continued_regardless(chain, second, STRANGER) if continued else put(chain, second)
    for report in [*audit(chain).matches, *audit(chain, [1]).matches, *audit(chain, [2]).matches]:
        assert (report.opening.fork, report.opening.result) == (fork, result)
    assert list_bots(chain)[0].results == {result: 1}


def test_a_mated_side_gains_nothing_by_claiming_an_earlier_repetition(chain):
    start = opened(chain, new_bot(chain, "chess", depth=1, mode="bonded"))
    shuffle = ("Nf3", "Nf6", "Ng1", "Ng8") * 2
    put(chain, line(chain, start, *shuffle, declared=Ending.REPETITION))
    put(chain, line(chain, start, *shuffle, "f3", "e5", "g4", "Qh4"))
    opening = audit(chain).matches[0].opening
    assert (opening.fork, opening.result) == ((9, "player"), "bot")


@pytest.mark.parametrize("mode", ["enforced", "bonded"])
def test_a_false_claim_is_refuted_whatever_else_has_been_recorded(chain, anvil, mode):
    start = opened(chain, new_bot(chain, mode=mode, move_clock=30 * DAY))
    write_transcript(line(chain, start, "1", "2", "5", "9"), Path("cheat.json"))
    write_transcript(honest := line(chain, start, *BOT_WINS), Path("honest.json"))
    put(chain, honest)
    assert "Every claim is true" in cli("challenge", "--file", "honest.json", "--rpc", anvil, status=2).error
    shown = cli("audit", "--file", "cheat.json", "--rpc", anvil, status=1).out
    assert "The bot forked it at ply 2" in shown

    for _ in range(2):
        ended = cli("challenge", "--file", "cheat.json", "--rpc", anvil, "--json").json
        assert (ended["match"], ended["ply"], ended["end"]) == (2, 2, "refuted")
    refuted = cli("audit", 2, "--rpc", anvil, "--json", status=1).json["matches"][0]
    assert (refuted["moves"][1]["proof"], refuted["signed"]["result"]) == ("refuted", "player")
    assert list_bots(chain)[0].results == {"player": 1}


def test_a_record_made_after_the_last_window_is_marked_and_not_staked_on(chain, anvil):
    bot = new_bot(chain, mode="bonded")
    write_transcript(cheat := line(chain, opened(chain, bot), "1", "2"), Path("cheat.json"))
    retire(chain, bot.id)
    pass_time(anvil, DAY + 1)
    assert "challenges closed at" in cli("challenge", "--file", "cheat.json", "--rpc", anvil, status=2).error
    put(chain, cheat)
    assert "could never be challenged" in cli("audit", "--rpc", anvil, status=1).out
    assert cli("watch", "--rpc", anvil, "--once", "--json").json == {"checked": 0, "false": []}


def test_a_watcher_stakes_once_on_a_cheat_that_is_recorded_many_times(chain):
    cheat = line(chain, opened(chain, new_bot(chain, mode="bonded")), "1", "2")
    for _ in range(3):
        put(chain, cheat)
    watcher, daemon, stop = Watcher(chain, budget=ETHER), Daemon(chain), Event()
    while watcher.round(stop):
        daemon.round(stop)
    assert [dispute.verdict.label for dispute in chain.arena.disputes()] == ["refuted"]
    assert not watcher.standing


def test_recording_twice_pays_once(chain, anvil):
    write_transcript(line(chain, opened(chain, new_bot(chain)), *BOT_WINS), Path("match.json"))
    assert "not on the ledger" in cli("audit", "--file", "match.json", "--rpc", anvil).err
    ids = [
        each["id"]
        for each in cli("record", "match.json", "match.json", "--rpc", anvil, "--json").json["matches"]
    ]
    assert (ids, chain.arena.counts().matches) == ([1, 1], 1)
    assert cli("audit", "--file", "match.json", "--rpc", anvil, "--json").json["on_ledger"]


def test_an_arena_of_version_1_says_that_it_has_no_signed_matches(chain, anvil):
    new_bot(chain)
    old = (
        chain.sender("operator").send(Call(None, arena_releases()[0].artifact.bytecode, "version 1")).contract
    )
    assert (
        "`plyproof deploy` gives" in cli("play", "--signed", "--rpc", anvil, "--arena", old, status=2).error
    )


def test_an_embedded_chain_from_the_first_release_gains_signed_matches_and_loses_nothing(home):
    with zipfile.ZipFile(ROOT / "tests/compatibility/0.1.0.zip") as archive:
        archive.extractall(home)
    old = connect()
    terms = Terms(old.deployment().games["tictactoe"], 9, 0, Mode.ENFORCED, 30 * DAY, fee=ETHER)
    bot = old.arena.bot(old.arena.created_id(old.sender("operator").send(old.arena.register(terms))))
    unanswered = staged(old, bot, "1").match
    before = cli("audit", "--json", status=1).json["matches"]
    assert old.arena.release.version == 1

    assert cli("play", "fingers", "--signed", "--json", stdin="thumb\nindex\npinky\n").json["id"] == 6
    new = connect()
    assert (new.arena.release.version, new.arena.bots()[:5], new.arena.disputes()) == (
        2,
        old.arena.bots()[:5],
        old.arena.disputes(),
    )
    after = cli("audit", "--no-cache", "--json", status=1).json["matches"]
    for match in after:
        match["stored"]["flags"] = None
    assert after[:5] == before
    assert [match["id"] for match in cli("play", "--list", "--json").json["matches"]] == [1, 2, 3, 4, 5, 6]
    assert cli("audit", "--file", home / "export.json", "--json", status=1).json["on_ledger"]

    assert new.arena.match(unanswered.id).flags == MatchFlag.FEE_HELD
    cli("play", "--match", unanswered.id)
    assert new.arena.credit(bot.operator) == ETHER
    assert "You lose" in cli("play", "--match", 2, stdin="thumb\nindex\npinky\n").out
    assert cli("challenge", 4, 2, "--json").json["end"] == "refuted"
    assert cli("withdraw", "--json").json == {"withdrawn": str(2 * ETHER)}
