"""Run folders: what they hold, and what survives when a run is stopped, killed or starved."""

import errno
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from helpers import DATA, TINY
from run_folders import at_update, files, results, wait_for_updates
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import marjapussi_env as mp
from marjapussi_env.nn.model_file import load_model
from marjapussi_env.support.run_folder import read_metrics
from marjapussi_training import exploit, load_config, train
from marjapussi_training.errors import DivergedError
from marjapussi_training.parallel.processes import process_count
from marjapussi_training.ppo import loss
from marjapussi_training.runs import trainer

MIXED = TINY.changed(
    steps=5000,
    play={"past_snapshots": 0.3, "fixed_opponents": 0.3, "opponents": ["random", "heuristic"], "other_variants": 0.5},
    ppo={"hidden_cards_weight": 0.5, "averaging": 0.9},
    report={"checkpoint_seconds": 0.0},
)
LONGER = TINY.changed(steps=30_720, report={"checkpoint_seconds": 0.0})
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and process groups")


def test_a_run_folder_holds_its_config_metrics_snapshots_and_plot(runs):
    run = runs[4]
    assert load_config(run.folder / "config.toml") == run.config == TINY
    metrics = list(read_metrics(run.folder))
    assert [line["steps"] for line in metrics] == [512, 1024, 1536, 2048]
    assert {"ppo/kl", "ppo/entropy", "ppo/clip_fraction", "ppo/explained_variance", "time/environment"} < metrics[
        0
    ].keys()
    assert metrics[-1]["win_rate/random"] == run.win_rates["random"][0]
    board = EventAccumulator(str(run.folder / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("win_rate/random")] == [1024, 2048]
    first, last = sorted((run.folder / "snapshots").iterdir())
    assert first.read_bytes() != last.read_bytes() == run.model.read_bytes()
    assert (run.folder / "progress.png").read_bytes().startswith(b"\x89PNG")


def test_the_same_seed_and_steps_give_the_same_model(runs, tmp_path, no_plots, two_torch_threads):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert train(TINY, tmp_path / "same").model.read_bytes() == runs[4].model.read_bytes()
    ours, theirs = (load_model(run.model).network for run in (runs[4], train(TINY, tmp_path / "other", seed=1)))
    assert not torch.equal(ours.trunk.suit_input.weight, theirs.trunk.suit_input.weight)
    assert (torch.equal(torch.get_rng_state(), state), torch.get_num_threads()) == (True, threads)


def test_each_run_gets_a_new_folder_and_none_is_overwritten(tmp_path, monkeypatch, no_plots):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "strftime", lambda pattern, *_: pattern[:2])
    first, second = (train(TINY, steps=1) for _ in range(2))
    assert (first.folder, second.folder) == (Path("runs/4p"), Path("runs/4p-2"))
    before = files(tmp_path)
    for out, resume, message in [
        (first.folder, False, "holds an earlier run"),
        ("runs", False, "not empty"),
        ("runs", True, "not empty"),
        (first.model, False, "is a file"),
        (None, True, "needs --out"),
    ]:
        with pytest.raises(mp.InputError, match=message):
            train(TINY, out, resume=resume)
    with pytest.raises(mp.InputError, match="seed = 0, not 5"):
        train(None, first.folder, resume=True, seed=5)
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"start_from": "missing"}, "missing"),
        ({"report": {"baselines": ["randm"]}}, "did you mean 'random'"),
        ({"device": "tpu"}, "device must be"),
        ({"device": "cuda:99"}, "CUDA"),
        ({"steps": 0}, "steps should be greater"),
        ({"start_from": "pretrained,sample=true"}, "leave out the option sample"),
        ({"play": {"reward": "math:sqrt"}}, "sqrt"),
    ],
)
def test_a_refused_run_leaves_nothing(tmp_path, changes, message):
    with pytest.raises(mp.InputError, match=message):
        train(TINY, tmp_path / "run", **changes)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [["other.toml"], ["quick_4p", "--set", "rules.game=huutopussi"]])
def test_a_network_that_the_game_lacks_is_refused_before_anything_is_written(marjapussi, tmp_path, arguments):
    Path("other.toml").write_text('[rules]\ngame = "huutopussi"', encoding="utf-8")
    ended = marjapussi("train", *arguments, "--set", "network.factory=observation", "--cores", "1")
    assert (ended.status, ended.err.count("\n"), "Huutopussi has no network" in ended.err) == (2, 1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["other.toml"]


def test_processes_that_cannot_be_started_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.distributed, "is_available", lambda: False)
    with pytest.raises(mp.InputError, match="processes = 2 cannot apply"):
        train(TINY, tmp_path / "run", processes=2)
    assert not list(tmp_path.iterdir())


def test_a_width_that_the_critic_cannot_have_is_refused(tmp_path, monkeypatch, no_plots):
    monkeypatch.syspath_prepend(DATA)
    network = {"factory": "own_parts:WithFeatures", "width": 32}
    for config, changes in [(TINY, {"network": network}), (TINY.changed(network=network), {})]:
        with pytest.raises(mp.InputError, match=r"leave out network\.width"):
            train(config, tmp_path / "run", **changes)
    assert not list(tmp_path.iterdir())
    assert train(TINY, tmp_path / "run", network={"factory": network["factory"]}, steps=1).steps
    del sys.modules["own_parts"]


def test_exploit_asks_for_an_agents_name(tmp_path):
    with pytest.raises(mp.InputError, match="module:factory"):
        exploit(mp.load_agent("random"), out=tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_a_run_may_be_called_after_the_agent_that_it_attacks(marjapussi, no_plots):
    small = ["--cores", 1, "--set", "play.games=16", "--set", "report={snapshots=1, matches=2}"]
    ended = marjapussi("exploit", "heuristic", "--out", "heuristic", "--steps", "1e1", "--matches", 2, "--json", *small)
    assert (ended.status, json.loads(ended.out)["b"]["sha256"]) == (0, None)
    assert marjapussi("train", "--resume", "--out", "heuristic", "--steps", "1e2").status == 0


@pytest.mark.parametrize("flock_error", [None, errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_two_trainers_cannot_share_a_folder(tmp_path, monkeypatch, no_plots, flock_error):
    def flock(*_):
        raise OSError(flock_error, os.strerror(flock_error))

    if flock_error:
        monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)

    def intrude():
        with pytest.raises(mp.InputError, match="another trainer"):
            train(TINY, tmp_path, resume=True)
        tried.append(True)

    tried = []
    train(TINY, tmp_path, steps=1, progress=at_update(1, intrude))
    assert tried
    assert train(None, tmp_path, resume=True, steps=64).steps == 64


@pytest.mark.parametrize("number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)])
def test_a_signal_saves_and_stops_and_resuming_ends_at_the_same_model(tmp_path, monkeypatch, number, no_plots, handled):
    monkeypatch.setattr(trainer, "UPDATES_PER_SEGMENT", 3)
    config, handler = MIXED.changed(report={"checkpoint_seconds": 1000.0}), signal.getsignal(number)
    whole = train(config, tmp_path / "whole")
    for update in (1, 5, 9):  # each stops an update later: in a segment, at its end, and after a snapshot
        run = train(
            config, tmp_path / "broken", resume=True, progress=at_update(update, lambda: signal.raise_signal(number))
        )
        assert (run.stopped_by, load_model(run.model).provenance["steps"]) == (number, run.steps)
    assert train(None, tmp_path / "broken", resume=True).stopped_by is None
    assert results(tmp_path / "broken") == results(whole.folder)
    assert (signal.getsignal(number), handled) == (handler, [number] * 3)


@pytest.mark.slow
def test_a_full_disk_at_any_write_loses_nothing(tmp_path, monkeypatch, no_plots):
    config, sync = TINY.changed(report={"checkpoint_seconds": 0.0}), os.fsync
    whole = results(train(config, tmp_path / "whole").folder)
    for failing in itertools.count():
        writes, folder = itertools.count(), tmp_path / str(failing)

        def fill_up(file, writes=writes, failing=failing):
            if next(writes) >= failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fill_up)
        try:
            train(config, folder)
            break
        except OSError:
            monkeypatch.setattr(os, "fsync", sync)
        if (folder / "metrics.jsonl").exists():
            with (folder / "metrics.jsonl").open("ab") as file:
                file.write(b'{"version": 1, "upd')
        train(config, folder, resume=True)
        assert results(folder) == whole
    assert failing == 12  # the origin, the config, two snapshots, and four checkpoints with their models


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_good_model(tmp_path, monkeypatch, no_plots):
    def poison():
        monkeypatch.setattr(loss, "_VALUE_SCALE", float("inf"))

    with pytest.raises(DivergedError, match="last good model"):
        train(MIXED, tmp_path / "late", progress=at_update(2, poison))
    assert load_model(tmp_path / "late" / "model.safetensors").provenance["steps"] > 0
    monkeypatch.setattr(trainer, "rehearse", lambda *_: None)  # which would refuse this loss before the run
    with pytest.raises(DivergedError):
        train(MIXED, tmp_path / "at_once")
    assert load_model(tmp_path / "at_once" / "model.safetensors").provenance["steps"] == 0


def test_a_model_without_its_checkpoint_is_not_trained_over(runs, tmp_path):
    shutil.copytree(runs[4].folder, tmp_path / "run", ignore=shutil.ignore_patterns("checkpoint.*"))
    before = files(tmp_path)
    with pytest.raises(mp.InputError, match="no checkpoint"):
        train(None, tmp_path / "run", resume=True)
    assert files(tmp_path) == before


def test_a_longer_budget_gets_its_own_snapshots_and_win_rates(runs, tmp_path, no_plots):
    shutil.copytree(runs[4].folder, tmp_path / "run")
    run = train(None, tmp_path / "run", resume=True, steps=6144, report={"baselines": ["heuristic"]})
    assert [int(path.stem[5:]) for path in sorted((run.folder / "snapshots").iterdir())] == [1024, 2048, 3072, 6144]
    assert list(run.win_rates) == ["heuristic"]


def test_stages_are_a_short_run_and_its_continuation_in_one_command(tmp_path, no_plots):
    def weights(path):
        return torch.nn.utils.parameters_to_vector(load_model(path).network.parameters())

    staged, plain = train(TINY, tmp_path / "staged", stages=[9999, 1280]), train(TINY, tmp_path / "plain")
    short = weights(train(TINY, tmp_path / "short", steps=1280).model)
    longer = train(None, tmp_path / "short", resume=True, steps=TINY.steps, stages=[1280])
    assert torch.equal(weights(next(staged.folder.glob("snapshots/*01280.*"))), short)
    assert torch.equal(weights(staged.model), weights(longer.model))
    assert not torch.equal(weights(staged.model), weights(plain.model))


@pytest.mark.parametrize("budget", [{"steps": 1000}, {"minutes": 1e-6}])
def test_a_budget_that_is_spent_already_is_refused(runs, tmp_path, budget):
    folder = shutil.copytree(runs[4].folder, tmp_path / "run")
    with pytest.raises(mp.InputError, match="is its total"):
        train(out=folder, resume=True, **budget)
    assert (folder / "config.toml").read_bytes() == (runs[4].folder / "config.toml").read_bytes()


def test_a_damaged_checkpoint_is_refused_and_left_alone(runs, tmp_path):
    shutil.copytree(runs[4].folder, tmp_path / "run")
    os.truncate(tmp_path / "run" / "checkpoint.safetensors", 5000)
    before = files(tmp_path)
    with pytest.raises(mp.InputError, match="damaged"):
        train(None, tmp_path / "run", resume=True)
    assert files(tmp_path) == before


def test_the_default_processes_share_the_cores():
    assert [process_count(None, cores) for cores in (1, 2, 3, 4, 5, 6, 8, 12)] == [1, 2, 3, 2, 2, 3, 2, 3]
    assert process_count(8, 16) == 8


@posix_only
@pytest.mark.slow
def test_kill_9_then_resume_on_two_cores(tmp_path, no_plots):
    config = LONGER.changed(cores=2)
    (tmp_path / "config.toml").write_text(config.to_toml(), encoding="utf-8")
    command = [sys.executable, "-m", "marjapussi_env", "train", "config.toml", "--out", "killed"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        wait_for_updates(tmp_path / "killed", process, 5)
        process.kill()
        assert b"Traceback" not in process.stderr.read()  # the pipe closes only once the worker has gone too
    assert len(list(read_metrics(tmp_path / "killed"))) < 30
    train(None, tmp_path / "killed", resume=True)
    assert results(tmp_path / "killed") == results(train(config, tmp_path / "whole").folder)
    assert load_model(tmp_path / "whole" / "model.safetensors").provenance["ranks"] == 2


def torchrun(folder, out):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*launcher, f"--master-port={port}", "--local-addr=127.0.0.1", str(DATA / "spied_ranks.py"), out]
    return subprocess.Popen(command, cwd=folder, env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"})


@pytest.mark.skipif(sys.platform != "linux", reason="it names Linux's loopback interface")
@pytest.mark.slow
def test_torchrun_ranks_end_with_equal_weights_and_survive_a_killed_rank(tmp_path):
    (tmp_path / "config.toml").write_text(LONGER.to_toml(), encoding="utf-8")
    assert torchrun(tmp_path, "whole").wait(600) == 0
    weights = [(tmp_path / f"whole-weights-{rank}").read_text(encoding="utf-8") for rank in (0, 1)]
    games = [(tmp_path / f"whole-games-{rank}").read_text(encoding="utf-8") for rank in (0, 1)]
    assert (weights[0] == weights[1], games[0] == games[1]) == (True, False)

    with torchrun(tmp_path, "killed") as process:
        wait_for_updates(tmp_path / "killed", process, 5)
        os.kill(int((tmp_path / "killed-pid-1").read_text(encoding="utf-8")), signal.SIGKILL)
    assert process.returncode != 0
    assert torchrun(tmp_path, "killed").wait(600) == 0
    assert results(tmp_path / "killed") == results(tmp_path / "whole")


def test_a_stopped_run_of_format_2_resumes(tmp_path, no_plots):
    folder = shutil.copytree(DATA / "run_v2", tmp_path / "run")
    before = load_model(folder / "model.safetensors")
    assert (before.blueprint.architecture.factory, before.provenance["steps"]) == ("insight", 768)
    run = train(None, folder, resume=True)
    assert ([line["updates"] for line in read_metrics(folder)], run.config.play.reward) == ([1, 2, 3, 4], "points")
