import os
import random
import shutil
import signal
import sys
from types import SimpleNamespace

# Before numba is imported: a kernel that strays out of an array fails a test. These builds get a cache of their own.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
# Before torch is: the tests' batches are small, and on a busy machine its threads would mostly wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pytest
import torch
from helpers import DATA, TINY

import marjapussi_env as mp
from marjapussi_env.cli import main
from marjapussi_training import train

# A shell ignores Ctrl-C for its background jobs, and tests rely on its usual effect.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def same_draws():
    """Seeds the global generators, so that what a test draws does not depend on the tests that ran before it."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    torch.manual_seed(0)


@pytest.fixture(params=[4, 3], ids=["4p", "3p"])
def players(request):
    return request.param


@pytest.fixture
def rules(players):
    return mp.Rules(players=players)


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A very short real run for each table size."""
    folder = tmp_path_factory.mktemp("runs")
    return {players: train(TINY, folder / f"{players}p", rules={"players": players}) for players in (3, 4)}


@pytest.fixture
def marjapussi(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["marjapussi", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            main()
        return SimpleNamespace(status=exited.value.code, **capsys.readouterr()._asdict())

    return run


@pytest.fixture
def own_agents(tmp_path, monkeypatch):
    """`own_agents.py` in the working directory, as a user would have it."""
    shutil.copy(DATA / "own_agents.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("own_agents", None)


@pytest.fixture
def two_torch_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("marjapussi_training.runs.progress_plot.plot_run", lambda *_: None)


@pytest.fixture
def handled():
    """Handlers for Ctrl-C and SIGTERM that only note their numbers in this list."""
    numbers = []
    theirs = {n: signal.signal(n, lambda number, _: numbers.append(number)) for n in (signal.SIGINT, signal.SIGTERM)}
    yield numbers
    for number, handler in theirs.items():
        signal.signal(number, handler)
