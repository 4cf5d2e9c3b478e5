"""Play and audit in the browser. It parses, calls a role, and shows."""

from plyproof.web.app import create_app
from plyproof.web.guard import Hosts
from plyproof.web.server import serve

__all__ = ["Hosts", "create_app", "serve"]
