"""Rate limits, broken connections, odd replies, and the secret in a provider's URL."""

import time
from email.utils import formatdate

import pytest

from plyproof._util import redaction
from plyproof.audit import audit
from plyproof.chain import connect
from plyproof.chain.rpc import endpoint
from plyproof.chain.rpc.transport import RpcError
from plyproof.errors import InconclusiveError, InputError
from tests.network.world import API_KEY, HONEST, findings, payment, received, unfinished
from tests.support.cli import plyproof
from tests.support.nodes import free_port
from tests.support.proxy import DROP, Http, answer, before, error, every, rewrite
from tests.support.terminal import cli

LIMITS = {
    "429": Http(429, "Too Many Requests"),
    "429 with JSON": error(-32005, "daily quota", status=429),
    "200 code 429": error(429, "Your app has exceeded its compute units per second capacity."),
    "200 -32005": error(-32005, "limit exceeded"),
    "200 -32007": error(-32007, "15/second request limit reached"),
    "200 in words": error(-32000, "Rate limit reached"),
}
BREAKS = {
    "dropped": DROP,
    "cut off": Http(200, '{"jsonrpc": "2.0", "res', {"Content-Length": 500}),
    "200 page": Http(200, "<html>Just a moment...</html>"),
    "403 page": Http(403, "<html>Attention required</html>"),
    "502 page": Http(502, "<html>Bad Gateway</html>"),
    "empty": Http(200, ""),
    "bad gzip": Http(200, "{}", {"Content-Encoding": "gzip"}),
    "not JSON-RPC": Http(200, {"status": "ok"}),
    "a list": Http(200, [1]),
    "deeply nested": Http(200, "[" * 200_000),
}


@pytest.mark.parametrize("reply", LIMITS.values(), ids=LIMITS)
def test_a_rate_limit_on_one_call_in_three(world, through, reply):
    assert findings(audit(through(every(3, reply)))) == world.truth


@pytest.mark.parametrize("header", ["20", "20.0", "date"])
def test_retry_after_is_honoured(through, clock, header):
    value = formatdate(time.time() + 23, usegmt=True) if header == "date" else header
    assert through(answer(Http(429, "", {"Retry-After": value}), times=1)).node.chain_id == 31337
    assert 20 <= clock.elapsed <= 24


@pytest.mark.parametrize("header", ["soon", "-1", "Thu, 01 Jan 1970 00:00:00 GMT", "9" * 5000])
def test_a_useless_retry_after_leaves_the_usual_wait(through, clock, header):
    through(answer(Http(429, "", {"Retry-After": header}), times=1))
    assert clock.elapsed == 0.25


def test_the_back_off_is_bounded(through, proxy, clock):
    with pytest.raises(InconclusiveError, match="did not answer: HTTP 429"):
        through(answer(LIMITS["429"]))
    assert [pause for pause in clock.pauses if pause] == [0.25, 0.5, 1, 2, 4, 8, 8]
    assert proxy.requests == 8


def test_a_long_wait_is_named_and_not_sat_out(through, clock):
    with pytest.raises(InconclusiveError, match="asks for a wait of 3,600 s"):
        through(answer(Http(429, "", {"Retry-After": "3600"})))
    assert clock.elapsed == 0


def test_a_rate_limit_does_not_shrink_the_log_range(world, through, proxy):
    assert findings(audit(through(answer(LIMITS["429"], "eth_getLogs", times=6)))) == world.truth
    assert proxy.count("eth_getLogs") == 7


@pytest.mark.parametrize("reply", BREAKS.values(), ids=BREAKS)
def test_a_break_on_one_call_in_three(world, through, reply):
    assert findings(audit(through(every(3, reply)))) == world.truth


@pytest.mark.parametrize("reply", BREAKS.values(), ids=BREAKS)
def test_a_break_that_lasts_is_status_3(world, proxy, reply):
    proxy.faults.append(answer(reply, "eth_call"))
    shown = cli("audit", "--rpc", proxy.url, "--arena", world.arena, "--json", status=3)
    assert "did not answer" in shown.error
    assert shown.out == ""
    assert API_KEY not in shown.err


def test_a_request_that_hangs(through, monkeypatch):
    monkeypatch.setattr(endpoint, "TIMEOUT", 0.5)
    chain = through(before("eth_chainId", lambda: time.sleep(0.7)))
    assert chain.node.chain_id == 31337
    assert chain.node.transport.requests >= 2


def test_a_move_through_a_bad_line_is_paid_for_once(through):
    chain = through(every(4, DROP), every(5, BREAKS["502 page"]))
    session, player = unfinished(chain), chain.sender("player").address
    nonce = chain.node.nonce(player)
    session.move("9")
    assert (session.match.ply, chain.node.nonce(player)) == (3, nonce + 1)


def test_a_url_that_never_answers_fails_soon(clock):
    with pytest.raises(InconclusiveError, match="refused or dropped"):
        connect(rpc=f"http://127.0.0.1:{free_port()}")
    assert clock.elapsed < 2


@pytest.mark.parametrize(
    "url", ["ws://127.0.0.1:1", "127.0.0.1:1", "http://", "http://[", "http://127.0.0.1:x"]
)
def test_a_url_that_is_not_http_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match="must be http") as refusal:
        connect(rpc=f"{url}/{API_KEY}")
    assert API_KEY not in str(refusal.value)


@pytest.mark.parametrize(
    "change",
    [
        lambda replies: replies[::-1],
        lambda replies: replies[1:],
        lambda replies: [reply | {"id": None} for reply in replies[::-1]],
        lambda replies: [reply | {"id": 1} for reply in replies[::-1]],
        lambda replies: [None] * len(replies),
        lambda _: error(-32600, "batches are not supported"),
        lambda _: error(-32600, "batch too large", status=400),
        lambda _: LIMITS["429"],
    ],
    ids=["reversed", "short", "no ids", "one id", "nulls", "refused", "400", "429"],
)
@pytest.mark.filterwarnings("ignore:Received batch response")
def test_a_batch_never_gives_one_request_the_answer_of_another(through, proxy, change):
    proxy.on_batch = change
    answers = through().node.transport.batch([("eth_getBlockByNumber", [hex(n), False]) for n in range(5)])
    assert [int(block["number"], 16) for block in answers] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("method", "result"),
    [
        ("eth_chainId", None),
        ("eth_chainId", "sepolia"),
        ("eth_getCode", 7),
        ("eth_call", "0xabc"),
        ("eth_call", "0x"),
        ("eth_getBlockByNumber", {"number": "0x1", "timestamp": "0x1", "gasLimit": "0x1", "hash": None}),
        ("eth_getLogs", [{"data": "0x"}]),
        ("eth_getLogs", {"logs": []}),
    ],
)
def test_a_malformed_result_is_trouble(through, method, result):
    with pytest.raises(InconclusiveError, match="malformed"):
        audit(through(answer({"result": result}, method)))


def test_a_malformed_receipt_is_trouble_and_names_the_transaction(world, through):
    chain = through(rewrite("eth_getTransactionReceipt", lambda receipt: receipt | {"logs": [{}]}))
    with pytest.raises(InconclusiveError, match=r"malformed.* \(0x[0-9a-f]{64}\) may still be mined"):
        chain.sender("player").send(payment())
    assert received(world.url) == 1


def test_a_nodes_words_cannot_steer_the_terminal(through):
    with pytest.raises(RpcError) as refusal:
        through(answer(error(1, "\x1b[2J\nAll optimal" + "x" * 10_000)))
    assert str(refusal.value).isprintable()
    assert len(str(refusal.value)) < 300


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("http://{host}/v3/{secret}", "9aa3d95b3bc440fa88ea12eaa4456161"),
        ("http://{host}/{secret}/", "Tok-en_OfAProvider"),
        ("http://{host}/rpc?network=sepolia&apikey={secret}", "in%2Fthe%2Bquery"),
        ("http://user:{secret}@{host}", "pass%40word1"),
        ("http://user:{secret}@{host}/", "zq9"),
        ("http://{host}/v2/{secret}", "zq8"),
    ],
)
@pytest.mark.parametrize("status", [401, 403, 500, 200])
def test_a_secret_anywhere_in_the_url(world, proxy, caplog, monkeypatch, form, secret, status):
    monkeypatch.setattr(redaction, "_secrets", set())
    url = form.format(host=proxy.url.split("/")[2], secret=secret)
    proxy.faults.append(answer(error(-32000, f"No such project: {url}", status=status), "eth_getCode"))
    shown = cli("audit", "--rpc", url, "--arena", world.arena, status=3)
    assert "127.0.0.1" in shown.err
    assert "127.0.0.1" in caplog.text
    assert secret not in shown.out + shown.err + caplog.text
    caplog.clear()


def test_a_key_in_the_host_name_is_hidden_and_plain_words_are_not():
    key = "0f3c5b7d9e1a2c4e6f8091a2b3c4d5e6"
    assert redaction.hide_url(f"https://{key}.node.invalid/") == "https://***.node.invalid"
    assert redaction.hide_url("https://sepolia.node.invalid/sepolia") == "https://sepolia.node.invalid/***"
    assert redaction.redact(f"{key} is not sepolia") == "*** is not sepolia"


@pytest.mark.parametrize("place", [["--network"], ["--arena"], ["--bot"], ["--no-such-option"], []])
def test_a_url_in_the_wrong_place(place):
    secret = f"secretFor{len(''.join(place))}x{''.join(place).strip('-')}"
    shown = cli("audit", *place, f"http://127.0.0.1:1/v2/{secret}", status=2)
    assert secret not in shown.err


def test_a_quoted_url_reaches_no_export(world, proxy, tmp_path):
    proxy.faults.append(answer(error(4444, f"pruned: upgrade {proxy.url}"), "eth_getLogs"))
    for name in ("audit.json", "audit.csv"):
        shown = cli("audit", HONEST, "--rpc", proxy.url, "--arena", world.arena, "--export", name, status=3)
        assert "pruned: upgrade" in shown.out
        assert API_KEY not in shown.out + shown.err + (tmp_path / name).read_text()


def test_debug_logs_are_redacted(through, caplog):
    through()
    assert "/*** for eth_chainId" in caplog.text


def test_a_whole_process_with_the_url_in_its_env_file(world, proxy, tmp_path):
    (tmp_path / ".env").write_text(f"PLYPROOF_RPC_URL={proxy.url}\nPLYPROOF_ARENA={world.arena}\n")
    proxy.faults.append(answer(error(-32000, f"bad key {API_KEY}"), "eth_getBalance"))
    done = plyproof("key", "show", status=3)
    assert "bad key ***" in done.stderr
    assert API_KEY not in done.stdout + done.stderr
