import pytest

from tests.support.nodes import run_anvil


@pytest.fixture
def anvil():
    """Osaka has the precompile that checks a browser's key."""
    with run_anvil(hardfork="osaka") as url:
        yield url


@pytest.fixture(autouse=True)
def no_gathering(monkeypatch):
    monkeypatch.setattr("plyproof.bot.recorder.GATHER_SECONDS", 0)


@pytest.fixture
def no_patience(monkeypatch):
    monkeypatch.setattr("plyproof.play.channels.PATIENCE", 0)
