"""Playing a match against a bot."""

from plyproof.play.lobby import my_matches, resume_match, start_match
from plyproof.play.seat import Reply, Seat
from plyproof.play.session import Session

__all__ = ["Reply", "Seat", "Session", "my_matches", "resume_match", "start_match"]
