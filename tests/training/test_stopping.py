"""Whatever ends or disturbs a run, it saves first, and its caller learns of it."""

import contextlib
import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from helpers import DATA, TINY
from run_folders import at_update, results, stop_early

import marjapussi_env as mp
from marjapussi_env.support import files
from marjapussi_training import exploit, train
from marjapussi_training.runs.checkpoint import read_checkpoint
from marjapussi_training.runs.trainer import Trainer

pytestmark = pytest.mark.usefixtures("no_plots", "own_agents")


def saved_steps(folder):
    return read_checkpoint(Path(folder, "checkpoint.safetensors"))[0].steps


@pytest.fixture
def signalled(monkeypatch):
    """Has a signal arrive during an update."""

    def arrange(number, at):
        def update(trainer, update=Trainer.update):
            if trainer.counters.updates + 1 == at:
                signal.raise_signal(number)
            return update(trainer)

        monkeypatch.setattr(Trainer, "update", update)

    return arrange


def test_ctrl_c_saves_and_then_interrupts_the_caller():
    stop_early(TINY, "run")
    assert saved_steps("run") == 1024
    assert train(None, "run", resume=True).steps == 2048


def test_a_signal_after_the_last_update_is_not_lost(handled):
    run = train(TINY, "run", progress=at_update(4, lambda: signal.raise_signal(signal.SIGTERM)))
    assert (run.stopped_by, handled) == (None, [signal.SIGTERM])


def test_an_ignored_signal_stops_the_run_and_no_more(handled, signalled):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signalled(signal.SIGINT, at=1)
    assert train(TINY, "run").stopped_by == signal.SIGINT


def test_ctrl_c_interrupts_the_caller_of_exploit(signalled):
    signalled(signal.SIGINT, at=1)
    with pytest.raises(KeyboardInterrupt):
        exploit("random", out="run", cores=1, device="cpu", network={"width": 8}, play={"games": 16, "horizon": 4})
    assert saved_steps("run") > 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("at", [1, 4])
def test_the_command_ends_with_the_signals_status(marjapussi, signalled, number, at):
    Path("tiny.toml").write_text(TINY.to_toml(), encoding="utf-8")
    signalled(number, at)
    ended = marjapussi("train", "tiny.toml", "--out", "run")
    assert (ended.status, saved_steps("run")) == (128 + number, 512 * at)
    assert ("To go on: marjapussi train --resume --out run" in ended.out) == (at == 1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")
def test_sigterm_saves_and_then_ends_a_loop_over_seeds():
    Path("tiny.toml").write_text(TINY.to_toml(), encoding="utf-8")
    script = (
        "import signal, marjapussi_training as mt\n"
        "for seed in 0, 1: mt.train('tiny.toml', f'run{seed}', progress=lambda _: signal.raise_signal(15))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -signal.SIGTERM
    assert (saved_steps("run0"), Path("run1").exists()) == (1024, False)


def test_a_baseline_or_a_callback_that_raises_at_a_snapshot_costs_no_training(runs):
    with pytest.raises(mp.AgentError, match="own_agents:Raises"):
        train(TINY, "run", report={"baselines": ["own_agents:Raises"]})
    assert saved_steps("run") == 1024
    with pytest.raises(ZeroDivisionError):
        train(TINY, "run", resume=True, progress=at_update(4, lambda: 1 / 0))
    assert results(Path("run"))[0] == results(runs[4].folder)[0]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it has no worker processes")
@pytest.mark.parametrize("role", ["baseline", "opponent"])
def test_an_agent_that_fails_only_in_a_worker_is_named(role):
    shutil.copy(DATA / "own_parts.py", ".")
    agents = ["own_parts:FailsInWorkers"]
    changes = {"report": {"baselines": agents}}
    if role == "opponent":
        changes = {"play": {"opponents": agents, "fixed_opponents": 1.0}}
    with pytest.raises(mp.AgentError, match=r"FailsInWorkers .* not here"):
        train(TINY, "run", cores=2, **changes)
    del sys.modules["own_parts"]
    assert Path("run/checkpoint.safetensors").exists() == (role == "baseline")


def test_a_reader_that_holds_the_model_open_does_not_end_the_run(runs, monkeypatch, caplog):
    replace = os.replace

    def held(source, target):
        if target.name == "model.safetensors":
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        replace(source, target)

    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr(files, "_READER_WAITS", ())
    run = train(TINY, "run", progress=at_update(3, lambda: monkeypatch.setattr(os, "replace", replace)))
    assert run.model.read_bytes() == runs[4].model.read_bytes()
    assert "model.safetensors could not be replaced" in caplog.text


def test_a_change_of_directory_does_not_move_the_run(runs, tmp_path):
    Path("other").mkdir()
    train(TINY, "run", progress=at_update(1, lambda: os.chdir("other")))
    assert results(tmp_path / "run") == results(runs[4].folder)


@contextlib.contextmanager
def default(setter, value, usual):
    setter(value)
    try:
        yield
    finally:
        setter(usual)


@pytest.mark.parametrize(
    "setting",
    [
        torch.no_grad,
        torch.inference_mode,
        lambda: default(torch.set_default_dtype, torch.float64, torch.float32),
        lambda: default(torch.set_default_device, "meta", None),
        lambda: torch.device("meta"),
        lambda: torch.autocast("cpu"),
        lambda: torch.autocast("cpu", enabled=False),
    ],
    ids=["no_grad", "inference_mode", "float64", "default device", "device block", "autocast", "autocast off"],
)
def test_the_callers_torch_settings_neither_change_a_run_nor_are_changed(runs, setting):
    def state():
        made = torch.empty(0)
        return made.dtype, made.device, torch.is_grad_enabled(), torch.is_autocast_enabled("cpu")

    with setting():
        before = state()
        run = train(TINY, "run")
        assert state() == before
    assert run.model.read_bytes() == runs[4].model.read_bytes()
