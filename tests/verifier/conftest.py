from functools import cache

import pytest

from plyproof.chain.contracts.artifacts import load_artifact
from tests.support.probe import Probe


@pytest.fixture(scope="session")
def contract(shared_anvil):
    """Gives the probe of a game's contract."""
    return cache(lambda game: Probe(shared_anvil, load_artifact(game.artifact)))
