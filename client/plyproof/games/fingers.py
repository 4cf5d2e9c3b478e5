"""The finger game, "Main Ini Yuk".

A position is the contract's word, a bit for each finger: the mover's hand in bits 0-2, the other in bits 3-5.
"""

from collections.abc import Sequence

from plyproof.errors import IllegalMove, InvalidPosition, MalformedMove, quote
from plyproof.games.base import ARTIFACTS, Game, Limits, Outcome, clean

_FINGERS = ("thumb", "index", "pinky")
_INITIALS = "tip"
_NAMES = {name: finger for finger, full in enumerate(_FINGERS) for name in (full, full[0])} | {"point": 1}
_HAND = 0b111


def _fingers(hand: int) -> list[int]:
    return [finger for finger in range(3) if hand >> finger & 1]


class Fingers(Game[int, int]):
    name = "fingers"
    title = "Fingers"
    instructions = (
        "In turn, each side removes one of the other's fingers (thumb, index or pinky) until each has one. "
        "Thumb beats index, index beats pinky, and pinky beats thumb. The second mover can always win."
    )
    sides = ("first", "second")
    start = _HAND | _HAND << 3
    limits = Limits(max_depth=4, max_extension=0, enforced_depth=4, enforced_extension=0)
    default_depth = 4
    artifact = ARTIFACTS / "Fingers.json"

    def outcome(self, position: int) -> Outcome:
        if self.plies_left(position):
            return Outcome.ONGOING
        (mine,), (theirs,) = _fingers(position), _fingers(position >> 3)
        return (Outcome.DRAWN, Outcome.WON, Outcome.LOST)[(theirs - mine) % 3]

    def moves(self, position: int) -> Sequence[int]:
        return _fingers(position >> 3)

    def play(self, position: int, move: int) -> int:
        return (position >> 3 ^ 1 << move) | (position & _HAND) << 3

    def evaluate(self, position: int) -> int:
        return 0

    def plies_left(self, position: int) -> int:
        return position.bit_count() - 2

    def describe_ending(self, position: int) -> str:
        (mine,), (theirs,) = _fingers(position), _fingers(position >> 3)
        if mine == theirs:
            return f"{_FINGERS[mine]} meets {_FINGERS[theirs]}"
        winner, loser = (mine, theirs) if self.outcome(position) is Outcome.WON else (theirs, mine)
        return f"{_FINGERS[winner]} beats {_FINGERS[loser]}"

    def parse_position(self, text: str) -> int:
        hands = clean(text).lower().replace(" ", "").split("/")
        if len(hands) != 2 or any(set(hand) - set(_INITIALS) or len(set(hand)) < len(hand) for hand in hands):
            raise InvalidPosition(
                f"A position is two hands of t, i and p, the mover's first, as in tip/tip, "
                f"not {quote(clean(text))}."
            )
        mine, theirs = (sum(1 << _INITIALS.index(initial) for initial in hand) for hand in hands)
        return self.unpack_position(mine | theirs << 3)

    def format_position(self, position: int) -> str:
        return "/".join("".join(_INITIALS[f] for f in _fingers(hand)) for hand in (position, position >> 3))

    def parse_move(self, position: int, text: str) -> int:
        finger = _NAMES.get(clean(text).lower())
        if finger is None:
            raise MalformedMove(f"{quote(clean(text))} is not a finger. Use thumb, index or pinky.")
        if finger not in self.moves(position):
            raise IllegalMove(f"The other hand's {_FINGERS[finger]} is already gone.")
        return finger

    def format_move(self, move: int) -> str:
        return _FINGERS[move]

    def pack_position(self, position: int) -> int:
        return position

    def unpack_position(self, word: int) -> int:
        if not 0 <= word < 64:
            raise InvalidPosition(f"{word:#x} is not a pair of hands.")
        mine, theirs = len(_fingers(word)), len(_fingers(word >> 3))
        if not mine or theirs - mine not in (0, 1):
            raise InvalidPosition(
                f"The position {self.format_position(word)} is impossible: the mover has at least one "
                f"finger, and the other hand has as many or one more."
            )
        return word

    def pack_move(self, move: int) -> int:
        return move

    def draw(self, position: int, viewer: int) -> str:
        mine, theirs = position & _HAND, position >> 3
        if position.bit_count() % 2 != viewer:
            mine, theirs = theirs, mine
        return f"{_draw_hand(theirs, 'magenta', 'Their hand')}\n\n{_draw_hand(mine, 'cyan', 'Your hand')}"


def _draw_hand(hand: int, colour: str, label: str) -> str:
    raised = [bool(hand >> finger & 1) for finger in range(3)]
    tips = "  ".join(" ╭─╮ " if up else "     " for up in raised)
    palm = "──".join("─╯ ╰─" if up else "─────" for up in raised)
    names = "  ".join(name if up else "  ·  " for name, up in zip(_FINGERS, raised, strict=True))
    return f"[{colour}] {tips}\n╭{palm}╮\n│[bold]{names}[/bold]│[/]  {label}\n[{colour}]╰{'─' * 19}╯[/]"
