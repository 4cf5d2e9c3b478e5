"""How the suite as a whole runs. pyproject.toml loads it."""

import gc
from collections.abc import Generator

import pytest

from scripts.programs import put_launchers_on_path


def pytest_configure() -> None:
    put_launchers_on_path()
    # At Python 3.11's threshold of 700, a tenth of the time goes on looking for cycles.
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers() -> Generator[None, int, int]:
    """Two more than the cores, which then stay busy while tests wait for a node, a browser or the disk."""
    return (yield) + 2


def pytest_sessionfinish(session: pytest.Session) -> None:
    """`make test` provides all that the tests need, so a skip can only hide something."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped") and session.exitstatus == pytest.ExitCode.OK:
        reporter.write_line("\nA skipped test fails the run.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
