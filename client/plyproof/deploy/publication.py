"""Publishing the contracts' source to Sourcify and Etherscan."""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from plyproof._util.redaction import hide_url, one_line, origin
from plyproof._util.reporting import Report, silent
from plyproof.chain import Connection
from plyproof.chain.contracts.artifacts import Artifact, arena_artifact, load_artifact
from plyproof.chain.contracts.releases import arena_release
from plyproof.chain.deployments import Deployment
from plyproof.chain.rpc import transport
from plyproof.errors import InconclusiveError, InputError, quote
from plyproof.games import get_game

SOURCIFY = "https://sourcify.dev/server"
ETHERSCAN = "https://api.etherscan.io"
_NEXT = "The contracts stand: run the command again, without --fresh, to publish them."
_POLLS, _POLL_SECONDS, _TIMEOUT = 40, 3, 60
_ANSWER_LIMIT = 8 << 20
_WORKING = "it is still working on it"
# Another job for the contract is under way, or Sourcify's own node lags or is down. Each passes.
_SOURCIFY_DELAYS = ("duplicate_verification_request", "contract_not_deployed", "cannot_fetch_bytecode")


def check_service(chain: Connection, service: str) -> None:
    """Refuse a publication that cannot work, before anything is deployed."""
    if service not in _SERVICES:
        raise InputError(f"There is no service {quote(service)}. Publish to sourcify or etherscan.")
    if service == "etherscan" and "ETHERSCAN_KEY" not in chain.settings:
        raise InputError("Etherscan needs an API key. Set PLYPROOF_ETHERSCAN_KEY.")
    if chain.local and f"{service.upper()}_URL" not in chain.settings:
        raise InputError(f"{service.title()} cannot see a local chain, so there is nothing to publish.")
    if url := chain.settings.get(f"{service.upper()}_URL"):
        hide_url(url)
        try:
            valid = urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname
        except ValueError:
            valid = False
        if not valid:
            raise InputError(f"PLYPROOF_{service.upper()}_URL must be http:// or https://, and a host.")


def publish(chain: Connection, deployment: Deployment, service: str, report: Report = silent) -> None:
    """Have "sourcify" or "etherscan" verify each contract. Those that it has already are left alone."""
    check_service(chain, service)
    contracts = {
        address: load_artifact(get_game(name).artifact) for name, address in deployment.games.items()
    }
    if deployment.arena:
        release = arena_release(chain.node.code(deployment.arena))
        contracts[deployment.arena] = release.artifact if release else arena_artifact()
    for address, artifact in contracts.items():
        _SERVICES[service](chain, address, artifact)
        report(f"{service.title()} has the source of {artifact.name} at {address}.")


def _sourcify(chain: Connection, address: str, artifact: Artifact) -> None:
    base = chain.settings.get("SOURCIFY_URL", SOURCIFY).rstrip("/") + "/v2/verify"
    job = {
        "stdJsonInput": artifact.input,
        "compilerVersion": artifact.compiler,
        "contractIdentifier": f"{artifact.source}:{artifact.name}",
    }
    job_id = None
    for _ in range(_POLLS):
        if job_id is None:
            reply = _ask("POST", f"{base}/{chain.node.chain_id}/{address}", json=job)
        else:
            reply = _ask("GET", f"{base}/{job_id}")
        error = _part(reply, "error") or reply
        if _part(reply, "contract").get("match") or error.get("customCode") == "already_verified":
            return
        if job_id is None and "verificationId" in reply:
            job_id, cause = reply["verificationId"], _WORKING
            continue
        if reply.get("isJobCompleted") is False:
            cause = _WORKING
        else:
            job_id, cause = None, error.get("message", "it found no match")
            if error.get("customCode") not in _SOURCIFY_DELAYS:
                break
        transport.pause(_POLL_SECONDS)
    raise _refused("Sourcify", artifact, cause)


def _part(reply: dict[str, Any], name: str) -> dict[str, Any]:
    part = reply.get(name)
    return part if isinstance(part, dict) else {}


def _etherscan(chain: Connection, address: str, artifact: Artifact) -> None:
    url = chain.settings.get("ETHERSCAN_URL", ETHERSCAN).rstrip("/") + "/v2/api"
    query = {"chainid": chain.node.chain_id, "module": "contract", "apikey": chain.settings["ETHERSCAN_KEY"]}
    job = {
        "contractaddress": address,
        "sourceCode": json.dumps(artifact.input),
        "codeformat": "solidity-standard-json-input",
        "contractname": f"{artifact.source}:{artifact.name}",
        "compilerversion": f"v{artifact.compiler}",
    }
    guid = None
    for _ in range(_POLLS):
        if guid is None:
            reply = _ask("POST", url, params=query | {"action": "verifysourcecode"}, data=job)
        else:
            reply = _ask("GET", url, params=query | {"action": "checkverifystatus", "guid": guid})
        result, accepted = str(reply.get("result")), reply.get("status") == "1"
        if (accepted and guid) or "already verified" in result.lower():
            return
        if accepted:
            guid = result
        # These arrive as failures: the job is queued, or Etherscan has not yet indexed the contract.
        elif not any(words in result.lower() for words in ("pending", "unable to locate", "rate limit")):
            break
        transport.pause(_POLL_SECONDS)
    raise _refused("Etherscan", artifact, result)


_SERVICES: dict[str, Callable[[Connection, str, Artifact], None]] = {
    "sourcify": _sourcify,
    "etherscan": _etherscan,
}


def _ask(method: str, url: str, **request: Any) -> dict[str, Any]:
    # aiohttp is slow to import, and a match on the embedded chain needs none of it.
    from plyproof._util.fetch import FetchError, fetch

    for _ in transport.attempts(4):
        try:
            response = fetch(method, url, seconds=_TIMEOUT, limit=_ANSWER_LIMIT, **request)
            reply = json.loads(response.body)
        except (FetchError, ValueError, RecursionError):
            continue
        busy = response.status == 429 or response.status >= 500
        if isinstance(reply, dict) and (not busy or reply.get("customCode") in _SOURCIFY_DELAYS):
            return reply
    raise InconclusiveError(f"{origin(url)} did not answer. {_NEXT}")


def _refused(service: str, artifact: Artifact, cause: object) -> InconclusiveError:
    return InconclusiveError(
        f"{service} has not verified {artifact.name}: {one_line(str(cause)).rstrip('.')}. {_NEXT}"
    )
