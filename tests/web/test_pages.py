"""The pages in Chromium, on the embedded chain. Every test also fails on a console error."""

import json
import re
from pathlib import Path

import chess
import pytest
from playwright.sync_api import expect

from plyproof._util.units import format_ether
from plyproof.engines import engine_for
from plyproof.games import get_game
from tests.web.visiting import (
    await_turn,
    button,
    cell,
    choose,
    follow,
    notice,
    refused,
    region,
    rows,
    status,
)

pytestmark = pytest.mark.usefixtures("same_ties")


def test_tictactoe_by_keyboard_then_its_audit(site, visit):
    page = visit(site.url)
    choose(page, "Tic-tac-toe", Difficulty="Perfect: depth 9")
    await_turn(page, 0)
    page.keyboard.press("Tab")
    expect(cell(page, "5")).to_be_focused()
    for key in ("ArrowUp", "ArrowLeft", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    await_turn(page, 2)
    expect(cell(page, "1")).to_be_focused()
    expect(cell(page, "5")).to_have_accessible_name("Cell 5, o, last move")
    reply = page.locator(".moves li").nth(1)
    expect(reply).to_contain_text(re.compile("draw.*Optimal.*Accepted by the contract"))
    expect(reply.get_by_role("button")).to_have_attribute("title", site.get("/matches/1")["plies"][1]["tx"])

    page.reload()
    plies = 2
    while await_turn(page, plies):
        button(page, "Hint").click()
        cell(page, "5").press(page.locator(".advised .coordinate").inner_text())
        plies += 2
    expect(status(page)).to_contain_text("Drawn")

    follow(page, "Audit this match")
    expect(page.get_by_text("4 claims checked: optimal at depth 9.")).to_be_visible()
    expect(page.locator(".chart .marker")).to_have_count(9)
    rows(page).nth(2).click()
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(f"{site.url}/audit/1?ply=2")
    expect(region(page, "This ply")).to_contain_text("The local search and the contract")
    scores = region(page, "Every move's score").get_by_role("listitem")
    expect(scores).to_have_text(
        [re.compile("5.*draw.*Played.*Best"), *[re.compile("player wins at ply 7$")] * 7]
    )
    page.get_by_text("Search tree").click()
    page.get_by_label("Show").select_option("alphabeta")
    expect(page.locator(".tree .pruned").first).to_contain_text("pruned")
    page.get_by_label("Show").select_option("minimax")
    expect(page.locator(".tree-card")).to_contain_text("59,705 nodes visited")
    expect(page.locator(".tree .pruned")).to_have_count(0)
    button(page, "Ask the contract").click()
    expect(page.get_by_text("The contract says: optimal at depth 9")).to_be_visible()
    with page.expect_download() as download:
        button(page, "Export as JSON").click()
    assert download.value.suggested_filename == "plyproof-match-1.json"
    assert json.loads(Path(download.value.path()).read_text())["matches"][0]["result"] == "draw"


def test_fingers_is_won_by_the_second_mover_and_an_enforced_bot_cannot_cheat(site, visit):
    page = visit(site.url)
    choose(page, "Fingers", Difficulty="Perfect: depth 4", First_move="The bot")
    for plies in (1, 3):
        assert await_turn(page, plies)
        own = page.get_by_role("group", name="Your hand")
        expect(own.locator(".finger.gone")).to_have_count((plies + 1) // 2)
        button(page, "Hint").click()
        page.locator("svg .target.advised").click()
    expect(status(page)).to_contain_text("You won")
    follow(page, "Audit this match")
    expect(page.get_by_text("2 claims checked: optimal at depth 4.")).to_be_visible()

    follow(page, "Play")
    choose(page, "Fingers", First_move="You", Bot_cheats="Whenever it can")
    button(page, "Thumb").click()
    expect(page.get_by_text("the contract refused it as not optimal")).to_be_visible()
    follow(page, "Play")
    page.get_by_role("link", name="Fingers · match 2").click()
    button(page, "Resign").click()
    page.get_by_role("dialog").get_by_role("button", name="Resign").click()
    expect(status(page)).to_contain_text("The player resigned")


def test_chess_to_checkmate_then_its_audit(site, visit):
    page = visit(site.url, reduced_motion="no-preference")
    level = get_game("chess").levels[4]
    choose(page, "Chess", Difficulty=f"Level 5: rated about {level.rating}")
    cell(page, "g1").click()
    expect(page.locator(".cell.target")).to_have_count(2)
    expect(cell(page, "f3")).to_have_accessible_name("f3, empty, legal move")
    cell(page, "f2").drag_to(cell(page, "f5"))
    cell(page, "f2").drag_to(cell(page, "f3"))
    plies, engine = 2, engine_for(get_game("chess"))
    while await_turn(page, plies):
        scores = engine.scores(chess.Board(site.get("/matches/1")["plies"][-1]["frame"]["position"]), 5)
        worst = min(scores, key=scores.get).uci()
        cell(page, worst[:2]).click()
        cell(page, worst[2:4]).click()
        plies += 2
    expect(status(page)).to_contain_text("The bot wonCheckmate.")
    expect(page.locator(".cell.check")).to_have_accessible_name(re.compile("white king, in check"))
    assert site.get("/matches/1")["plies"][0]["move"] == "f2f3"

    follow(page, "Audit this match")
    checked = f"{plies // 2} claims checked: optimal at depth {level.depth}, extension {level.extension}."
    expect(page.get_by_text(checked)).to_be_visible()
    expect(rows(page).nth(2)).to_contain_text("Mistake")
    expect(region(page, "Why")).to_contain_text("#Checkmate: bot has won.")
    button(page, "Flip the board").click()
    expect(page.locator(".cell").first).to_have_attribute("data-square", "h1")
    button(page, "Ask the contract").click()
    expect(page.get_by_text("The contract played the line, and agrees")).to_be_visible()
    with page.expect_download() as download:
        button(page, "Export as PGN").click()
    assert '[Result "0-1"]' in Path(download.value.path()).read_text()


def test_chess_promotion_typed_moves_and_repetition(site, visit, console, monkeypatch):
    script = iter(["b5", "a6", "Bb7", "Nc6", "Nb8", "Nc6", "Nb8", "Nc6", "Nb8"])
    monkeypatch.setattr(
        "plyproof.engines.base.Engine.choose", lambda _, board, *__: (board.parse_san(next(script)), 0)
    )
    match = site.open("chess", "a4", depth=3)
    site.reply(match)

    def play(*moves):
        for move in moves:
            site.move(match, move)
            site.reply(match)

    play("axb5", "bxa6", "axb7")
    page = visit(f"{site.url}/match/{match}")
    await_turn(page, 8)
    for choice in ("Cancel", "Knight"):
        cell(page, "b7").drag_to(cell(page, "a8"))
        button(page, choice).click()
    await_turn(page, 10)
    expect(cell(page, "a8")).to_have_accessible_name("a8, white knight")

    typing = page.get_by_label("Type a move")
    typing.fill("<b>Kd2</b>")
    typing.press("Enter")
    expect(notice(page)).to_contain_text("'<b>Kd2</b>'")
    expect(typing).to_have_value("<b>Kd2</b>")
    refused(console, 400)
    typing.fill("Nf3")
    typing.press("Enter")
    await_turn(page, 12)
    expect(button(page, "Claim a draw by repetition")).to_have_count(0)

    play("Ng1", "Nf3", "Ng1")
    await_turn(page, 18)
    button(page, "Claim a draw by repetition").click()
    expect(status(page)).to_contain_text("DrawnThe same position stood three times.")


def test_a_cheat_is_caught_and_refuted_on_the_board(site, visit):
    page = visit(site.url)
    button(page, "Catch a cheat").click()
    cell(page, "5").click()
    terms = site.chain.arena.bot(1).terms
    stake, reward = format_ether(terms.stake), format_ether(terms.bond // 4)
    offer = f"A challenge stakes {stake}. A win returns it with {reward}"
    expect(region(page, "False claim at ply 2")).to_contain_text(f"is better (draw).{offer}")
    expect(page.locator(".cell.wrong")).to_have_accessible_name(re.compile("o, false claim"))

    follow(page, "Audit")
    page.get_by_role("link", name="Match 1").filter(has_text="False claim").click()
    expect(page.locator(".cell.advised")).to_have_accessible_name(re.compile("Cell [1379], empty, best move"))
    button(page, "Ask the contract").click()
    expect(page.get_by_text("The contract says: not optimal at depth 9")).to_be_visible()
    button(page, "Challenge").click()
    line = page.get_by_role("list", name="The line").get_by_role("listitem")
    expect(line.nth(1)).to_contain_text("operator")
    page.reload()
    expect(status(page)).to_contain_text("claimed “player wins at ply 7”, and the line ends at “draw”")
    expect(line).to_have_count(8)
    expect(page.locator(".cell[aria-label*=empty]")).to_have_count(0)
    instalments = 3 * (terms.stake // 9)
    button(page, f"Collect {format_ether(terms.stake - instalments + terms.bond // 2)}").click()
    expect(notice(page)).to_contain_text("Collected")
    assert site.get("/account")["credit"] is None
    follow(page, "Audit the match")
    expect(region(page, "False claim at ply 2")).to_contain_text("Refuted on chain.")
    expect(button(page, "Challenge")).to_have_count(0)
    follow(page, "Play")
    expect(page.get_by_role("listitem", name="Bot 1")).to_contain_text(re.compile("1 lost.*Slashed"))


def test_filters_live_in_the_address_and_errors_are_shown(site, visit, console):
    site.open("fingers", "thumb")
    site.open("tictactoe", "5")
    page = visit(f"{site.url}/audit")
    expect(page.locator(".match-row")).to_have_count(2)
    page.get_by_label("Game").select_option(label="Fingers")
    expect(page).to_have_url(f"{site.url}/audit?game=fingers")
    page.reload()
    expect(page.locator(".match-row")).to_have_text([re.compile("Match 1.*No claim yet")])
    page.get_by_label("Bot", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No match fits.")).to_be_visible()
    page.get_by_placeholder("0x…").fill("0x12")
    page.keyboard.press("Enter")
    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("40 hex digits")
    refused(console, 400)
    page.goto(f"{site.url}/match/9")
    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("There is no match 9")
    refused(console, 400)
    page.goto(f"{site.url}/nowhere")
    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("no page at this address")
    refused(console, 404)
