"""On anvil, where the browser's wallet signs and the server has no key."""

import contextlib
import json
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from plyproof.bot import Daemon, TermsOptions, register, retire
from plyproof.chain import connect
from plyproof.errors import InputError
from plyproof.ether import ETHER
from plyproof.web import create_app
from tests.support.nodes import rpc
from tests.web.serving import serving
from tests.web.visiting import await_turn, button, cell, follow, notice, status

ANVIL = hex(31337)
FEE = ETHER // 500


class Wallet:
    """It signs with one of anvil's unlocked accounts."""

    def __init__(self, url, names=("Test wallet",)):
        self.url, self.names, self.account = url, names, rpc(url, "eth_accounts")[5]
        self.chain_id, self.connected, self.refuses, self.gas = ANVIL, False, False, None
        self.sent = []

    def install(self, page):
        page.expose_function("askWallet", self.answer)
        source = Path(__file__).with_name("wallet.js").read_text()
        page.add_init_script(f"{source}\ninstallWallet({json.dumps(self.names)});")

    def answer(self, method, parameters):
        if method == "eth_chainId":
            return {"result": self.chain_id}
        if method in ("eth_accounts", "eth_requestAccounts"):
            self.connected |= method == "eth_requestAccounts"
            return {"result": [self.account] if self.connected else []}
        if self.refuses:
            return {"error": {"code": 4001, "message": "User rejected the request."}}
        (fields,) = parameters
        if method == "wallet_switchEthereumChain":
            self.chain_id = fields["chainId"]
            return {"result": None}
        assert (method, fields["chainId"]) == ("eth_sendTransaction", self.chain_id)
        self.sent.append(fields)
        return {"result": rpc(self.url, method, fields | {"gas": self.gas or fields["gas"]})}


@pytest.fixture
def operator(anvil):
    chain = connect(rpc=anvil)
    register(chain, "tictactoe", TermsOptions(fee=FEE))
    return chain


@pytest.fixture
def site(anvil, operator):
    chain = connect(rpc=anvil)
    asked = []
    chain.sender = asked.append
    with serving(chain) as running:
        yield running
    assert asked == []
    assert "own_account" not in vars(chain)


@contextlib.contextmanager
def bots_running(operator, **habits):
    stop = threading.Event()
    thread = threading.Thread(target=Daemon(operator, seed=0, **habits).run, args=(stop,))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def pass_time(url, seconds):
    rpc(url, "evm_increaseTime", seconds)
    rpc(url, "evm_mine")


def test_a_chain_with_no_arena_is_refused_at_the_start(anvil):
    with pytest.raises(InputError, match="No arena is known"):
        create_app(connect(rpc=anvil))


def test_the_server_only_prepares_transactions(site, anvil, operator):
    account, before = Wallet(anvil).account, site.chain.node.head()
    assert "holds no key" in site.post("/bots", 403, game="fingers")
    assert "holds no key" in site.reply(1, status=403)
    assert "Connect one" in site.post("/matches", 400, bot=1)
    assert "needs 0.002 ETH and gas" in site.post("/matches", 400, bot=1, account="0x" + "12" * 20)
    fields = site.post("/matches", bot=1, account=account)["sign"]
    assert (fields["to"], fields["value"]) == (site.chain.arena.address, hex(FEE))
    assert site.chain.node.head() == before
    assert site.get(f"/transactions/0x{'0' * 64}") == {"state": "unknown"}

    assert site.get(f"/transactions/{rpc(anvil, 'eth_sendTransaction', fields)}")["created"] == 1
    stranger = rpc(anvil, "eth_accounts")[6]
    assert "only the match's player" in site.post(
        "/matches/1/deeds", 409, deed="resign", ply=0, account=stranger
    )
    retire(operator, 1)
    assert site.get("/matches/1")["offers"] == ["refund"]
    refund = site.post("/matches/1/deeds", deed="refund", ply=0, account=account)
    rpc(anvil, "eth_sendTransaction", refund["sign"])
    assert site.get("/account", account=account)["credit"] == "0.002 ETH"


def test_unknown_code_is_named_and_never_played(site, anvil, operator, visit):
    register(operator, "fingers")
    operator.sender("player").send(operator.arena.open(bot := operator.arena.bot(2), True))
    rpc(anvil, "anvil_setCode", bot.terms.game, "0x00")
    assert "unknown code" in site.post("/matches", 503, bot=2, account=Wallet(anvil).account)
    page = visit(site.url)
    expect(page.get_by_role("listitem", name="Bot 2")).to_contain_text("Unknown code")
    expect(page.get_by_role("listitem", name="Bot 2").get_by_role("button", name="Play")).to_have_count(0)

    follow(page, "Play tic-tac-toe")
    cell(page, "5").click()
    expect(page.get_by_role("dialog")).to_contain_text("No wallet found")
    button(page, "Close").click()
    expect(cell(page, "5")).to_have_accessible_name("Cell 5, empty")
    follow(page, "Audit")
    expect(page.locator(".match-row")).to_contain_text("Unknown code")


def test_a_match_through_each_state_of_a_wallet(site, anvil, operator, visit):
    wallet = Wallet(anvil, ("Test wallet", "<i>Another</i>"))
    wallet.chain_id = "0x1"
    page = visit(f"{site.url}/play/1", wallet.install)
    expect(status(page)).to_contain_text("pays the entry fee of 0.002 ETH")
    button(page, "Connect wallet").click()
    button(page, "<i>Another</i>").click()
    expect(button(page, "Wrong chain")).to_be_visible()
    cell(page, "5").click()
    expect(page.get_by_role("dialog")).to_contain_text("on chain 1, and this arena is on chain 31337")
    wallet.gas = hex(40_000)
    button(page, "Switch chain").click()
    expect(notice(page)).to_contain_text("The transaction failed")

    wallet.gas, wallet.refuses = None, True
    await_turn(page, 0)
    cell(page, "5").click()
    expect(notice(page)).to_contain_text("Refused in the wallet")
    expect(cell(page, "5")).to_have_accessible_name("Cell 5, empty")

    wallet.refuses = False
    rpc(anvil, "evm_setAutomine", False)
    cell(page, "5").click()
    expect(notice(page)).to_contain_text("Pending")
    page.reload()
    expect(notice(page)).to_contain_text("Pending")
    rpc(anvil, "evm_mine")
    rpc(anvil, "evm_setAutomine", True)
    expect(page).to_have_url(f"{site.url}/match/1")
    expect(status(page)).to_contain_text("Waiting for the bot")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"^5\d:\d\d$"))

    page.evaluate("(other) => walletSays('accountsChanged', [other])", "0x" + "12" * 20)
    expect(status(page)).to_contain_text("You are watching")
    page.evaluate("(own) => walletSays('accountsChanged', [own])", wallet.account)
    plies = 2
    with bots_running(operator):
        while await_turn(page, plies):
            page.locator(".cell.open").first.click()
            plies += 2
    match = site.get("/matches/1")
    assert (match["player"].lower(), len(wallet.sent)) == (wallet.account, 1 + (match["ply"] + 1) // 2)
    follow(page, "Audit this match")
    expect(page.get_by_role("heading", name="Every claim is true")).to_be_visible()


def test_a_silent_bot_loses_on_time_and_the_fee_comes_back(site, anvil, visit):
    wallet = Wallet(anvil, names=())
    page = visit(site.url, wallet.install)
    button(page, "Play second against bot 1").click()
    button(page, "Open the match").click()
    expect(status(page)).to_contain_text("Waiting for the bot")
    pass_time(anvil, 3601)
    button(page, "Claim the win on time").click()
    expect(status(page)).to_contain_text("the player won on time")
    follow(page, "Play")
    button(page, "Collect 0.002 ETH").click()
    expect(notice(page)).to_contain_text("Collected")
    assert site.chain.node.balance(site.chain.arena.address) == 0


@pytest.mark.parametrize("verdict", ["refuted", "forfeited"])
def test_a_wallet_challenges_a_cheat(site, anvil, operator, visit, verdict):
    register(operator, "fingers", TermsOptions(bond=10 * FEE, stake=FEE))
    wallet = Wallet(anvil)
    page = visit(f"{site.url}/play/2", wallet.install)
    with bots_running(operator, blunder=1):
        button(page, "Thumb").click()
        button(page, "Challenge").click()
    button(page, "Stake 0.002 ETH").click()
    expect(status(page)).to_contain_text("Waiting for the operator")
    follow(page, "Play")
    page.get_by_role("link", name="Dispute 1").click()
    if verdict == "refuted":
        with bots_running(operator):
            button(page, "Play the best move").click()
    else:
        pass_time(anvil, 5 * 3600)
        button(page, "Claim the win on time").click()
    expect(status(page)).to_contain_text(re.compile(f"{verdict}.*lost the match and its bond"))
    expect(button(page, "Collect 0.012 ETH")).to_be_visible()
    assert site.chain.arena.dispute(1).challenger.lower() == wallet.account
