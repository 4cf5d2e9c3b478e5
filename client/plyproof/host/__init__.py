"""The operator's side of signed matches: answering them, keeping them, and recording them."""

from plyproof.host.answers import Host
from plyproof.host.daemon import HostDaemon

__all__ = ["Host", "HostDaemon"]
