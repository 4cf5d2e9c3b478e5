"""A clock for the chain layer on which waiting takes no time."""

import time

from plyproof.chain.rpc import transport
from plyproof.chain.tx import sender


class Clock:
    def __init__(self, monkeypatch):
        self.pauses = []
        self.elapsed = 0
        self._alarms = []
        monkeypatch.setattr(transport, "pause", self._pause)
        monkeypatch.setattr(sender, "time", self)

    def time(self):
        return time.time() + self.elapsed

    def monotonic(self):
        return time.monotonic() + self.elapsed

    def after(self, seconds, action):
        """Call `action` during the pause that takes the clock this far on."""
        self._alarms.append((self.elapsed + seconds, action))

    def _pause(self, seconds):
        self.pauses.append(seconds)
        self.elapsed += seconds
        for alarm in [alarm for alarm in self._alarms if alarm[0] <= self.elapsed]:
            self._alarms.remove(alarm)
            alarm[1]()
