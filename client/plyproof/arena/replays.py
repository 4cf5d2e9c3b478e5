"""Matches and disputes rebuilt from their events, and proved complete by the stored hashes."""

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import TypeVar

from plyproof.arena.binding import Arena
from plyproof.arena.history import BrokenHistory, Replay, replay_dispute, replay_match
from plyproof.arena.logs import LogReader, Trail
from plyproof.contracts.records import Bot, Dispute, Match, Step
from plyproof.errors import HistoryError, InconclusiveError
from plyproof.games import AnyGame
from plyproof.rpc.transport import attempts

S = TypeVar("S", Match, Dispute)
Known = MutableMapping[int, Sequence[Step]]
"""Moves read before, by id. They save requests, and are used only if they fit the stored hash."""


class ReplayReader:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._reader = LogReader(arena)
        self._known: Known = {}

    def of_match(self, game: AnyGame, bot: Bot, match: Match) -> Replay:
        """One match's replay. Asked again later, this fetches only the new moves."""
        result = self.of_matches([match], {bot.id: bot}, {bot.id: game}, self._known)[match.id]
        if isinstance(result, InconclusiveError):
            raise result
        return result

    def forget(self, match_id: int) -> None:
        self._known.pop(match_id, None)

    def of_matches(
        self, matches: Sequence[Match], bots: Mapping[int, Bot], games: Mapping[int, AnyGame], known: Known
    ) -> dict[int, Replay | InconclusiveError]:
        """`bots` and `games` are by bot id."""
        chain_id, address = self._arena.node.chain_id, self._arena.address

        def replay(match: Match, steps: Sequence[Step]) -> Replay:
            return replay_match(games[match.bot_id], chain_id, address, bots[match.bot_id], match, steps)

        return self._read("Moved", matches, replay, known)

    def unproved(self, matches: Sequence[Match]) -> dict[int, list[Step]]:
        """The events of matches under unknown rules, which cannot be replayed. Some may be missing."""
        trails = [Trail(match.id, match.ply, match.last_block) for match in matches]
        self._reader.follow("Moved", trails)
        return {trail.id: trail.steps if trail.complete else [] for trail in trails}

    def of_disputes(
        self, disputes: Sequence[Dispute], matches: Mapping[int, Replay], known: Known
    ) -> dict[int, Replay | InconclusiveError]:
        """The lines of disputes, given their matches' replays by match id."""

        def replay(dispute: Dispute, steps: Sequence[Step]) -> Replay:
            match = matches[dispute.match_id]
            return replay_dispute(match.game, match.plies[dispute.ply - 1], dispute, steps)

        return self._read("DisputeMoved", disputes, replay, known)

    def _read(
        self,
        event: str,
        subjects: Sequence[S],
        replay: Callable[[S, Sequence[Step]], Replay],
        known: Known,
    ) -> dict[int, Replay | InconclusiveError]:
        results: dict[int, Replay | InconclusiveError] = {}
        for _ in attempts(3):
            trails = []
            for subject in subjects:
                length = subject.ply if isinstance(subject, Match) else subject.step
                trails.append(
                    Trail(subject.id, length, subject.last_block, known.get(subject.id, ())[:length])
                )
            self._reader.follow(event, trails)
            for subject, trail in zip(subjects, trails, strict=True):
                try:
                    if not trail.complete:
                        raise _incomplete(subject, trail)
                    results[subject.id] = replay(subject, trail.steps)
                    known[subject.id] = trail.steps
                except InconclusiveError as error:
                    results[subject.id] = error
                    known.pop(subject.id, None)
            subjects = [subject for subject in subjects if isinstance(results[subject.id], BrokenHistory)]
            if not subjects:
                break
        return results


def _incomplete(subject: Match | Dispute, trail: Trail) -> HistoryError:
    cause = f"refused it ({trail.refusal})" if trail.refusal else "does not have it"
    if trail.searched_to is None:
        gap = f"should be in block {trail.block}, and the node {cause}"
    else:
        end = f"the node refused ({trail.refusal})" if trail.refusal else "the search ended"
        gap = f"was not found back to block {trail.searched_to}, where {end}"
    return HistoryError(
        f"The history of {type(subject).__name__.lower()} {subject.id} is incomplete: move {trail.number} "
        f"{gap}. Try another node, or an export."
    )
