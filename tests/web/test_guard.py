"""What the site refuses, and how it says so."""

import re

import pytest

from plyproof._util.redaction import hide
from plyproof.chain import connect
from plyproof.errors import InconclusiveError, InputError
from plyproof.web import Hosts
from plyproof.web.app import STATIC
from tests.web.serving import serving

JSON = {"Content-Type": "application/json"}
BOT = b'{"game": "fingers"}'
EMPTY = "........."


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One site for the module, with one match. No test here may change its chain."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLYPROOF_HOME", str(tmp_path_factory.mktemp("home")))
        with serving(connect("embedded")) as running:
            running.reply(running.open("tictactoe", "5", mode="bonded"))
            yield running


@pytest.fixture(autouse=True)
def unchanged(site):
    before = site.chain.node.head()
    yield
    assert site.chain.node.head() == before


@pytest.mark.parametrize(
    ("headers", "status", "cause"),
    [
        ({"Host": "other.example"}, 403, "Host 'other.example'"),
        ({"Host": "localhost.other.example:8600"}, 403, "--allow-host"),
        ({"Host": "localhost@other.example"}, 403, "Host"),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403, "Host"),
        ({"Origin": "https://other.example"}, 403, "Origin 'https://other.example'"),
        ({"Origin": "null"}, 403, "Origin 'null'"),
        ({"Origin": "http://127.0.0.1:1"}, 403, "another site"),
        ({"Sec-Fetch-Site": "cross-site"}, 403, "Another site"),
        ({"Sec-Fetch-Site": "same-site"}, 403, "Another site"),
        ({"Content-Type": "text/plain"}, 415, "application/json"),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415, "application/json"),
    ],
)
def test_another_site_cannot_make_it_sign(site, headers, status, cause):
    response = site.send("POST", "/api/bots", data=BOT, headers=JSON | headers)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_another_site_may_link_to_a_page_and_read_nothing(site):
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert site.send("GET", "/audit/1", headers=foreign).status_code == 200
    assert site.send("GET", "/api/matches/1/audit", headers=foreign).status_code == 403
    assert site.send("GET", "/", headers={"Host": "other.example"}).status_code == 403
    own = {"Host": "LocalHost:9000", "Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}
    assert site.send("GET", "/api/site", headers=own).status_code == 200


def test_the_names_that_it_answers_to():
    near, everywhere = Hosts("::1", ["Games.Example"]), Hosts("0.0.0.0")
    assert near.url(80) == "http://[::1]:80/"
    assert [near.allows(h) for h in ("[::1]:80", "games.example", "192.0.2.1", "")] == [
        True,
        True,
        False,
        False,
    ]
    assert [everywhere.allows(host) for host in ("192.0.2.1:80", "games.example")] == [True, False]
    with pytest.raises(InputError, match="no scheme"):
        Hosts(names=["https://games.example"])


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/bots", b"{", 422, "not valid JSON"),
        ("/bots", b"", 422, "body is wrong"),
        ("/bots", b"[]", 422, "body is wrong"),
        ("/bots", b"\xff\xfe\xfd", 400, "parsing the body"),
        pytest.param("/bots", b"[" * 2000 + b"]" * 2000, 422, "body is wrong", id="nested"),
        pytest.param("/bots", b" " * 4097, 413, "4,096 bytes", id="large"),
        ("/bots", b"{}", 422, "'game'"),
        ("/bots", b'{"game": "\\ud800"}', 422, "'game'"),
        ("/bots", b'{"game": "chess", "deep": 3}', 422, "'deep'"),
        ("/bots", b'{"game": "chess", "depth": "3"}', 422, "'depth'"),
        ("/bots", b'{"game": "chess", "depth": true}', 422, "'depth'"),
        ("/bots", b'{"game": "chess", "depth": 9}', 400, "from 1 to 8, not 9"),
        ("/bots", b'{"game": "chess", "depth": 0}', 400, "from 1 to 8, not 0"),
        ("/bots", b'{"game": "chess", "extension": 99}', 400, "from 0 to 8"),
        ("/bots", b'{"game": "chess", "depth": 3, "mode": "enforced"}', 400, "goes to depth 1"),
        ("/bots", b'{"game": "go"}', 400, "no game 'go'"),
        ("/matches", b'{"bot": 7}', 400, "no bot 7"),
        ("/matches", b'{"bot": 1, "move": ""}', 400, "not a cell"),
        ("/matches/1/actions", b'{"action": "move", "ply": 2, "move": "5"}', 400, "already taken"),
        ("/matches/1/actions", b'{"action": "move", "ply": 0, "move": "1"}', 409, "at ply 2, not 0"),
        ("/matches/1/actions", b'{"action": "win", "ply": 2}', 422, "'action'"),
        ("/matches/1/actions", b'{"action": "time", "ply": 2}', 400, "your clock"),
        ("/matches/1/actions", b'{"action": "repetition", "ply": 2}', 400, "no draw by repetition"),
        ("/matches/1/actions", b'{"action": "refund", "ply": 2}', 400, "no entry fee"),
        ("/matches/1/reply", b'{"blunder": 2}', 400, "from 0 to 1"),
        ("/matches/1/reply", b'{"blunder": NaN}', 422, "'blunder'"),
        ("/disputes", b'{"match": 1, "ply": 2}', 400, "claim is true"),
        ("/disputes", b'{"match": 1, "ply": 1}', 400, "player's move"),
        ("/disputes/1/turns", b'{"step": 1}', 400, "no dispute 1"),
        ("/withdrawals", b"{}", 409, "nothing to withdraw"),
    ],
)
def test_a_bad_body_is_refused_by_its_cause(site, path, body, status, cause):
    response = site.send("POST", f"/api{path}", data=body, headers=JSON)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_a_body_with_no_stated_length_is_bounded_too(site):
    assert site.send("POST", "/api/bots", data=iter([b" " * 1000] * 5), headers=JSON).status_code == 413


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        (f"/scores?game=tictactoe&position={EMPTY}&depth=10", 400, "from 1 to 9, not 10"),
        (f"/tree?game=tictactoe&position={EMPTY}&depth=1000000", 400, "from 1 to 9"),
        (f"/tree?game=tictactoe&position={EMPTY}&depth={10**30}", 422, "'depth'"),
        (f"/tree?game=tictactoe&position={EMPTY}&depth=-1", 422, "'depth'"),
        (f"/tree?game=tictactoe&position={EMPTY}&algorithm=pvsplit", 422, "'algorithm'"),
        ("/scores?game=tictactoe&position=xxxxxxxxx", 400, "impossible"),
        ("/tree?game=tictactoe&position=xxxoo....", 400, "game is over"),
        pytest.param(f"/scores?position={'x' * 3000}", 414, "2,048 bytes", id="long"),
        ("/matches/2", 400, "no match 2"),
        ("/matches/0", 422, "no match '0'"),
        ("/matches/one/audit", 422, "no match 'one'"),
        ("/disputes/0", 422, "no dispute '0'"),
        ("/matches/1/plies/1/tree?line=nothing", 400, "'nothing'"),
        ("/matches/1/plies/3/lines", 400, "no ply 3"),
        ("/matches/1/plies/3/verify", 400, "no ply 3"),
        ("/matches?player=0x12", 400, "40 hex digits"),
        ("/matches?result=lost", 400, "not 'lost'"),
        ("/transactions/0x12", 422, "'tx'"),
        ("/export.exe", 422, "'kind'"),
        ("/export.pgn", 400, "no chess match"),
        ("/export.csv?result=draw", 400, "0 fit"),
        ("/nothing", 404, "no such GET request"),
    ],
)
def test_a_bad_query_is_refused_by_its_cause(site, path, status, cause):
    assert cause in site.get(path, status)


def test_a_search_is_cut_off_in_time(site, monkeypatch):
    monkeypatch.setattr("plyproof.web.api.positions.SECONDS", 0.2)
    start = {"game": "chess", "position": site.get("/site")["games"][2]["start"]["position"], "depth": 12}
    assert "Try a smaller depth" in site.get("/tree", 400, **start)
    scored = site.get("/scores", **start)
    assert (scored["depth"] < 12, len(scored["moves"])) == (True, 20)


def test_trouble_is_no_fault_of_the_request_and_shows_no_secret(site, monkeypatch):
    def fail(*_, **__):
        raise InconclusiveError("The node at /v2/webtest-api-key did not answer.")

    hide("webtest-api-key")
    monkeypatch.setattr("plyproof.web.api.lobby.list_bots", fail)
    assert site.get("/bots", 503) == "The node at /v2/*** did not answer."


def test_every_answer_carries_the_policy(site):
    for path in ("/", "/static/main.js", "/api/site", "/nothing", "/api/matches/9"):
        headers = site.send("GET", path).headers
        assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"


def test_every_file_is_served_and_none_makes_markup_or_names_another_host(site):
    kinds = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
    files = [path for path in STATIC.rglob("*") if path.is_file()]
    assert len(files) > 30
    for path in files:
        response = site.send("GET", f"/static/{path.relative_to(STATIC).as_posix()}")
        assert response.content == path.read_bytes()
        assert response.headers["Content-Type"].startswith(kinds[path.suffix])
        # The copied libraries cite their sources in comments.
        code = re.sub(r"^\s*(/\*.*?\*/|//[^\n]*)", "", response.text, flags=re.MULTILINE | re.DOTALL)
        assert not re.search(r"(inner|outer|Adjacent)HTML|https?://(?!www\.w3\.org/2000/svg)", code), path
