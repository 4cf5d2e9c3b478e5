"""Reaches a bot's host, over HTTP or within this process."""

import json
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from plyproof._util.redaction import hide_url, one_line, origin
from plyproof.bot.player import BotPlayer
from plyproof.bot.signed_store import Stored
from plyproof.chain import Connection
from plyproof.chain.contracts.records import Bot
from plyproof.engines.judge import Judge
from plyproof.errors import InputError
from plyproof.host.answers import Host, Offer, Offers
from plyproof.signed.files import TRANSCRIPT_LIMIT
from plyproof.signed.protocol import ActionRequest, HostedMatch, HostInfo, NoAnswer, OpenRequest, Unreachable
from plyproof.signed.recording import chain_time

M = TypeVar("M", bound=BaseModel)

_TIMEOUT = 30
"""Seconds for a whole request: longer than a host waits for its own search before it says "thinking"."""
_CLIENT = "local"


class RemoteHost:
    """A `plyproof serve`, which is believed in nothing."""

    def __init__(self, url: str) -> None:
        """Any page of the site will do for `url`."""
        url = url.strip()
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError("The site's URL must be http:// or https://, and a host.")
        hide_url(f"{parts.scheme}://{parts.netloc}")
        self.name = origin(url)
        self._api = f"{parts.scheme}://{parts.netloc}/api/signed"

    def info(self) -> HostInfo:
        return self._ask(HostInfo, "")

    def open(self, request: OpenRequest) -> HostedMatch:
        return self._ask(HostedMatch, "/matches", request)

    def act(self, opening_hash: bytes, request: ActionRequest) -> HostedMatch:
        return self._ask(HostedMatch, f"/matches/0x{opening_hash.hex()}/actions", request)

    def _ask(self, model: type[M], path: str, body: BaseModel | None = None) -> M:
        status, content = self._fetch(path, body)
        try:
            document = json.loads(content)
            if status == 200:
                return model.model_validate(document)
            cause = one_line(document["error"])
        except (ValueError, ValidationError, TypeError, KeyError, RecursionError):
            cause = "It is not a plyproof site." if status in (200, 404) else f"It gave HTTP {status}."
        refusal = Unreachable if status in (408, 429) or status >= 500 else NoAnswer
        raise refusal(f"The site {self.name} refused. {cause}")

    def _fetch(self, path: str, body: BaseModel | None) -> tuple[int, bytes]:
        # A match against the local bot does not wait for this import.
        from plyproof._util.fetch import FetchError, fetch

        try:
            response = fetch(
                "POST" if body else "GET",
                self._api + path,
                seconds=_TIMEOUT,
                limit=TRANSCRIPT_LIMIT,
                json=body.model_dump(mode="json") if body else None,
                allow_redirects=False,
            )
        except FetchError as error:
            raise Unreachable(f"The site {self.name} does not answer: {error}.") from None
        return response.status, response.body


class LocalHost:
    """One of the user's own bots. It promises no record, since the player can make one for nothing."""

    def __init__(self, chain: Connection, bot: Bot, player: BotPlayer, judge: Judge) -> None:
        def offers() -> Offers:
            return Offers(
                chain_time(chain, chain.node.last_head or chain.node.head()),
                {bot.id: Offer(bot, None, 1)},
            )

        self._host = Host(chain, player, judge, offers, limited=False)

    def info(self) -> HostInfo:
        return self._host.info()

    def open(self, request: OpenRequest) -> HostedMatch:
        return self._answered(lambda: self._host.open(request, _CLIENT))

    def act(self, opening_hash: bytes, request: ActionRequest) -> HostedMatch:
        return self._answered(lambda: self._host.act(opening_hash, request))

    def _answered(self, step: Callable[[], Stored]) -> HostedMatch:
        try:
            search = self._host.answer(stored := step(), _CLIENT)
            return self._host.view(search.result() if search else stored)
        except InputError as error:
            raise NoAnswer(str(error)) from None
