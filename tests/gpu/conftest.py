"""The tests of `make test-gpu`. They never skip: without a GPU, they fail at once."""

import pytest

import marjapussi_env as mp
from marjapussi_env.nn import devices


def pytest_collection_finish(session):
    try:
        devices.device_named("cuda")
    except mp.InputError as error:
        pytest.exit(f"these tests need a GPU, and {str(error).removesuffix('; use device cpu')}", returncode=1)
