"""A run folder from a user's own training loop."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import TINY_TUNE, some_views
from run_folders import files
from torch import nn

import marjapussi_env as mp
from marjapussi_env.game.spec import all_specs
from marjapussi_env.support.run_folder import read_metrics, snapshots_by_steps
from marjapussi_training import RunWriter, network_inputs, train

pytestmark = pytest.mark.usefixtures("no_plots")
SMALL, FEW = {"width": 8, "blocks": 1}, {"matches": 4, "max_deals": 2, "workers": 1}
OWN = "own_loop:Net"


class Net(nn.Module):
    def __init__(self, rules, gain=1.0, softmax=False):
        super().__init__()
        self.gain, self.softmax, self.dropout = gain, softmax, nn.Dropout()
        self.layer = nn.Linear(len(mp.Game(rules).view(0).observation), len(mp.Game(rules).view(0).action_mask))

    def forward(self, observation):
        logits = self.gain * self.layer(self.dropout(observation))
        return logits.softmax(1) if self.softmax else logits


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setitem(sys.modules, "own_loop", sys.modules[__name__])


def learn(run, *counts):
    """A stand-in for training: other weights for each count of steps."""
    for steps in counts:
        torch.manual_seed(steps)
        network = run.new_network()
        for weight in network.parameters():
            nn.init.normal_(weight, std=0.1)
        run.log(steps, loss=torch.tensor(1 / steps, requires_grad=True))
        run.snapshot(network, steps)
    return network


@pytest.mark.parametrize("game", [spec.name for spec in all_specs() if spec.has("networks")])
@pytest.mark.parametrize("factory", [pytest.param("insight", marks=pytest.mark.slow), OWN])
def test_its_model_works_like_one_of_the_trainers(game, factory):
    rules, spec = mp.env(game=game).rules, "run" if factory == "insight" else f"run,network={OWN}"
    with RunWriter("run", rules, factory, SMALL if factory == "insight" else {}) as run:
        network = learn(run, 100, 200, 300)
    agent, views = mp.load_agent(spec, rules), some_views(rules)
    outputs = network(**network_inputs(network, views))
    logits = (outputs[0] if factory == "insight" else outputs).detach().numpy()
    assert np.array_equal(agent.act_batch(views), np.where(views.action_mask, logits, -np.inf).argmax(axis=1))
    assert run.model.read_bytes() == snapshots_by_steps(Path("run"))[300].read_bytes()

    result = mp.compare([spec], "random", rules, curves=True, **FEW)
    ((model,), (training,)) = result.groups[0].models, result.groups[0].runs
    assert (model.sha256, training.steps, training.progress, result.unfinished) == (agent.sha256, 300, 1, ())
    assert [point.steps for point in training.curve] == [100, 200, 300]
    assert 0 < training.curve[0].seconds < training.curve[1].seconds < training.seconds

    assert (
        mp.load_agent(f"expert,worlds=2,stakes=0,tricks=9,model={spec}", rules).act(views[0])
        in views[0].legal_actions()
    )
    tuned = train(TINY_TUNE, "tuned", rules=rules, start_from=spec, steps=32, report={"baselines": []})
    assert mp.load_agent(tuned.folder, rules, network=factory).model.provenance["started_from"] == agent.sha256


def test_its_snapshots_enter_a_tournament(marjapussi):
    with RunWriter("run", options=SMALL) as run:
        learn(run, 100, 200)
    assert len(json.loads(marjapussi("tournament", "run", "--matches", 2, "--json").out)["standings"]) == 2


def test_a_run_that_fails_is_unfinished_and_resumes_from_its_snapshot():
    def crash():
        with RunWriter("run", factory=OWN) as run:
            learn(run, 100)
            run.log(150, loss=1)
            raise InterruptedError

    with pytest.raises(InterruptedError):
        crash()
    (note,) = mp.compare({"g": f"run,network={OWN}"}, "random", **FEW).unfinished
    assert note.endswith("stopped at 100 decisions")
    with RunWriter("run", factory=OWN, resume=True) as run:
        assert run.steps == 100
        learn(run, 120)
        run.log(130, loss=1)  # no model has come of these
    assert [line["steps"] for line in read_metrics(Path("run")) if "loss" in line] == [100, 120, 130]
    (training,) = mp.compare({"g": f"run,network={OWN}"}, "random", **FEW).groups[0].runs
    assert (training.steps, training.progress) == (120, 1)


def test_the_log_takes_any_scalar_and_stays_json():
    with RunWriter("run", factory=OWN) as run:
        run.log(np.int64(5), a=np.float32(0.5), b=torch.ones(1), c=float("nan"), **{"win_rate/random": 0.9})
    (line,) = Path("run/metrics.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)[name] for name in ("steps", "a", "b", "c")] == [5, 0.5, 1, None]
    assert next(read_metrics(Path("run")))["win_rate/random"] == 0.9


def test_it_leaves_the_loops_network_and_random_stream_alone():
    network = Net(mp.Rules())
    network.layer.eval()
    state = torch.get_rng_state()
    with RunWriter("run", factory=OWN) as run:
        run.snapshot(network, 0)
    assert (network.training, network.dropout.training, network.layer.training) == (True, True, False)
    assert torch.equal(torch.get_rng_state(), state)


def with_nan():
    network = Net(mp.Rules())
    nn.init.constant_(network.layer.bias, torch.nan)
    return network


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.log(99), "cannot fall from 100 to 99"),
        (lambda run: run.log(200.5), "steps must be a whole number"),
        (lambda run: run.log(200, loss=torch.ones(2)), "loss must be one number"),
        (lambda run: run.log(200, loss="high"), "loss must be one number"),
        (lambda run: run.log(200, seconds=1), "writes 'seconds' itself"),
        (lambda run: run.snapshot(200, Net(mp.Rules())), "takes a torch.nn.Module and then the steps"),
        (lambda run: run.snapshot(nn.Linear(2, 2), 200), "do not fit the network"),
        (lambda run: run.snapshot(Net(mp.Rules(), gain=2), 200), "give RunWriter the options that made it"),
        (lambda run: run.snapshot(with_nan(), 200), "not all finite"),
        (lambda run: RunWriter("run", factory=OWN, resume=True).__enter__(), "another trainer is using"),
    ],
)
def test_a_bad_call_changes_nothing(call, message):
    with RunWriter("run", factory=OWN) as run:
        learn(run, 100)
        before = {name: data for name, data in files(Path("run")).items() if name.parts[0] != "tensorboard"}
        with pytest.raises(mp.InputError, match=message):
            call(run)
        assert {name: data for name, data in files(Path("run")).items() if name.parts[0] != "tensorboard"} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"factory": "insihgt"}, "did you mean 'insight'"),
        ({"factory": "missing:make"}, "no module 'missing'"),
        ({"options": {"depth": 3}}, "depth"),
        ({"factory": OWN, "options": {"softmax": True}}, "logits, not probabilities"),
        ({"rules": 4}, "rules"),
    ],
)
def test_a_bad_start_leaves_the_folder_free(arguments, message):
    with pytest.raises(mp.InputError, match=message), RunWriter("run", **arguments):
        pass
    with RunWriter("run", factory=OWN):
        pass


def test_no_folder_is_taken_for_another_kind(runs):
    with RunWriter("run", factory=OWN) as run:
        learn(run, 100)
    Path("mine").mkdir()
    Path("mine/metrics.jsonl").write_text("mine", encoding="utf-8")
    shutil.copytree(runs[4].folder, "copied", ignore=shutil.ignore_patterns("*.toml", "origin.*", "checkpoint.*"))
    before = files(Path())
    for call, message in [
        (lambda: RunWriter("run", factory=OWN), "go on with resume=True"),
        (lambda: RunWriter("run", None, OWN, {"gain": 2}, resume=True).__enter__(), "resume it with those"),
        (lambda: RunWriter("mine", resume=True), "is not empty"),
        (lambda: RunWriter(runs[4].folder, resume=True), "a run of `marjapussi train`"),
        (lambda: RunWriter("copied", resume=True).__enter__(), "no RunWriter saved"),
        (lambda: train(None, "run", resume=True), "give this to --start-from"),
    ]:
        with pytest.raises(mp.InputError, match=message):
            call()
    assert files(Path()) == before


def test_a_script_without_a_main_guard_is_told_so():
    script = "from own_loop import *\nwith RunWriter('run', factory='unguarded:Net'): pass"
    Path("unguarded.py").write_text(script, encoding="utf-8")
    with pytest.raises(mp.InputError, match="if __name__ == '__main__'"):
        runpy.run_path("unguarded.py", run_name="__main__")
