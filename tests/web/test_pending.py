"""A wallet's transaction is never lost from view, and nothing is paid twice, whatever becomes of its hash."""

import pytest
from playwright.sync_api import expect

from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc
from tests.web.visiting import await_turn, button, cell, connect_wallet, follow, notice, second_window, status
from tests.web.wallets import FEE, bots_running, hold_blocks, mine


@pytest.fixture
def site(keyless_site):
    return keyless_site


def expect_sending(page, name):
    """The move is on the board, and nothing else can be begun."""
    expect(status(page)).to_contain_text("Sending your move")
    expect(cell(page, name)).to_have_accessible_name(f"Cell {name}, x, last move")
    expect(page.locator(".cell.open, .status .button:not([aria-disabled=true])")).to_have_count(0)


def test_an_opening_survives_a_reload_at_each_stage_and_a_speed_up(site, anvil, wallet, visit):
    wallet.habit = "prompt"
    hold_blocks(anvil)
    page = visit(f"{site.url}/play/1", wallet.install)
    cell(page, "5").click()
    expect(notice(page)).to_contain_text("Confirm in your wallet")
    page.reload()
    expect_sending(page, "5")
    other = second_window(page)
    expect_sending(other, "5")

    wallet.confirm()
    expect(notice(page)).to_contain_text("Pending")
    expect(notice(page).get_by_role("button", name="Discard")).to_have_count(0)
    page.reload()
    follow(page, "Play")
    expect(notice(page)).to_contain_text("Pending")
    follow(page, "Play tic-tac-toe")
    wallet.speed_up()
    expect_sending(page, "5")
    # Another browser knows nothing of the pending action.
    assert "paid twice" in site.post("/matches", 409, bot=1, move="5", account=wallet.account)

    mine(anvil)
    for window in (page, other):
        expect(window).to_have_url(f"{site.url}/match/1")
        expect(status(window)).to_contain_text("Waiting for the bot")
        expect(notice(window)).to_have_text("")
    assert (len(wallet.asked), site.chain.node.balance(site.chain.arena.address)) == (1, FEE)


def test_a_move_is_followed_through_a_speed_up_a_safe_and_a_cancellation(
    site, anvil, operator, wallet, visit
):
    page = visit(f"{site.url}/play/1", wallet.install)
    with bots_running(operator):
        cell(page, "5").click()
        await_turn(page, 2)

    def play():
        name = page.locator(".cell.open .coordinate").first.inner_text()
        cell(page, name).click()
        return name

    hold_blocks(anvil)
    with page.expect_response(lambda response: "progress" in response.url and response.json()["nonce"] == 1):
        name = play()
    expect(notice(page)).to_contain_text("Pending")
    wallet.cancel()
    mine(anvil)
    expect(notice(page)).to_contain_text("Cancelled in the wallet")
    expect(cell(page, name)).to_have_accessible_name(f"Cell {name}, empty")

    hold_blocks(anvil)
    play()
    expect(notice(page)).to_contain_text("Pending")
    page.reload()
    expect_sending(page, name)
    wallet.speed_up()
    mine(anvil)
    expect(status(page)).to_contain_text("Waiting for the bot")
    with bots_running(operator):
        await_turn(page, 4)

    wallet.habit = "propose"
    name = play()
    expect(notice(page)).to_contain_text("has not reached the node")
    expect_sending(page, name)
    rpc(anvil, "eth_sendTransaction", wallet.held)
    expect(status(page)).to_contain_text("Waiting for the bot")
    expect(notice(page)).to_have_text("")


def test_a_stake_is_paid_once_and_only_an_unsent_action_can_be_discarded(
    site, anvil, operator, wallet, visit
):
    staged(operator, new_bot(operator, mode="bonded", stake=FEE), "5", "2")
    wallet.habit = "prompt"
    page = visit(f"{site.url}/audit/1", wallet.install)
    connect_wallet(page)

    def challenge():
        button(page, "Challenge").click()
        button(page, "Stake 0.002 ETH").click()
        expect(notice(page)).to_contain_text("Confirm in your wallet")
        page.reload()
        expect(button(page, "Challenge")).to_be_disabled()
        button(page, "Discard").click()

    challenge()
    wallet.refuse()
    button(page, "It is not in my wallet").click()
    challenge()
    hold_blocks(anvil)
    wallet.confirm()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(button(page, "Challenge")).to_be_disabled()
    mine(anvil)
    expect(page).to_have_url(f"{site.url}/dispute/1")
    assert len(site.chain.arena.disputes()) == 1
