"""Publishing source, to stand-ins for Sourcify and Etherscan on loopback."""

import json
import logging
from urllib.parse import parse_qsl, urlsplit

import pytest

from plyproof.chain import connect
from plyproof.chain.contracts.artifacts import arena_artifact, load_artifact
from plyproof.chain.deployments import Deployment
from plyproof.deploy import publish
from plyproof.errors import InconclusiveError
from plyproof.games import get_game
from scripts import solidity_constants
from tests.support.nodes import rpc
from tests.support.proxy import DROP, Handler, Http, serve
from tests.support.terminal import cli

API_KEY = "ETHERSCAN7KEY7FOR7TESTS"
ARENA = Deployment(11155111, "0x" + "11" * 20)

QUEUED = Http(202, {"verificationId": "job-1"})
UNDER_WAY = Http(
    429, {"customCode": "duplicate_verification_request", "message": "It is already being verified"}
)
WORKING = Http(200, {"isJobCompleted": False, "contract": {"match": None}})
MATCHED = Http(200, {"isJobCompleted": True, "contract": {"match": "exact_match"}})


def sourcify_failure(code, message):
    return Http(200, {"isJobCompleted": True, "error": {"customCode": code, "message": message}})


def ok(result):
    return Http(200, {"status": "1", "message": "OK", "result": result})


def not_ok(result):
    return Http(200, {"status": "0", "message": "NOTOK", "result": result})


class Service:
    """It gives its replies in order, and then the last one for ever."""

    def __init__(self):
        self.replies, self.seen = [], []


@pytest.fixture
def service(monkeypatch):
    service = Service()

    class Scripted(Handler):
        def do_POST(self):
            target = urlsplit(self.path)
            service.seen.append(
                (self.command, target.path, dict(parse_qsl(target.query)), self.body().decode())
            )
            self.respond(service.replies[min(len(service.seen), len(service.replies)) - 1])

        do_GET = do_POST

    with serve(Scripted) as url:
        monkeypatch.setenv("PLYPROOF_SOURCIFY_URL", url + "/")
        monkeypatch.setenv("PLYPROOF_ETHERSCAN_URL", url)
        monkeypatch.setenv("PLYPROOF_ETHERSCAN_KEY", API_KEY)
        yield service


def deploy_and_publish(url, name, status=0):
    return cli(
        "deploy", "--game", "fingers", "--rpc", url, "--yes", "--json", "--publish", name, status=status
    )


def published(done):
    return [
        (done["games"]["fingers"], load_artifact(get_game("fingers").artifact)),
        (done["arena"], arena_artifact()),
    ]


def test_sourcify_gets_what_reproduces_each_contract(sepolia, service):
    service.replies = [QUEUED, WORKING, MATCHED] * 2
    shown = deploy_and_publish(sepolia, "Sourcify")
    for (address, artifact), (method, path, _, body) in zip(
        published(shown.json), service.seen[::3], strict=True
    ):
        assert (method, path) == ("POST", f"/v2/verify/11155111/{address}")
        job = json.loads(body)
        assert job["stdJsonInput"] == artifact.input
        assert job["compilerVersion"].startswith("0.8.39+commit.")
        source, name = job["contractIdentifier"].split(":")
        assert f"contract {name} " in job["stdJsonInput"]["sources"][source]["content"]
        assert f"Sourcify has the source of {name} at {address}" in shown.err
    assert service.seen[1][:2] == ("GET", "/v2/verify/job-1")


def test_the_source_of_chess_nn_holds_the_hash_of_its_weights(sepolia, service):
    service.replies = [MATCHED]
    done = cli(
        "deploy", "--game", "chess-nn", "--rpc", sepolia, "--yes", "--json", "--publish", "sourcify"
    ).json
    _, path, _, body = service.seen[0]
    assert path.endswith(done["games"]["chess-nn"])
    sources = json.loads(body)["stdJsonInput"]["sources"]
    assert sources["contracts/games/chess/NetworkConstants.sol"]["content"] == solidity_constants.source()


def test_etherscan_gets_what_reproduces_each_contract(sepolia, service, caplog):
    caplog.set_level(logging.DEBUG)
    service.replies = [ok("guid-1"), not_ok("Pending in queue"), ok("Pass - Verified")] * 2
    shown = deploy_and_publish(sepolia, "etherscan")
    query = {"chainid": "11155111", "module": "contract", "apikey": API_KEY}
    for (address, artifact), (*request, body) in zip(published(shown.json), service.seen[::3], strict=True):
        assert request == ["POST", "/v2/api", query | {"action": "verifysourcecode"}]
        job = dict(parse_qsl(body))
        assert json.loads(job.pop("sourceCode")) == artifact.input
        assert job == {
            "contractaddress": address,
            "codeformat": "solidity-standard-json-input",
            "contractname": f"{artifact.source}:{artifact.name}",
            "compilerversion": f"v{artifact.compiler}",
        }
    assert service.seen[1][2] == query | {"action": "checkverifystatus", "guid": "guid-1"}
    assert API_KEY not in shown.err + caplog.text


@pytest.mark.parametrize(
    ("name", "replies"),
    [
        ("sourcify", [Http(409, {"customCode": "already_verified"})]),
        ("sourcify", [QUEUED, sourcify_failure("already_verified", "")]),
        ("sourcify", [Http(429, {}), DROP, QUEUED, Http(502, "<html>"), MATCHED]),
        ("sourcify", [UNDER_WAY] * 6 + [Http(409, {"customCode": "already_verified"})]),
        ("sourcify", [QUEUED, sourcify_failure("contract_not_deployed", "No code"), QUEUED, MATCHED]),
        ("sourcify", [Http(404, {"customCode": "contract_not_deployed"}), QUEUED, MATCHED]),
        ("etherscan", [not_ok("Contract source code already verified")]),
        ("etherscan", [ok("guid"), not_ok("Already Verified")]),
        ("etherscan", [not_ok("Unable to locate ContractCode at 0x11"), ok("guid"), ok("Pass - Verified")]),
        ("etherscan", [ok("guid"), not_ok("Max rate limit reached"), ok("Pass - Verified")]),
    ],
)
def test_what_is_done_already_or_only_delayed_succeeds(anvil, service, name, replies):
    service.replies, lines = replies, []
    publish(connect(rpc=anvil), ARENA, name, lines.append)
    assert (len(lines), len(service.seen)) == (1, len(replies))


@pytest.mark.parametrize(
    ("name", "replies", "words"),
    [
        ("sourcify", [Http(400, {"message": "Chain not supported"})], "Chain not supported"),
        ("sourcify", [QUEUED, sourcify_failure("no_match", "The bytecodes differ")], "bytecodes differ"),
        ("sourcify", [QUEUED, Http(200, {"isJobCompleted": True, "contract": {"match": None}})], "no match"),
        ("sourcify", [QUEUED, Http(404, {"message": "No such job"})], "No such job"),
        ("sourcify", [QUEUED, WORKING], "still working"),
        ("sourcify", [UNDER_WAY], "already being verified"),
        ("sourcify", [Http(200, "<html>")], "did not answer"),
        ("etherscan", [not_ok(f"Invalid API Key {API_KEY}")], r"Invalid API Key \*\*\*"),
        ("etherscan", [ok("guid"), not_ok("Fail - Unable to verify")], "Unable to verify"),
        ("etherscan", [ok("guid"), not_ok("Pending in queue")], "Pending in queue"),
        ("etherscan", [DROP], "did not answer"),
    ],
)
def test_a_failure_is_named_and_never_called_success(anvil, service, name, replies, words):
    service.replies = replies
    with pytest.raises(InconclusiveError, match=words) as failure:
        publish(connect(rpc=anvil), ARENA, name, pytest.fail)
    assert API_KEY not in str(failure.value)


def test_after_a_failure_a_second_run_only_publishes(sepolia, service):
    service.replies = [Http(503, "down")]
    failed = deploy_and_publish(sepolia, "sourcify", status=3)
    assert "The contracts stand" in failed.error
    service.replies = [Http(409, {"customCode": "already_verified"})]
    assert deploy_and_publish(sepolia, "sourcify").json == failed.json
    assert rpc(sepolia, "eth_blockNumber") == "0x2"


@pytest.mark.parametrize(
    ("name", "variable", "value", "words"),
    [
        ("blockscout", "ETHERSCAN_KEY", "", "sourcify or etherscan"),
        ("etherscan", "ETHERSCAN_KEY", "", "PLYPROOF_ETHERSCAN_KEY"),
        ("sourcify", "SOURCIFY_URL", "http://[", "PLYPROOF_SOURCIFY_URL"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_deployed(
    sepolia, service, monkeypatch, name, variable, value, words
):
    monkeypatch.setenv(f"PLYPROOF_{variable}", value)
    assert words in deploy_and_publish(sepolia, name, status=2).error
    assert (rpc(sepolia, "eth_blockNumber"), service.seen) == ("0x0", [])
