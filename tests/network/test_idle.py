"""What long-running roles and lists ask of a metered node, in an arena that strangers share."""

from dataclasses import replace
from threading import Event
from types import SimpleNamespace

import pytest

from plyproof.audit import audit
from plyproof.audit.listing import find_matches
from plyproof.bot import Daemon
from plyproof.chain import connect
from plyproof.chain.arena import tracker
from plyproof.chain.arena.tracker import Tracker
from plyproof.chain.contracts.records import DisputeVerdict, Status
from plyproof.dispute import Challenger, Watcher
from plyproof.engines.scheduler import Alarm
from tests.network.world import CHEATED, UNFINISHED, unfinished
from tests.support.crowd import STRANGER, add_strangers
from tests.support.matches import new_bot, staged
from tests.support.nodes import rpc
from tests.support.proxy import rewrite
from tests.support.terminal import cli

SLOT = 12


class Timeline:
    """A chain with a block every `slot` seconds, on a clock that moves only while a role rests."""

    def __init__(self, url, monkeypatch, slot=SLOT):
        self.now, self.alarms = 0.0, {}
        self._url, self._slot, self._mined = url, slot, 0
        self._start = int(rpc(url, "eth_getBlockByNumber", "latest", False)["timestamp"], 16)
        monkeypatch.setattr(tracker, "time", SimpleNamespace(monotonic=lambda: self.now))
        monkeypatch.setattr(Alarm, "rest", lambda _, seconds, stop: self._rest(seconds, stop))

    def _rest(self, seconds, stop):
        self.now += seconds
        while (self._mined + 1) * self._slot <= self.now:
            self._mined += 1
            rpc(self._url, "evm_mine", self._start + self._mined * self._slot)
        for due in [due for due in self.alarms if due <= self.now]:
            self.alarms.pop(due)()
        return stop.is_set()


@pytest.fixture
def crowded(world):
    chain = connect(rpc=world.url)
    add_strangers(world.url, chain, chain.arena.bot(1), 100)


@pytest.mark.parametrize("slot", [SLOT, 2])
@pytest.mark.parametrize("role", [Daemon, lambda chain: Watcher(chain, [3])], ids=["daemon", "watcher"])
def test_an_idle_role_stays_within_a_small_allowance(world, through, proxy, monkeypatch, role, slot):
    chain, stop = through(poll=2), Event()
    new_bot(chain, mode="bonded", depth=2)
    add_strangers(world.url, chain, chain.arena.bot(1), 100)
    timeline, minutes = Timeline(world.url, monkeypatch, slot), 6
    timeline.alarms = {180: proxy.reset, 180 + 60 * minutes: stop.set}
    role(chain).run(stop)
    # Where blocks pass unseen between looks, each look reads the views that the role follows.
    assert len(proxy.calls) / minutes <= (15 if slot == SLOT else 40)
    assert proxy.received / minutes < 50_000


def test_looks_fall_just_after_each_block(world, through, monkeypatch):
    timeline, chain, stop, seen_at = Timeline(world.url, monkeypatch), through(), Event(), {}
    following = Tracker(chain.arena, is_the_unfinished)

    def rest(seconds):
        seen_at.setdefault(chain.node.last_head.number, timeline.now)
        return Alarm().rest(seconds, stop)

    following.refresh()
    while timeline.now < 30 * SLOT:
        following.await_news(rest, 2)
    assert len(seen_at) >= 29
    assert max(when % SLOT for when in seen_at.values()) <= 2


def is_the_unfinished(match, *_):
    return match.id == UNFINISHED


def views(proxy, chain):
    names = {"0x" + function.selector.hex(): name for name, function in chain.arena.functions.items()}
    asked = [names[params[0]["data"][:10]] for method, params in proxy.calls if method == "eth_call"]
    proxy.reset()
    return asked


def test_each_block_has_only_what_it_changed_read_again(world, through, proxy, crowded):
    direct, chain = connect(rpc=world.url), through()
    following = Tracker(chain.arena, is_the_unfinished, direct.signer("operator").address)
    assert list(following.refresh().bots) == [1, 2]
    proxy.reset()

    rpc(world.url, "evm_mine")
    following.refresh()
    assert views(proxy, chain) == []
    unfinished(direct).move("9")
    assert (following.refresh().matches[0].ply, views(proxy, chain)) == (3, ["matchesById", "matchFlags"])
    direct.sender("operator").send(direct.arena.set_paused(direct.arena.bot(1), True))
    assert (following.refresh().bots[1].status, views(proxy, chain)) == (Status.PAUSED, ["bots"])
    newest = new_bot(direct, depth=3)
    assert (list(following.refresh().bots), views(proxy, chain)) == ([1, 2, newest.id], ["counts", "bots"])


@pytest.mark.parametrize("bloom", [None, "0x", "0x" + "00" * 256], ids=["as it is", "absent", "zero"])
def test_a_dispute_is_followed_to_its_end_whatever_the_chain_does_for_blooms(world, through, bloom):
    faults = [rewrite("eth_getBlockByNumber", lambda block: block | {"logsBloom": bloom})] if bloom else []
    following, challenger = (
        Tracker(through(*faults).arena, lambda *_: False),
        Challenger(connect(rpc=world.url)),
    )
    following.refresh()
    opened = challenger.open(challenger.examine(CHEATED, 2))
    snapshot = following.refresh()
    assert [(d.id, snapshot.bot_in(d).open_disputes) for d in snapshot.disputes] == [(opened, 1)]
    challenger.play_out(opened, defend=True)
    snapshot = following.refresh()
    assert (snapshot.disputes[0].verdict, snapshot.bots[2].status) == (DisputeVerdict.REFUTED, Status.SLASHED)
    rpc(world.url, "evm_mine")
    assert following.refresh().disputes == []


@pytest.mark.parametrize("depth", [1, 5, 40])
def test_after_a_reorg_it_knows_what_a_new_tracker_would(world, through, proxy, crowded, depth):
    direct = connect(rpc=world.url)

    def follow():
        return Tracker(through().arena, lambda match, *_: match.ply < 3, direct.signer("operator").address)

    following, fork = follow(), rpc(world.url, "evm_snapshot")
    following.refresh()
    undone = unfinished(direct).move_call("9")
    direct.sender("player").send(undone)
    direct.sender("player").forget(undone)
    for _ in range(depth):
        following.refresh()
        rpc(world.url, "evm_mine")
    rpc(world.url, "evm_revert", fork)
    staged(direct, direct.arena.bot(2), "1")
    proxy.reset()
    snapshot = following.refresh()
    assert (proxy.received < 50_000) == (depth < 32)
    assert replace(snapshot, head=None) == replace(follow().refresh(), head=None)
    assert [match.id for match in snapshot.matches] == [CHEATED, UNFINISHED, 4]


def test_finding_and_auditing_matches_read_only_their_bots(through, proxy, crowded):
    chain = through()
    assert chain.arena.counts().bots == 102
    chain.index.update()
    for read in (lambda: find_matches(chain), lambda: audit(chain, [UNFINISHED]).matches):
        proxy.reset()
        assert read()
        assert proxy.received < 40_000


def listed(url, *options):
    found = cli("bot", "list", "--rpc", url, "--json", *options).json
    return [bot["id"] for bot in found["bots"]], found.get("next")


def test_the_list_of_bots_is_paged_and_read_only_once(through, proxy, crowded):
    shown = cli("bot", "list", "--rpc", proxy.url).out
    assert (len(shown.splitlines()), shown.endswith("--from 41.\n")) == (42, True)
    proxy.reset()
    assert listed(proxy.url) == (list(range(1, 103)), None)
    # The arena, its game, and the shared addresses of the two earlier versions.
    assert proxy.count("eth_getCode") == 4
    assert "bots" not in views(proxy, through())
    assert listed(proxy.url, "--from", 41, "--limit", 2) == ([41, 42], 43)
    assert listed(proxy.url, "--from", 101, "--limit", 2) == ([101, 102], None)


def test_the_list_of_bots_is_filtered(world, crowded):
    chain = connect(rpc=world.url)
    fingers, operator = new_bot(chain, "fingers"), chain.signer("operator").address
    chain.sender("operator").send(chain.arena.retire(chain.arena.bot(1)))
    assert listed(world.url, "--game", "fingers") == ([fingers.id], None)
    assert listed(world.url, "--operator", operator, "--active", "--limit", 1) == ([2], fingers.id)
    assert listed(world.url, "--operator", STRANGER, "--limit", 1) == ([3], 4)
    assert "No bot here fits" in cli("bot", "list", "--rpc", world.url, "--game", "chess").out
    assert "address" in cli("bot", "list", "--rpc", world.url, "--operator", "me", status=2).error
