"""Playing a match against a bot."""

from plyproof.play.lobby import my_matches, play_at, resume_match, start_match
from plyproof.play.session import Reply, Seat, Session
from plyproof.play.signed_session import SignedSession

__all__ = [
    "Reply",
    "Seat",
    "Session",
    "SignedSession",
    "my_matches",
    "play_at",
    "resume_match",
    "start_match",
]
