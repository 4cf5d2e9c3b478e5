"""The shape of an export, as far as it is read back. audit/document.py writes it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from plyproof.chain.contracts.records import Attack, DisputeVerdict, Ending, Status
from plyproof.chain.schema import Address, History, Score, TermsFields, Uint16, Uint32, Uint64, Word, labelled
from plyproof.games.base import MAX_PLIES
from plyproof.signed.files import OpeningFields

Hash = Annotated[str, Field(pattern=r"^0x[0-9a-f]{64}$")]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class BlockFields(_Strict):
    number: Uint64
    hash: Hash
    timestamp: Annotated[int, Field(ge=0, lt=2**36)]


class BotFields(TermsFields):
    status: Annotated[Status, labelled(Status)]
    retired_at: Uint32
    open_disputes: Uint32


class StepFields(_Strict):
    move: str
    claimed: Score = 0
    block: Uint64
    tx: Hash


class MoveFields(StepFields):
    ply: int
    by: str
    position: str | None
    score: int | None
    value: int | None
    verdict: str | None = None


class StoredDispute(_Strict):
    steps: Uint16
    score: Score
    position: Word
    history: History
    deadline: Uint32
    last_block: Uint32


class DisputeFields(_Strict):
    id: Uint32
    ply: Uint16
    challenger: Address
    attack: Annotated[Attack, labelled(Attack)]
    end: Annotated[DisputeVerdict, labelled(DisputeVerdict)]
    position: str | None
    stored: StoredDispute
    line: Annotated[list[StepFields], Field(max_length=MAX_PLIES)]


class StoredMatch(_Strict):
    plies: Uint16
    ending: Annotated[Ending, labelled(Ending)]
    position: Word
    history: History
    moved_at: Uint32
    last_block: Uint32
    flags: Annotated[int, Field(ge=0, lt=16)] | None = None


class LogFields(_Strict):
    block: Uint64
    log_index: Uint64


class SignedFields(OpeningFields):
    plies: Uint16
    ending: Annotated[Ending, labelled(Ending)]
    records: list[Uint32]
    so_far: bool = False
    ended_at: LogFields | None = None


class MatchFields(_Strict):
    id: Uint32
    game: str
    depth: int
    extension: int
    result: str
    ending: str
    bot: int
    player: Address
    first: Literal["bot", "player"]
    position: str | None
    stored: StoredMatch
    moves: Annotated[list[MoveFields], Field(max_length=MAX_PLIES)]
    disputes: list[DisputeFields]
    signed: SignedFields | None = None


class HeaderFields(_Strict):
    """All but the matches, which are read one at a time so that a large export is not held twice."""

    chain_id: Uint64
    arena: Address
    block: BlockFields
    bots: list[BotFields]
