import os

# Before numba is imported: a kernel that strays out of an array fails a test. These builds get a cache of their own.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import pytest

import marjapussi_env as mp


@pytest.fixture(params=[4, 3], ids=["4p", "3p"])
def players(request):
    return request.param


@pytest.fixture
def rules(players):
    return mp.Rules(players=players)
