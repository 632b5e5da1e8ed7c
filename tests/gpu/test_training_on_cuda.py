"""Training, resuming and playing on CUDA, with every network and loss that ships."""

import statistics

import numpy as np
import pytest
import torch
from helpers import ROOT, some_views
from run_folders import results, stop_early

import marjapussi_env as mp
from marjapussi_training import Config, load_config, train

SMALL = {
    "steps": 2048,
    "device": "cuda",
    "play": {"games": 64, "horizon": 8},
    "ppo": {"minibatch": 128},
    "report": {"snapshots": 1, "baselines": []},
}
OTHERS = {"opponents": ["heuristic"], "fixed_opponents": 0.3, "past_snapshots": 0.3}
CONFIGS = {
    "insight": Config(),
    "observation": Config(network={"factory": "observation"}, rules={"players": 3}, precision="float32"),
    "huutopussi": Config(rules={"game": "huutopussi"}),
    "other agents": Config(play=OTHERS, ppo={"hidden_cards_weight": 0.5, "epochs": 2}),
    **{path.stem: load_config(path) for path in sorted((ROOT / "examples").glob("*.toml"))},
}
pytestmark = pytest.mark.usefixtures("no_plots")


@pytest.fixture(autouse=True)
def examples(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


@pytest.mark.parametrize("name", CONFIGS)
def test_a_run_resumes_exactly_and_its_model_plays_as_on_the_cpu(tmp_path, name):
    config = CONFIGS[name].changed(**SMALL)
    whole = train(config, tmp_path / "whole")
    stop_early(config, tmp_path / "broken")
    train(None, tmp_path / "broken", resume=True)
    assert whole.device != "cpu"
    assert results(tmp_path / "broken") == results(whole.folder)

    views, network = some_views(config.variant), config.network.factory
    on_gpu, on_cpu = (mp.load_agent(whole.model, config.variant, network=network, device=at) for at in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu.probabilities(views), on_cpu.probabilities(views), atol=0.01)
    assert mp.evaluate(on_gpu, "random", config.variant, matches=6, workers=1).matches == 6


def test_auto_takes_the_gpu_and_its_run_goes_on_on_the_cpu(tmp_path):
    run = train(Config().changed(**SMALL), tmp_path, device="auto")
    assert run.device != "cpu"
    assert train(None, tmp_path, resume=True, device="cpu", cores=1, steps=2 * run.steps).steps == 2 * run.steps


def test_it_learns_to_beat_random(tmp_path):
    """Seven seeds won 90 to 95%. With batches a quarter as large, one in four stays under 70%."""
    changes = {"play": {"games": 512}, "ppo": {"minibatch": 1024}, "network": {"width": 32, "blocks": 1}}
    run = train(Config().changed(**changes), tmp_path, steps=400_000, device="cuda", report=SMALL["report"])
    assert mp.evaluate(run.model, "random", matches=300, workers=1).ci_low > 0.75


@pytest.mark.parametrize(
    ("name", "games"),
    [*((name, 1024) for name in ("insight", "mlp", "gru", "transformer")), ("insight", 16_384), ("huutopussi", 16_384)],
)
def test_speed(tmp_path, capsys, request, name, games):
    """It prints decisions a second, and sets no limit on them."""
    games, updates = games // getattr(request.config, "slowdown", 1), []
    config = CONFIGS[name].changed(play={"games": games}, ppo={"minibatch": 2 * games}, report=SMALL["report"])
    run = train(config, tmp_path, steps=8 * 16 * games, device="cuda", progress=updates.append)
    speed = statistics.median(each["time/decisions_per_second"] for each in updates[2:])
    device = torch.cuda.get_device_name(run.device) if torch.cuda.is_available() else run.device
    with capsys.disabled():
        print(f"\n{name}, {games:,} games, on {device}: {speed:,.0f} decisions a second")
    assert len(updates) == 8
