"""A user's loss module: what it gets, what the trainer does with it, and what is refused."""

import importlib
import subprocess
import sys

import numpy as np
import pytest
import torch
from helpers import DATA, ROOT, TINY
from run_folders import results, stop_early, wait_for_updates
from safetensors.torch import load_file

import marjapussi_env as mp
from marjapussi_env.support.run_folder import read_metrics
from marjapussi_training import load_config, train
from marjapussi_training.errors import DivergedError

SHORT = TINY.changed(ppo={"kept_share": 0.5, "averaging": 0.9}, report={"snapshots": 1, "baselines": []})
EXAMPLE = load_config(ROOT / "examples" / "mirror_descent.toml").loss.model_dump()
pytestmark = pytest.mark.usefixtures("no_plots")


@pytest.fixture(autouse=True)
def losses(monkeypatch):
    monkeypatch.syspath_prepend(DATA)
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module("own_losses")


def loss(name, **options):
    return {"factory": f"own_losses:{name}", "options": options}


def test_unchanged_terms_give_the_same_tensors_and_metrics_as_no_module(tmp_path):
    plain, own = train(SHORT, tmp_path / "plain"), train(SHORT, tmp_path / "own", loss=loss("Unchanged"))
    torch.testing.assert_close(load_file(own.model), load_file(plain.model), rtol=0, atol=0)
    assert results(own.folder)[1] == results(plain.folder)[1]


def test_a_modules_weights_are_trained_logged_and_checkpointed_and_stay_out_of_the_model(tmp_path, runs):
    run = train(SHORT, tmp_path, loss=loss("Guessing"), steps=6144, ppo={"minibatch": 128})
    first, *_, last = read_metrics(tmp_path)
    assert {name.removeprefix("loss/") for name in last if name.startswith("loss/")} == {
        *("policy", "value", "entropy", "barrier", "guess", "steps")
    }
    assert last["loss/guess"] < 0.95 * first["loss/guess"]
    stored = load_file(tmp_path / "checkpoint.safetensors")
    assert (stored["weights/loss.own.steps"], stored["weights/loss.own.head.1.bias"].all()) == (2 * 12, True)
    assert load_file(run.model).keys() == load_file(runs[4].model).keys()


def test_the_minibatch_describes_the_decisions(tmp_path, losses, rules):
    train(SHORT, tmp_path, loss=loss("Watching"), rules=rules, steps=1024, precision="float32")  # as an agent plays
    batch, terms, own, teachers = losses.SEEN[-1]
    losses.SEEN.clear()
    assert (terms.keys(), batch.progress) == ({"policy", "value", "entropy", "barrier"}, 0.5)
    assert (batch.returns.shape, batch.features.shape) == ((len(batch), rules.sides), (len(batch), 4, 16))
    assert batch.inputs.keys() == {"suit_insight", "deal_insight", "places"}
    assert np.array_equal(batch.inputs["suit_insight"], batch.views.suit_insight)
    assert np.array_equal(batch.action_mask, batch.views.action_mask)
    assert torch.equal(own, batch.log_policy)
    teacher = mp.load_agent("pretrained-v1", rules)
    assert teachers.exp().numpy() == pytest.approx(teacher.probabilities(batch.views), abs=1e-4)
    for view, holders in zip(batch.views, batch.holders.numpy(), strict=True):
        assert sorted(view.hand) == np.flatnonzero(holders == 0).tolist()
        assert set(np.flatnonzero(holders > 0)) <= set(view.unseen)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("column", r"the term 'mine' must be a float tensor of shape \(23,\), .* shape \(23, 1\)"),
        ("mean", r"the term 'mine' must be .* not torch.float32 of shape \(\)"),
        ("number", "the term 'mine' must be .* not 0.5"),
        ("nan", "the term 'mine' must be finite, not nan"),
        ("nan at the end", "the term 'mine' must be finite"),
        ("root of zero", "the term 'mine' has a gradient that is not finite"),
        ("total", "must return a dict of terms"),
        ("nothing to learn", "at least one term that has a gradient"),
        ("raises", r"raised AttributeError: .*hands.*own_losses.py"),
        ("after_step", "after_step raised KeyError"),
    ],
)
def test_a_faulty_loss_is_refused_in_one_line_before_a_folder_is_made(tmp_path, fault, message):
    with pytest.raises(mp.InputError, match=f"^own_losses:Faulty.*{message}") as refused:
        train(SHORT, tmp_path / "run", loss=loss("Faulty", fault=fault))
    assert ("\n" in str(refused.value), list(tmp_path.iterdir())) == (False, [])


@pytest.mark.parametrize(
    ("given", "message"),
    [(loss("function"), "must return a torch.nn.Module"), (loss("Unchanged", wieght=1), "raised TypeError.*wieght")],
)
def test_a_faulty_factory_is_refused(tmp_path, given, message):
    with pytest.raises(mp.InputError, match=message):
        train(SHORT, tmp_path / "run", loss=given)


def test_a_term_that_diverges_later_stops_the_run_by_its_name(tmp_path):
    with pytest.raises(DivergedError, match="its term 'mine' is nan"):
        train(SHORT, tmp_path, loss=loss("Faulty", fault="nan for a while"))


def test_an_edited_loss_is_refused_and_the_runs_own_resumes_exactly(tmp_path, losses, monkeypatch):
    config = SHORT.changed(loss=loss("Guessing"))
    stop_early(config, tmp_path / "broken")
    with monkeypatch.context() as edit:
        edit.setattr(losses, "STRENGTH", 1.1)
        with pytest.raises(mp.InputError, match="Guessing computes something else than when the run began"):
            train(None, tmp_path / "broken", resume=True)
    train(None, tmp_path / "broken", resume=True)
    assert results(tmp_path / "broken") == results(train(config, tmp_path / "whole").folder)


def test_the_mirror_descent_example_is_short_and_its_magnet_pulls(tmp_path):
    assert len((ROOT / "examples" / "mirror_descent.py").read_text(encoding="utf-8").splitlines()) < 60
    config, distances = SHORT.changed(loss=EXAMPLE, ppo={"minibatch": 32}), []
    for weight in (0.001, 10):
        run = train(config, tmp_path / str(weight), loss={"options": {"weight": weight}})
        distances.append(list(read_metrics(run.folder))[-1]["loss/magnet"] / weight)
    assert distances[0] > 2 * distances[1] > 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it has no worker processes")
@pytest.mark.parametrize(("given", "cores"), [(EXAMPLE, 1), (EXAMPLE, 2), (loss("Guessing"), 2)])
def test_a_killed_and_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch, given, cores):
    config = SHORT.changed(steps=10_240 * cores, cores=cores, loss=given, report={"checkpoint_seconds": 0.0})
    (tmp_path / "config.toml").write_text(config.to_toml(), encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}:{DATA}")
    command = [sys.executable, "-m", "marjapussi_env", "train", "config.toml", "--out", "killed"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        wait_for_updates(tmp_path / "killed", process, 3)
        process.kill()
        process.stderr.read()  # the pipe closes only once the worker has gone too
    assert len(list(read_metrics(tmp_path / "killed"))) < 20
    train(None, tmp_path / "killed", resume=True)
    assert results(tmp_path / "killed") == results(train(config, tmp_path / "whole").folder)
