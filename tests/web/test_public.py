"""What a public site answers, and that no request makes it sign for its visitor."""

import contextlib
import re

import pytest
import requests
import uvicorn

from plyproof.chain import connect
from plyproof.dispute import Challenger
from plyproof.errors import InputError
from plyproof.host import HostDaemon
from plyproof.host.answers import Offer, Offers
from plyproof.web import Hosts
from plyproof.web.app import build_app
from plyproof.web.profiles import Profile, read_profiles
from plyproof.web.public import Trusted, create_public_app, public_site
from plyproof.web.site import Site
from tests.support.matches import new_bot, staged
from tests.support.signing import BrowserKey, move_request, open_request, opened
from tests.web.public import hosting
from tests.web.serving import running

# Each would take effect on a local site, in the ledger that the test stages.
BODIES = {
    "/api/bots": {"game": "fingers", "cheats": True},
    "/api/withdrawals": {},
    "/api/matches": {"bot": 1, "move": "5"},
    "/api/matches/{match}/actions": {"action": "resign", "ply": 3},
    "/api/matches/{match}/reply": {"blunder": 1.0},
    "/api/disputes": {"match": 1, "ply": 2},
    "/api/disputes/{dispute}/turns": {"step": 1},
}
QUERIES = {
    "/api/scores": {"game": "tictactoe", "position": "xo.xo...."},
    "/api/tree": {"game": "tictactoe", "position": "xo.xo...."},
}


@contextlib.contextmanager
def without_its_daemon(chain):
    """The site over an idle daemon, so that whatever is mined or asked of the node is a request's doing."""
    daemon = HostDaemon(chain)
    offers = Offers(chain.node.head().timestamp, {1: Offer(chain.arena.bot(1), None, 0)})
    daemon.host.offers = lambda: offers
    app = create_public_app(public_site(daemon, {}), Hosts(), daemon, Trusted())
    with running(uvicorn.Server(uvicorn.Config(app, log_level="warning")), chain) as site:
        yield site
    daemon.host.searches.close()


def routes_of_web(chain):
    paths = build_app(Site(chain)).openapi()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def filled(path):
    values = {"number": "2", "kind": "json", "tx": "0x" + "11" * 32}
    return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], "1"), path)


@pytest.mark.parametrize("embedded", [True, False])
def test_no_route_of_the_local_site_signs_on_a_public_one(embedded, request):
    where = {} if embedded else {"rpc": request.getfixturevalue("anvil")}
    chain = connect(**where)
    staged(chain, new_bot(chain, mode="bonded"), "5", "2", "1")
    challenger = Challenger(chain)
    challenger.open(challenger.examine(1, 2))
    player = chain.signer("player").address
    walked = [route for route in routes_of_web(chain) if route[1] != "/api/events"]
    assert {path for method, path in walked if method != "GET"} == {*BODIES, "/api/progress"}

    with without_its_daemon(chain) as site:
        before = chain.node.head().number
        for method, path in walked:
            if method == "GET":
                query = QUERIES.get(path, {"account": player} if path == "/api/account" else {})
                answer = site.send(method, filled(path), params=query)
                assert answer.status_code == 200 or "not your move" in answer.text, (path, answer.text)
            elif path in BODIES:
                prepares = path not in ("/api/bots", "/api/matches/{match}/reply")
                body = BODIES[path] | ({"account": player} if prepares else {})
                answer = site.send(method, filled(path), json=body)
                if embedded or not prepares:
                    assert answer.status_code == 403, (path, answer.text)
                else:
                    assert answer.status_code in (200, 400, 409), (path, answer.text)
                    assert "tx" not in answer.json()
        assert site.get("/site")["player"] is None
        assert chain.node.head().number == before


def test_only_the_served_bots_are_shown(chain):
    for _ in range(2):
        staged(chain, new_bot(chain, mode="bonded"), "5", "2")
    challenger = Challenger(chain)
    challenger.open(challenger.examine(1, 2))
    with hosting(chain, bots=[2]) as site:
        assert [bot["id"] for bot in site.get("/bots")["bots"]] == [2]
        listed = site.get("/matches")
        assert ([match["id"] for match in listed["matches"]], listed["total"]) == ([2], 1)
        for path in ("bots/1/table", "signed/bots/1/table", "bots/1/hint", "matches/1", "disputes/1"):
            assert site.get(f"/{path}", 404) == "Bot 1 is not served here."
        for path in ("matches/1/audit", "matches/1/plies/2/lines", "export.json?match=1"):
            assert site.get(f"/{path}", 404) == "Bot 1 is not served here."
        assert "/api/signed/matches" in requests.get(f"{site.url}/openapi.json").json()["paths"]


def test_a_browsers_key_is_refused_where_the_chain_could_not_check_it(chain):
    start = opened(chain, new_bot(chain), key=BrowserKey())
    with hosting(chain) as site:
        body = open_request(start).model_dump(mode="json")
        assert "P-256 precompile" in site.post("/signed/matches", 409, **body)


def test_a_move_and_its_table_ask_nothing_of_the_node(chain, monkeypatch):
    start = opened(chain, new_bot(chain))
    with without_its_daemon(chain) as site:
        site.post("/signed/matches?since=0", **open_request(start).model_dump(mode="json"))
        monkeypatch.setattr(chain.node, "transport", None)
        path = f"/signed/matches/0x{start.opening_hash.hex()}/actions?since=1"
        table = site.post(path, **move_request(start, "5").model_dump(mode="json"))["table"]
    assert ([ply["by"] for ply in table["plies"]], table["actions"]) == (["bot"], ["move", "resign"])


def test_profiles_come_from_the_home_or_from_a_named_file(home, tmp_path):
    assert read_profiles(None) == {}
    home.mkdir(exist_ok=True)
    (home / "bots.toml").write_text('\ufeff[bot.3]\nname = " Zoë "\ndescription = "Hard."\n', "utf-8")
    assert read_profiles(None) == {3: Profile(name="Zoë", description="Hard.")}
    with pytest.raises(InputError, match="Cannot read the settings file"):
        read_profiles(tmp_path / "missing.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[bot.1", "is not TOML"),
        ("[bots.1]\nname = 'A'", "bots.* is wrong"),
        ("[bot.1]\ndescription = 'A'", "lacks .*name"),
        ("[bot.1]\nname = 7", "name.* is wrong"),
        (f"[bot.1]\nname = '{'a' * 41}'", "at most 40"),
        ("[bot.chess]\nname = 'A'", "not a bot's number"),
    ],
)
def test_a_wrong_settings_file_is_refused_with_its_fault(tmp_path, text, cause):
    (path := tmp_path / "bots.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_profiles(path)
