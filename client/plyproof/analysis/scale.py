"""The scores of a match on one scale: from the bot's side, in the game's unit, and by the match's plies."""

from dataclasses import dataclass
from typing import Any

from plyproof.games.base import WIN, AnyGame, unit_of


@dataclass(frozen=True)
class Scale:
    """For the search of one ply. Its methods take scores from the side that moves at that ply."""

    game: AnyGame
    position: Any
    depth: int
    ply: int
    by_bot: bool

    def for_bot(self, score: int) -> int:
        return score if self.by_bot else -score

    def words(self, score: int) -> str:
        """Such as "bot wins at ply 7", "draw" or "+0.35 pawns". No two possible scores read alike."""
        end, winner = self._end(score), "bot" if self.for_bot(score) > 0 else "player"
        if end is None:
            left = self.game.plies_left(self.position)
            if score == 0 and left is not None and left <= self.depth:
                return "draw"
            number = self.brief(score)
            return f"{number} {unit_of(self.game)[0]}{'' if number in ('+1', '-1') else 's'}"
        if end < self.ply:
            return f"{winner} won before this move, which is impossible"
        return f"{winner} has won" if end == self.ply else f"{winner} wins at ply {end}"

    def brief(self, score: int) -> str:
        """A number, or "W7" and "L8" for the bot's win or loss at that ply."""
        score, end, size = self.for_bot(score), self._end(score), unit_of(self.game)[1]
        if end is not None:
            return f"{'W' if score > 0 else 'L'}{end}"
        return f"{score / size:{'+' if score else ''}.{len(str(size - 1)) if size > 1 else 0}f}"

    def _end(self, score: int) -> int | None:
        """The ply at which a forced win comes."""
        if abs(score) < WIN - self.game.limits.max_extension:
            return None
        return self.ply - 1 + self.depth + WIN - abs(score)
