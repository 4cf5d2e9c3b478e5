"""The shape of an export, as far as it is read back. audit/document.py writes it."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from plyproof.contracts.records import Attack, DisputeVerdict, Ending, Mode, Status
from plyproof.games.base import MAX_PLIES
from plyproof.units import parse_address


def _labelled(enum: Any) -> BeforeValidator:
    def member(label: object) -> object:
        return enum.__members__.get(label.upper(), label) if isinstance(label, str) else None

    return BeforeValidator(member)


def _text_in_base(base: int, longest: int) -> BeforeValidator:
    """Numbers that may pass 2**53 are written as text."""
    return BeforeValidator(
        lambda text: int(text, base) if isinstance(text, str) and len(text) <= longest else None
    )


Uint8 = Annotated[int, Field(ge=0, lt=2**8)]
Uint16 = Annotated[int, Field(ge=0, lt=2**16)]
Uint32 = Annotated[int, Field(ge=0, lt=2**32)]
Uint64 = Annotated[int, Field(ge=0, lt=2**64)]
Score = Annotated[int, Field(ge=-(2**15), lt=2**15)]
Wei = Annotated[int, Field(ge=0, lt=2**128), _text_in_base(10, longest=40)]
Word = Annotated[int, Field(ge=0), _text_in_base(16, longest=66)]
Address = Annotated[str, AfterValidator(parse_address)]
Hash = Annotated[str, Field(pattern=r"^0x[0-9a-f]{64}$")]
History = Annotated[
    bytes, BeforeValidator(lambda text: bytes.fromhex(text[2:]) if isinstance(text, str) else None)
]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class BlockFields(_Strict):
    number: Uint64
    hash: Hash
    timestamp: Annotated[int, Field(ge=0, lt=2**36)]


class BotFields(_Strict):
    id: Uint32
    operator: Address
    game: str
    rules: Address
    depth: Uint8
    extension: Uint8
    mode: Annotated[Mode, _labelled(Mode)]
    move_clock: Uint32
    fee: Wei
    bond: Wei
    stake: Wei
    window: Uint32
    dispute_clock: Uint32
    status: Annotated[Status, _labelled(Status)]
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
    attack: Annotated[Attack, _labelled(Attack)]
    end: Annotated[DisputeVerdict, _labelled(DisputeVerdict)]
    position: str | None
    stored: StoredDispute
    line: Annotated[list[StepFields], Field(max_length=MAX_PLIES)]


class StoredMatch(_Strict):
    plies: Uint16
    ending: Annotated[Ending, _labelled(Ending)]
    position: Word
    history: History
    moved_at: Uint32
    last_block: Uint32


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


class HeaderFields(_Strict):
    """All but the matches, which are read one at a time so that a large export is not held twice."""

    chain_id: Uint64
    arena: Address
    block: BlockFields
    bots: list[BotFields]
