"""Wherever an audit's searches run, and whichever were kept, it gives the same report or none."""

import math
import multiprocessing
import os
import socket
import sys
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from plyproof.audit import Judge, SearchStore, audit, audit_export, searching, write_export
from plyproof.audit.export_reader import read_export
from plyproof.chain import connect
from plyproof.dispute import Watcher
from plyproof.engines import tasks
from plyproof.engines.chess.engine import ChessEngine
from plyproof.engines.judge import Query
from plyproof.engines.scheduler import Scheduler
from plyproof.search.deepening import check_time
from tests.support import nim
from tests.support.matches import new_bot, staged
from tests.support.nodes import run_anvil
from tests.support.processes import PATIENCE, eventually
from tests.support.terminal import cli


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A node's URL, an export, and its audit in one thread. The chess matches share positions."""
    folder = tmp_path_factory.mktemp("workers")
    with pytest.MonkeyPatch.context() as patch, run_anvil() as url:
        patch.setenv("PLYPROOF_HOME", str(folder))
        patch.setattr(searching, "ALONE_SECONDS", math.inf)
        chain = connect(rpc=url)
        chess = new_bot(chain, "chess", depth=3, extension=2)
        staged(chain, chess, "e4", "a6", "Nf3", ("h6", 5), "a3")
        staged(chain, chess, "Nf3", "a6", "e4", "e6")
        staged(chain, new_bot(chain, mode="bonded"), "1", "5", "2", "9")
        write_export(audit(chain, cached=False), folder / "export.json")
        serial = audit_export(folder / "export.json", judge=Judge())
        yield ["--rpc", url, "--arena", chain.arena.address], folder / "export.json", assessments(serial)


@pytest.fixture
def side_by_side(monkeypatch):
    monkeypatch.setattr(searching, "ALONE_SECONDS", 0)
    monkeypatch.setattr(searching, "cores", lambda: 3)
    monkeypatch.setattr("plyproof.engines.scheduler.cores", lambda: 3)


def assessments(result):
    return [move.assessment for report in result.matches for move in report.moves]


def ply_of(query):
    return (query.position.ply() if query.game.name == "chess" else query.position.bit_count()) + 1


def query_at(case, number):
    ply, terms = case.replay.plies[number - 1], case.bot.terms
    return Query(case.game, ply.position, ply.move, terms.depth, terms.extension)


def forbid_searching(monkeypatch):
    monkeypatch.setattr(Judge, "_search", lambda *_: pytest.fail("It searched."))


def test_every_core_searches_and_no_position_twice(world, side_by_side, monkeypatch):
    _, export, serial = world
    best_moves, positions, steps = ChessEngine.best_moves, [], []
    together = threading.Barrier(3)

    def counting(engine, position, *search):
        positions.append(position.epd())
        if len(positions) <= 3:
            together.wait(PATIENCE)
        return best_moves(engine, position, *search)

    monkeypatch.setattr(ChessEngine, "best_moves", counting)
    assert assessments(audit_export(export, progress=lambda *step: steps.append(step))) == serial
    assert len(set(positions)) == 7
    # The two orders of moves reach one board, but with different clocks.
    assert len(positions) == 8
    assert steps == [(done, 13) for done in range(14)]


def test_a_small_audit_starts_no_worker(world, monkeypatch):
    monkeypatch.setattr(searching, "ALONE_SECONDS", PATIENCE)
    monkeypatch.setattr(Scheduler, "submit", lambda *_: pytest.fail("A worker was started."))
    assert assessments(audit_export(world[1])) == world[2]


def test_audits_and_the_watcher_share_their_searches(world, monkeypatch):
    node, export, _ = world
    watched = cli("watch", *node, "--dry-run", "--once", "--json", status=1).json
    search, plies = Judge._search, []
    monkeypatch.setattr(Judge, "_search", lambda *given: plies.append(ply_of(given[1])) or search(*given))
    first = cli("audit", *node, "--json", status=1).json
    assert {number % 2 for number in plies} == {1}, "Only the players' moves were left."

    with monkeypatch.context() as patch:
        forbid_searching(patch)
        assert cli("audit", *node, "--json", status=1).json == first
        cli("audit", "--file", export, "--offline", status=1)
        assert cli("watch", *node, "--dry-run", "--once", "--json", status=1).json["checked"] == 6
    assert watched["checked"] == 6
    plies.clear()
    assert cli("audit", *node, "--no-cache", "--json", status=1).json == first
    assert 2 in plies


def test_a_search_that_ran_out_of_time_leaves_nothing_behind(world, monkeypatch):
    _, export, serial = world
    with monkeypatch.context() as patch:
        patch.setattr(Judge, "_search", lambda *_: None)
        assert {each.verdict for each in assessments(audit_export(export))} == {None, "unverified"}
    assert assessments(audit_export(export)) == serial


def test_a_store_that_cannot_be_used_stops_neither_audit_nor_watcher(world, home):
    node, export, serial = world
    (home / "searches.sqlite").mkdir(parents=True)
    assert assessments(audit_export(export)) == serial
    watcher = Watcher(connect(rpc=node[1], arena=node[3]), dry_run=True)
    watcher.run(once=True)
    assert (len(watcher.claims), watcher.claims[3, 2], watcher.claims[3, 4]) == (6, True, False)


def test_a_watchers_workers_take_every_core_and_wait_for_each_others_positions(world, monkeypatch):
    case = read_export(world[1]).cases[-1]
    search, searched, together = Judge._search, [], threading.Barrier(6)
    monkeypatch.setattr("plyproof.engines.scheduler.cores", lambda: 5)
    monkeypatch.setattr(Judge, "_search", lambda *given: searched.append(time.sleep(0.1)) or search(*given))

    def work(judge):
        together.wait(PATIENCE)
        return judge.finding(*query_at(case, 2))

    searches = Scheduler(Judge(), every_core=True)
    jobs = [searches.job(number, work) for number in range(6)]
    assert ({job.result(PATIENCE) for job in jobs}, len(searched)) == ({(0, 0, None)}, 1)


def test_ctrl_c_stops_every_search_and_keeps_those_that_were_finished(world, side_by_side, monkeypatch):
    search = Judge._search

    def endless_after_one(*given):
        while ply_of(given[1]) > 1:
            time.sleep(0.005)
            check_time()
        return search(*given)

    def interrupt(done, _):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(Judge, "_search", endless_after_one)
    threads = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        audit_export(world[1], progress=interrupt)
    eventually(lambda: set(threading.enumerate()) <= threads)
    case = read_export(world[1]).cases[0]
    assert Judge(store=SearchStore()).known(query_at(case, 1))


def one_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("new_executor", [ThreadPoolExecutor, one_process])
def test_any_executor_gives_the_same_report_and_its_searches_are_kept(world, monkeypatch, new_executor):
    _, export, serial = world
    forbid_searching(monkeypatch)
    with new_executor() as executor:
        assert assessments(audit_export(export, executor=executor)) == serial
    assert assessments(audit_export(export)) == serial


def test_a_worker_finds_a_plug_in_by_name(chain, monkeypatch):
    nim.install(monkeypatch, nim.Nim())
    staged(chain, new_bot(chain, "nim", mode="bonded"), "a1", "b1")
    with ThreadPoolExecutor() as executor:
        found = assessments(audit(chain, cached=False, executor=executor))
    assert found == assessments(audit(chain, cached=False))
    assert "search" in found[1].checked_by


def assert_unverified(export, executor, cause):
    result = audit_export(export, executor=executor)
    assert {each.verdict for each in assessments(result)} == {None, "unverified"}
    assert [each.note for each in assessments(result) if cause not in each.note] == []
    assert result.exit_status == 3


def test_a_worker_with_other_rules_is_refused(world):
    class Foreign(ThreadPoolExecutor):
        def submit(self, run, task):
            return super().submit(run, task._replace(rules="ours"))

    with Foreign() as executor:
        assert_unverified(world[1], executor, "differ from ours")


def test_a_worker_that_dies_gives_no_verdict(world):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os._exit, (1,)) as executor:
        assert_unverified(world[1], executor, "A worker failed")


@pytest.mark.parametrize(("cancels", "cause"), [(False, "No worker answered"), (True, "was lost")])
def test_workers_that_never_answer_are_given_up(world, monkeypatch, cancels, cause):
    class Silent(Executor):
        def submit(self, *_):
            future = Future()
            if cancels:
                future.cancel()
            return future

    monkeypatch.setattr(searching, "_START_SECONDS", 0.1 - Judge().seconds)
    assert_unverified(world[1], Silent(), cause)


def test_queued_searches_that_are_too_deep_lose_their_time_when_one_runs_out(world, monkeypatch):
    given = []

    class Single(Executor):
        """It finishes three searches. It then begins only the first of those that it is given together."""

        def submit(self, _, work):
            future = Future()
            if work.game != "chess" or len(given) < 3:
                future.set_result(tasks.run_task(work))
            elif len(given) == 3 or work.seconds < 100:
                future.set_result(None)
            given.extend([(work.seconds, future)] * (work.game == "chess"))
            return future

    monkeypatch.setattr(searching, "is_too_deep", lambda game, _: game.name == "chess")
    found = assessments(audit_export(world[1], judge=Judge(100), executor=Single()))
    assert any(future.cancelled() for _, future in given)
    failed = [seconds for seconds, future in given if not future.cancelled()][3:]
    assert failed[:3] == [100, 25, 6.25]
    assert sum("cut short" in (each.note or "") for each in found) == len(failed) - 1


def test_a_dask_cluster_gives_the_same_report(world, monkeypatch):
    from distributed import LocalCluster

    node, _, _ = world
    expected = cli("audit", *node, "--no-cache", "--json", status=1).json
    forbid_searching(monkeypatch)
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, threads_per_worker=2, **local) as dask:
        options = [*node, "--dask", dask.scheduler_address, "--json"]
        assert "has no workers" in cli("audit", *options, status=3).error
        dask.scale(1)
        dask.wait_for_workers(1)
        assert cli("audit", *options, status=1).json == expected


def test_a_cluster_that_cannot_be_had_gets_one_line(world, monkeypatch):
    def error(address, status):
        return cli("audit", "--file", world[1], "--offline", "--dask", address, status=status).error

    monkeypatch.setattr(searching, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert "Cannot reach a Dask scheduler" in error(address, 3)
        assert "such as tcp://HOST:8786" in error(address.replace("tcp", "pigeon"), 2)
        assert "such as tcp://HOST:8786" in error("", 2)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "[dask]" in error(address, 2)
