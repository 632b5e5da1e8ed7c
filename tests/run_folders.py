"""Looking into run folders, and interrupting runs."""

import signal
import time

import pytest

from marjapussi_env.support.run_folder import read_metrics
from marjapussi_training import train


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def results(folder):
    """All that should not depend on how often a run was interrupted."""
    models = {
        name: data
        for name, data in files(folder).items()
        if name.suffix == ".safetensors" and name.stem != "checkpoint"
    }
    logged = [
        {key: value for key, value in line.items() if "time/" not in key and key != "seconds"}
        for line in read_metrics(folder)
    ]
    return models, logged


def at_update(number, action):
    return lambda figures: action() if figures["updates"] == number else None


def stop_early(config, out, **changes):
    """Ctrl-C after the first update, which stops a run after its second."""
    with pytest.raises(KeyboardInterrupt):
        train(config, out, progress=at_update(1, lambda: signal.raise_signal(signal.SIGINT)), **changes)


def wait_for_updates(folder, process, count):
    deadline = time.monotonic() + 600
    while not (folder / "metrics.jsonl").exists() or len(list(read_metrics(folder))) < count:
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.01)
