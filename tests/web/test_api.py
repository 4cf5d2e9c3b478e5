"""The API on the embedded chain, one client at a time and many at once."""

import csv
import io
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from plyproof._util.units import format_ether
from plyproof.analysis import analyze
from plyproof.audit import audit, audit_export
from plyproof.bot import retire
from plyproof.dispute import Challenger
from plyproof.web import pools
from tests.support.matches import new_bot, staged
from tests.support.signing import STRANGER, continued_regardless, line, opened, put
from tests.web.serving import PATIENCE

CLIENTS = 20


def test_an_empty_chain_is_left_empty_by_looking_at_it(site):
    assert site.get("/site")["arena"] is None
    assert site.get("/bots") == {"bots": []}
    assert site.get("/account") == {"credit": None, "unfinished": [], "disputes": []}
    assert site.get("/matches") == {"matches": [], "total": 0, "pages": 0}
    assert site.chain.node.head().number == 0


def test_the_list_gives_each_record_its_openings_result(site):
    chain, bot_wins = site.chain, "152347"
    start = opened(chain, new_bot(chain, mode="bonded"))
    put(chain, line(chain, start, *bot_wins))
    continued_regardless(chain, line(chain, start, *bot_wins[:5]), STRANGER)
    retire(chain, start.bot.id)
    listed = site.get("/matches?result=bot")["matches"]
    assert [(m["id"], m["result"], m["so_far"]) for m in listed] == [(2, "bot", False), (1, "bot", False)]
    assert listed[0]["reason"] == "the bot won"


def test_twenty_clients_at_once_lose_no_move(site):
    together = threading.Barrier(CLIENTS)

    def play(number):
        first, second = [("thumb", "index"), ("index", "pinky"), ("pinky", "thumb")][number % 3]
        together.wait()
        match = site.open("fingers", first)
        site.reply(match)
        site.post(f"/matches/{match}/actions", action="move", ply=2, move=second)
        site.reply(match)
        return match, (first, second)

    with ThreadPoolExecutor(CLIENTS) as pool:
        played = dict(pool.map(play, range(CLIENTS)))
    ledger = audit(site.chain)
    assert len(played) == CLIENTS
    assert {m.id: tuple(move.move for move in m.moves[::2]) for m in ledger.matches} == played
    assert {(len(m.moves), m.ending.result) for m in ledger.matches} == {(4, "bot")}
    assert (ledger.exit_status, len(site.chain.arena.bots())) == (0, 1)


def test_of_several_tabs_that_move_at_once_one_is_heard_and_the_rest_are_told(site):
    match = site.open("tictactoe", "5", mode="bonded")
    with ThreadPoolExecutor(7) as pool:
        assert list(pool.map(site.reply, [match] * 4)) == [{"notes": []}] * 4
        moves = [legal["move"] for legal in site.get(f"/matches/{match}")["legal"]]

        def send(move):
            body = {"action": "move", "ply": 2, "move": move}
            return site.send("POST", f"/api/matches/{match}/actions", json=body).status_code

        statuses = list(pool.map(send, moves))
    assert sorted(statuses) == [200] + [409] * 6
    assert [ply["move"] for ply in site.get(f"/matches/{match}")["plies"][2:]] == [moves[statuses.index(200)]]


def test_long_searches_block_no_other_request(site, monkeypatch):
    release, surplus = threading.Event(), 3

    def endless(*arguments, **options):
        assert release.wait(PATIENCE)
        return analyze(*arguments, **options)

    monkeypatch.setattr("plyproof.web.api.positions.analyze", endless)
    # More than the threads that ordinary requests share.
    admitted = pools.THREADS + pools.QUEUE
    with ThreadPoolExecutor(admitted + surplus) as pool:
        path = "/api/scores?game=fingers&position=tip/tip"
        searches = as_completed([pool.submit(site.send, "GET", path) for _ in range(admitted + surplus)])
        try:
            assert [next(searches).result().status_code for _ in range(surplus)] == [429] * surplus
            match = site.open("fingers", "thumb")
            site.reply(match)
            assert site.get(f"/matches/{match}/hint")["words"] == "loses in 1"
            assert site.get(f"/matches/{match}/audit")["moves"][1]["verdict"] == "optimal"
            assert site.send("GET", "/static/main.js").ok
        finally:
            release.set()
        assert [search.result().status_code for search in searches] == [200] * admitted


def test_a_bots_search_and_an_audit_give_up_in_time_and_lose_nothing(site, monkeypatch):
    match = site.open("tictactoe", "5", mode="bonded")
    with monkeypatch.context() as patch:
        patch.setattr("plyproof.web.api.matches.MOVE_SECONDS", 0)
        patch.setattr("plyproof.web.api.audits.AUDIT_SECONDS", -1)
        assert "did not finish in 0 s" in site.reply(match, status=503)
        assert "0 of 1 plies" in site.get(f"/matches/{match}/audit", 503)
    site.reply(match)
    assert [move["verdict"] for move in site.get(f"/matches/{match}/audit")["moves"]] == [None, "optimal"]


def test_the_list_filters_and_pages_and_exports_what_it_lists(site, monkeypatch, tmp_path):
    monkeypatch.setattr("plyproof.web.api.audits.PAGE", 2)
    site.open("fingers", "thumb")
    site.reply(site.open("tictactoe", "5", mode="bonded"))
    site.post(f"/matches/{site.open('fingers')}/actions", action="resign", ply=0)

    def listed(**filters):
        return [match["id"] for match in site.get("/matches", **filters)["matches"]]

    assert (listed(), listed(page=2), listed(page=3)) == ([3, 2], [1], [])
    assert (listed(game="fingers"), listed(bot=2), listed(result="bot")) == ([3, 1], [2], [3])
    assert listed(player=site.get("/site")["player"].lower(), game="fingers", result="ongoing") == [1]
    assert listed(player="0x" + "12" * 20) == []
    assert [match["id"] for match in site.get("/account")["unfinished"]] == [2, 1]
    assert site.get("/bots")["bots"][0]["results"] == {"ongoing": 1, "bot": 1}

    sheet = csv.DictReader(io.StringIO(site.send("GET", "/api/export.csv?game=fingers").text))
    assert [(row["match"], row["move"]) for row in sheet] == [("1", "thumb"), ("3", "")]
    (tmp_path / "export.json").write_bytes(site.send("GET", "/api/export.json?match=2").content)
    proved = audit_export(tmp_path / "export.json", site.chain)
    assert ([match.id for match in proved.matches], proved.exit_status) == ([2], 0)


def argue(site, number):
    while (dispute := site.get(f"/disputes/{number}"))["owed"]:
        site.post(f"/disputes/{number}/turns", step=len(dispute["line"]))
    return dispute


def test_an_inflated_score_is_attacked_as_worse_and_staked_on_only_once(site):
    chain, match = site.chain, site.open("fingers", mode="bonded")
    chain.sender("operator").send(chain.arena.claim(chain.arena.match(match), 0, 0))
    assert site.get(f"/matches/{match}/audit")["moves"][0]["verdict"] == "misscored"
    assert [site.post("/disputes", match=match, ply=1) for _ in range(2)] == [{"created": 1}] * 2
    assert "No move is due" in site.post("/disputes/1/turns", 409, step=0)
    dispute = argue(site, 1)
    assert (dispute["attack"], dispute["verdict"], dispute["leaf"]) == (
        "it is worse",
        "refuted",
        "loses in 2",
    )
    assert [move["by"] for move in dispute["line"]] == ["operator", "challenger"] * 2
    terms = chain.arena.bot(1).terms
    instalment = terms.stake // 4
    assert site.get("/account")["credit"] == format_ether(terms.stake - instalment + terms.bond // 2)


@pytest.mark.parametrize("depth", [2, 3])
def test_a_true_claims_line_ends_at_its_score(site, depth):
    match = site.open("tictactoe", "1", mode="bonded", depth=depth)
    site.reply(match)
    challenger = Challenger(site.chain)
    dispute = argue(site, challenger.open(challenger.examine(match, 2)))
    assert dispute["claim"]["claimed"] != 0
    assert (dispute["verdict"], dispute["leaf"]) == ("defended", dispute["claim"]["words"])


def test_a_claim_can_be_challenged_afresh_after_the_challengers_clock_ran_out(site):
    match = staged(site.chain, new_bot(site.chain, dispute_clock=3600), "1", "2").match.id
    assert site.post("/disputes", match=match, ply=2) == {"created": 1}
    site.post("/disputes/1/turns", step=1)
    dispute = site.chain.arena.dispute(1)
    assert dispute.challenger_to_move
    site.chain.skip_to(dispute.deadline + 1)
    assert site.post("/disputes", match=match, ply=2) == {"created": 2}
