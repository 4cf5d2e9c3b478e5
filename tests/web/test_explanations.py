"""The pages say why: for a verdict, a score, a result and a sum of ether."""

import re

import pytest
from playwright.sync_api import expect

from plyproof._util.units import ETHER, format_ether
from plyproof.chain.arena.history import terms_hash
from plyproof.chain.contracts.records import Opening
from plyproof.dispute import Challenger
from plyproof.engines import engine_for
from plyproof.play.credits import itemize
from plyproof.signed import Transcript, record
from plyproof.signed.recording import domain_of
from tests.support.matches import new_bot, staged
from tests.web.visiting import await_turn, button, cell, follow, region, rows, status

pytestmark = pytest.mark.usefixtures("same_ties")


def ask_contract(page):
    button(page, "Ask the contract").click()
    return page.locator(".verification")


def open_tree(page):
    page.get_by_text("Search tree", exact=True).click()
    return page.locator(".tree > li > ul > li")


def test_the_scores_the_tree_and_the_contract_agree_on_a_deep_chess_move(site, visit):
    staged(site.chain, new_bot(site.chain, "chess"), "f3", "Nf6", "g4", "Nc6", "a3", "e5", "h3", "Ne4")
    page = visit(f"{site.url}/audit/1?ply=8")
    pawns = r"\+\d\.\d\d pawns"
    best = region(page, "Every move's score").get_by_role("listitem").first
    expect(best).to_have_text(re.compile(f"Ne4{pawns}PlayedBest"))
    score = re.search(pawns, best.inner_text())[0]
    expect(ask_contract(page)).to_contain_text(
        re.compile(f"agrees.*Ne4.*ends at {re.escape(score)}.*Only a dispute")
    )
    expect(page.get_by_text("not optimal")).to_have_count(0)
    played = open_tree(page).first
    expect(played).to_contain_text(f"Ne4{score}PlayedBest")
    played.get_by_role("button").click()
    expect(played.locator("li").first).to_contain_text(score)
    expect(page.locator(".tree-card")).to_contain_text("At the bot's depth 6, extension 4. The bot is MAX")

    line = page.get_by_role("group", name="The line that the bot expects").get_by_role("button")
    line.first.click()
    page.keyboard.press("ArrowRight")
    expect(line.nth(1)).to_have_attribute("aria-current", "step")
    expect(page.locator(".cell.last[aria-label*=white]")).to_have_count(1)
    button(page, "Back to the match").click()
    expect(page.locator(".cell.last[aria-label*=black]")).to_have_accessible_name("e4, black knight")


@pytest.mark.parametrize("depth", [1, 2])
def test_a_shallow_chess_bot_is_checked_and_drawn_at_its_own_depth(site, visit, depth):
    site.reply(site.open("chess", "e4", depth=depth, extension=0))
    page = visit(f"{site.url}/audit/1")
    expect(ask_contract(page)).to_contain_text(f"The contract says: optimal at depth {depth}")
    branches = open_tree(page)
    page.get_by_label("Show").select_option("alphabeta")
    expect(page.locator(".tree-card")).to_contain_text(
        re.compile(f"At the bot's depth {depth}\\..*nodes visited")
    )
    expect(branches.first).to_contain_text("PlayedBest")


def test_a_false_claim_and_a_mistake_are_shown_with_the_lines_that_punish_them(site, visit):
    staged(site.chain, new_bot(site.chain, mode="bonded"), "5", "2", "8", ("1", 30_002))
    page = visit(f"{site.url}/audit/1")
    scores = ["draw", "player wins at ply 7", "draw", "draw"]
    expect(rows(page).locator(".score")).to_have_text(scores)
    expect(region(page, "This ply")).to_contain_text(
        re.compile("This movePlayer wins at ply 7Best move. Draw")
    )
    punishment = page.get_by_role("group", name="The line that punishes the false claim")
    expect(punishment).to_contain_text("Three in a row: player wins at ply 7.")
    punishment.get_by_role("button").last.click()
    expect(page.locator(".stage .strike")).to_have_count(1)

    branches = open_tree(page)
    expect(branches.filter(has_text="Played")).to_contain_text("2player wins at ply 7")
    page.get_by_label("Show").select_option("alphabeta")
    nodes = branches.locator("> .node")
    expect(nodes.nth(0)).to_have_text(re.compile("▲2player wins at ply 7.*Played"))
    expect(nodes.nth(1)).to_have_text(re.compile(r"▲.draw\[L7, \+∞\].*Best"))

    rows(page).nth(2).click()
    expect(page.get_by_role("group", name="The line that punishes the mistake")).to_contain_text("draw")
    expect(page.get_by_role("group", name="What the player should have played")).to_contain_text(
        "wins at ply 7"
    )
    expect(nodes.nth(1)).to_have_text(re.compile(r"▼.player wins at ply 7\[-∞, 0\].*Best"))
    rows(page).nth(3).click()
    expect(region(page, "False claim at ply 4")).to_contain_text("claimed “bot wins at ply 10”")
    expect(page.get_by_text("30002")).to_have_count(0)


def test_a_result_gives_its_reason(site, visit):
    staged(site.chain, new_bot(site.chain, "fingers", mode="bonded"), "thumb", "pinky", "index", "index")
    page = visit(f"{site.url}/match/1")
    expect(status(page)).to_contain_text("The bot wonPinky beats thumb.")
    expect(rows(page).last).to_contain_text("bot has won")


def test_a_recorded_match_with_no_ending_is_adjourned(site, visit):
    chain, bot = site.chain, new_bot(site.chain, "fingers")
    player, game = chain.signer("player"), chain.game_of(bot)
    opening = Opening(bot.id, terms_hash(bot), False, player.address, bytes(32), 0)
    line = Transcript.opened(domain_of(chain), bot, game, opening).after(0)
    best = engine_for(game).search(line.replay.position, bot.terms.depth)
    line = line.after(best.move, best.score)
    record(chain, line.signed_by("player", player).signed_by("bot", chain.signer("operator")))
    page = visit(f"{site.url}/match/1")
    expect(page.get_by_text("Recorded", exact=True)).to_be_visible()
    expect(status(page)).to_contain_text("AdjournedIt was recorded before its end, so it has no result.")
    follow(page, "Audit this match")
    expect(page.locator("h1")).to_have_text("Adjourned")
    expect(page.get_by_role("heading", name="Every claim is true")).to_be_visible()
    follow(page, "Audit")
    page.get_by_label("Result").select_option("adjourned")
    expect(page.locator(".match-row")).to_contain_text("Adjourned")


def test_each_sum_of_ether_gives_its_reason(site, visit):
    bot, challenger = new_bot(site.chain, "fingers", mode="bonded"), Challenger(site.chain)
    for _ in range(2):
        staged(site.chain, bot, "thumb", ("thumb", 7))
    for match in (1, 2):
        challenger.play_out(challenger.open(challenger.examine(match, 2)))
    stake, share = format_ether(bot.terms.stake), format_ether(bot.terms.bond // 4)
    page = visit(f"{site.url}/dispute/2")
    expect(status(page)).to_contain_text("Its bond was gone already, so there is no reward.")
    expect(region(page, "Your credit").get_by_role("listitem")).to_have_text(
        [
            f"Your stake in dispute 1, returned{stake}",
            f"A quarter of the bond of bot 1, for winning dispute 1{share}",
            f"A quarter of the bond of bot 1, as the player of match 1{share}",
            f"Your stake in dispute 2, returned{stake}",
        ]
    )
    page.goto(f"{site.url}/dispute/1")
    expect(status(page)).to_contain_text(f"{share} each for the challenger and the player")


def test_a_page_says_what_a_win_costs_and_what_is_left_of_the_stake(site, visit):
    bot = new_bot(site.chain, depth=3, bond=8 * ETHER, stake=9 * ETHER // 10)
    staged(site.chain, bot, ("5", -1), bot_first=True)
    page = visit(f"{site.url}/audit/1?ply=1")
    expect(page.get_by_role("main")).to_contain_text("Even a win can cost 0.3 ETH of it")

    challenger = Challenger(site.chain)
    challenger.play_out(challenger.open(challenger.examine(1, 1)))
    page.goto(f"{site.url}/dispute/1")
    expect(status(page)).to_contain_text("less any instalments")
    expect(region(page, "Your credit")).to_contain_text(
        "The rest of your stake in dispute 1, returned0.6 ETH"
    )
    (instalment,) = itemize(site.chain.arena, bot.operator, 3 * ETHER // 10)
    assert instalment.reason == "an instalment of the stake in dispute 1"


def test_a_newcomer_is_told_what_to_do_and_can_win(site, visit):
    page = visit(site.url)
    expect(page.get_by_text("A harder bot has a greater depth")).to_be_visible()
    button(page, "Play fingers").click()
    expect(page.get_by_text("Choose one of the bot's fingers to fold it away.")).to_be_visible()
    page.go_back()
    button(page, "Play now").click()
    expect(page.locator(".seat.bot")).to_contain_text("easy, depth 2")
    # Opposite corners draw the bot into a corner, and the block makes a fork.
    for plies, move in enumerate("19"):
        await_turn(page, 2 * plies)
        cell(page, move).click()
    await_turn(page, 4)
    fork, wins = (
        ("7", "48") if "o" in site.get("/matches/1")["plies"][-1]["frame"]["position"][2] else ("3", "26")
    )
    cell(page, fork).click()
    await_turn(page, 6)
    page.locator(", ".join(f".cell.open[aria-label^='Cell {name}']" for name in wins)).first.click()
    expect(status(page)).to_contain_text("You wonThree in a row.")
