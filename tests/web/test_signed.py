"""Signed play in the browser."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from plyproof.bot import DaemonLimits
from plyproof.bot.signed_store import SignedStore
from plyproof.chain import connect
from plyproof.chain.contracts.records import Ending
from plyproof.chain.tx.keys import P256_BYTES
from plyproof.signed.files import read_transcript
from plyproof.signed.transcript import SIDES
from plyproof.web.profiles import Profile
from tests.support.matches import new_bot
from tests.support.nodes import ROOT, free_port, run_anvil
from tests.web.public import (
    PLAIN_NAME,
    download,
    first_free_cell,
    hosting,
    moves_in,
    my_turn,
    play_out,
    proof,
)
from tests.web.test_fit import AXE, PORTRAIT
from tests.web.visiting import (
    button,
    cell,
    follow,
    forgive_outage,
    notice,
    refused,
    region,
    rows,
    second_window,
    settle,
    status,
)
from tests.web.wallets import FEE, Wallet

MARKUP = "<img src=x> `Zoë`"
EXPORT_KEY = """async () => {
    const key = await (await import("/static/signed/database.js")).keepKey();
    return crypto.subtle.exportKey("pkcs8", key.privateKey).then(() => "exported", (error) => error.name);
}"""
DIGESTS = """async (declared) => {
    const { lastMessage } = await import("/static/signed/messages.js");
    const [match] = await (await import("/static/signed/database.js")).savedMatches();
    match.transcript.declared = declared;
    return ["player", "bot"].map((side) => lastMessage(match, side));
}"""
SIGN_TWO_MOVES = """async () => {
    const { commit } = await import("/static/signed/exchange.js");
    const [{ opening, table }] = await (await import("/static/signed/database.js")).savedMatches();
    const tries = table.legal.slice(0, 2).map((move) => commit(opening, table.ply, "move", move));
    return (await Promise.allSettled(tries)).map((it) => it.status);
}"""


@pytest.fixture
def anvil():
    with run_anvil(hardfork="osaka") as url:
        yield url


@pytest.fixture(autouse=True)
def prompt_records(monkeypatch):
    monkeypatch.setattr("plyproof.bot.recorder.GATHER_SECONDS", 0)


def with_axe(page):
    page.add_init_script(path=ROOT / "node_modules" / "axe-core" / "axe.min.js")


def check_fit(page):
    settle(page)
    width = page.evaluate("document.documentElement.scrollWidth")
    assert (page.evaluate(AXE), width) == ([], page.viewport_size["width"])


def test_a_visitor_with_no_wallet_plays_on_the_embedded_chain_and_shares_the_match(visit):
    chain = connect()
    new_bot(chain, depth=2, mode="bonded")
    with hosting(chain, profiles={1: Profile(name=MARKUP, description=MARKUP * 20)}) as site:
        page = visit(site.url, with_axe, viewport=PORTRAIT)
        expect(page.get_by_role("listitem", name="Bot 1")).to_contain_text(MARKUP * 20)
        expect(page.locator("main img, main code")).to_have_count(0)
        check_fit(page)
        follow(page, "Play now")
        expect(page.locator(".seat.bot strong")).to_have_text(MARKUP)
        expect(page.locator(".stage")).to_be_in_viewport(ratio=0.99)
        first_free_cell(page)
        my_turn(page, 2)

        asked = []
        page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
        first_free_cell(page)
        my_turn(page, 4)
        assert [name for name in asked if name != "events"] == ["actions?since=3"]
        assert page.evaluate(EXPORT_KEY) == "InvalidAccessError"
        friend = visit(page.url)
        expect(status(friend)).to_contain_text("You are watching")

        play_out(page, first_free_cell)
        expect(proof(page)).to_contain_text(re.compile("match 1 on the ledger.*Transaction.*operator's word"))
        expect(button(page, "Link to this match: copy the link")).to_have_attribute(
            "title", f"{site.url}/audit/1"
        )
        check_fit(page)
        transcript = read_transcript(download(page))
        assert transcript.history == chain.arena.match(1).history
        assert len(transcript.player_signature) == P256_BYTES
        expect(rows(friend)).to_have_count(transcript.ply)
        follow(page, "Audit")
        expect(page.get_by_role("link", name="Match 1")).to_contain_text(f"You against {MARKUP}")
        page.close()
        friend.close()


def test_a_match_survives_a_reload_a_second_window_and_a_restart(chain, visit, console):
    new_bot(chain, "chess", depth=1, mode="bonded")
    port = free_port()
    with hosting(chain, port=port) as site:
        page = visit(f"{site.url}/play/1?first=bot")
        button(page, "Open the match").click()
        my_turn(page, 1)
        other = second_window(page, site.url)
        region(other, "Your signed matches").get_by_role("link").click()
        my_turn(other, 1)
        assert other.evaluate(SIGN_TWO_MOVES) == ["fulfilled", "rejected"]
        my_turn(page, 3)
        other.close()

        page.route("**/actions*", lambda route: route.abort())
        page.get_by_label("Type a move").fill("G7G6")
        page.keyboard.press("Enter")
        expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("The site does not answer")
        page.reload()
        expect(rows(page)).to_have_count(4)
    path = download(page)
    assert moves_in(path)[3:] == ["g7g6"]
    for ending in (Ending.PLAYER_RESIGNED, Ending.BOT_RESIGNED, Ending.REPETITION):
        ended = replace(read_transcript(path), declared=ending)
        assert page.evaluate(DIGESTS, ending.label) == [f"0x{ended.digest(side).hex()}" for side in SIDES]

    page.unroute("**/actions*")
    with hosting(chain, port=port):
        my_turn(page, 5)
        button(page, "Hint").click()
        expect(status(page)).to_contain_text("Try ")
        button(page, "Resign").click()
        page.get_by_role("dialog").get_by_role("button", name="Resign").click()
        expect(proof(page)).to_contain_text("match 1 on the ledger")
        page.close()
    assert (chain.arena.match(1).ply, chain.arena.match(1).ending) == (5, Ending.PLAYER_RESIGNED)
    forgive_outage(console)


def test_a_forged_answer_is_refused_and_a_wallet_continues_on_chain(chain, wallet, visit):
    def forge(route):
        answer = route.fetch().json()
        answer["table"]["plies"][0]["claimed"] += 1
        route.fulfill(body=json.dumps(answer))

    new_bot(chain, fee=FEE)
    with hosting(chain) as site:
        page = visit(f"{site.url}/play/1", wallet.install)
        page.route("**/actions*", forge)
        cell(page, "5").click()
        expect(page.get_by_role("main").get_by_role("alert")).to_contain_text(
            "the operator has not signed it"
        )
        assert moves_in(download(page)) == ["5"]

        wallet.habit = "refuse"
        button(page, "Continue on chain").click()
        button(page, "Continue").click()
        expect(notice(page)).to_contain_text("Refused in the wallet")
        wallet.habit = "sign"
        button(page, "Continue on chain").click()
        expect(page.get_by_role("dialog")).to_contain_text("the entry fee of 0.002 ETH")
        button(page, "Continue").click()
        follow(page, "Play on in match 1")
        my_turn(page, 2)
    match = chain.arena.match(1)
    assert (match.continued, match.player.lower()) == (True, wallet.account)


@pytest.mark.parametrize("mode", ["enforced", "bonded"])
def test_a_wallet_refutes_a_cheat_that_records_nothing(chain, wallet, visit, console, mode):
    new_bot(chain, mode=mode)
    with hosting(chain, blunder=1, limits=DaemonLimits(budget=0)) as site:
        page = visit(f"{site.url}/play/1", lambda page: (wallet.install(page), with_axe(page)))
        expect(page.get_by_role("heading", name="This match will not be recorded")).to_be_visible()
        cell(page, "5").click()
        page.get_by_role("dialog").get_by_role("button", name="Play").click()
        my_turn(page, 2)
        SignedStore(chain).abandon(1, idle_seconds=0, now=0, note="It is adjourned.")
        first_free_cell(page)
        expect(status(page)).to_contain_text("Adjourned")
        refused(console, 409)
        button(page, "Ask the contract").click()
        expect(page.get_by_role("heading", name="The contract finds ply 2 false")).to_be_visible()
        check_fit(page)
        button(page, "Record it").click()
        expect(proof(page)).to_contain_text("match 1 on the ledger")
        if mode == "enforced":
            assert chain.arena.match(1).ending is Ending.REFUTED
        else:
            follow(page, "Go to the challenge")
            button(page, "Challenge").click()
            page.get_by_role("dialog").get_by_role("button", name="Stake").click()
            expect(page).to_have_url(f"{site.url}/dispute/1")
            assert chain.arena.dispute(1).challenger.lower() == wallet.account
        page.close()


@pytest.mark.parametrize(
    ("hardfork", "name", "reason"),
    [("prague", "127.0.0.1", "lacks the P-256 precompile"), ("osaka", PLAIN_NAME, "did not come over HTTPS")],
)
def test_a_page_that_cannot_sign_says_why_and_offers_a_wallet(visit, hardfork, name, reason):
    with run_anvil(hardfork=hardfork) as url:
        new_bot(chain := connect(rpc=url))
        with hosting(chain, names=[PLAIN_NAME]) as site:
            page = visit(f"{site.url}/play/1".replace("127.0.0.1", name), Wallet(url).install)
            expect(page.get_by_role("main")).to_contain_text(reason)
            cell(page, "5").click()
            my_turn(page, 2)
            expect(page).to_have_url(re.compile("/match/1$"))
            page.close()
