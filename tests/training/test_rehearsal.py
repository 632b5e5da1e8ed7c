"""A network cannot spoil its own results: what can be made to work does, and the rest is refused before the run."""

from unittest import mock

import numpy as np
import pytest
import torch
from helpers import DATA, TINY, some_views
from safetensors.torch import load_file
from torch import nn

import marjapussi_env as mp
from marjapussi_training import train
from marjapussi_training.ppo.precision import mixed_precision

SHORT = TINY.changed(steps=1024, precision="float32", report={"snapshots": 1, "baselines": []})
pytestmark = pytest.mark.usefixtures("no_plots")


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(DATA)


def network(name, **options):
    return {"factory": f"spoiling_networks:{name}", "options": options}


def same_tensors(first, second):
    ours, theirs = load_file(first.model), load_file(second.model)
    return ours.keys() == theirs.keys() and all(torch.equal(ours[name], theirs[name]) for name in ours)


@pytest.mark.parametrize(
    ("name", "quirk", "message"),
    [
        ("Quirky", "mixes rows", "depend on the other views in the batch"),
        ("Quirky", "random", "other outputs when it sees the same views again"),
        ("Quirky", "squeezes", r"logits of shape \(1, 47\)"),
        ("Quirky", "softmax", "logits, not probabilities"),
        ("Quirky", "root of zero", "in its first update the loss is no longer finite"),
        ("Quirky", "breaks backward", "its first update raised RuntimeError: .* inplace operation"),
        ("Quirky", "unsaved draw", "plays otherwise after it is saved and loaded"),
        ("Quirky", "unsaved statistics", "plays otherwise after it is saved and loaded"),
        ("Noting", "none", "only tensors, and _extra_state"),
        ("singleton", "none", "must make a new network"),
    ],
)
def test_a_spoiling_network_is_refused_in_one_line_before_a_folder_is_made(tmp_path, name, quirk, message):
    with pytest.raises(mp.InputError, match=f"^spoiling_networks:{name}.*{message}") as refused:
        train(SHORT, tmp_path / "run", network=network(name, quirk=quirk))
    assert ("\n" in str(refused.value), list(tmp_path.iterdir())) == (False, [])


@pytest.mark.parametrize(("quirk", "precision"), [("bfloat16", "float32"), ("none", "bfloat16")])
def test_rounding_is_not_taken_for_a_fault(tmp_path, quirk, precision):
    run = train(SHORT, tmp_path, network=network("Quirky", quirk=quirk), precision=precision, steps=1)
    assert mp.load_agent(run.folder, network="spoiling_networks:Quirky").model.provenance["steps"] > 0


def test_the_rehearsal_leaves_the_run_as_it_would_be_without(tmp_path, monkeypatch):
    config = SHORT.changed(network=network("Quirky", quirk="none"))
    rehearsed = train(config, tmp_path / "rehearsed")
    monkeypatch.setattr("marjapussi_training.runs.trainer.rehearse", lambda *_: None)
    assert same_tensors(rehearsed, train(config, tmp_path / "not"))


@pytest.mark.parametrize(
    ("careful", "careless"),
    [
        (network("Quirky", quirk="none"), network("Quirky", quirk="writes into its input")),
        (network("Encoding", careless=False), network("Encoding", careless=True)),
    ],
)
def test_a_network_may_write_into_its_inputs(tmp_path, careful, careless):
    run, views = train(SHORT, tmp_path / "careless", network=careless), some_views(mp.Rules())
    assert same_tensors(run, train(SHORT, tmp_path / "careful", network=careful))
    agent = mp.load_agent(run.folder, network=careless["factory"])
    assert np.array_equal(agent.probabilities(views), agent.probabilities(views))


def test_strided_weights_resume_exactly(tmp_path):
    def interrupt(metrics):
        raise InterruptedError

    config = SHORT.changed(network=network("Strided"), report={"checkpoint_seconds": 0.0})
    with pytest.raises(InterruptedError):
        train(config, tmp_path / "broken", progress=interrupt)
    assert same_tensors(train(None, tmp_path / "broken", resume=True), train(config, tmp_path / "whole"))


def test_a_network_that_caches_a_tensor_can_learn_after_it_has_played(tmp_path):
    run = train(SHORT, tmp_path, network=network("Quirky", quirk="caches"), steps=1)
    with torch.inference_mode():
        agent = mp.load_agent(run.folder, network="spoiling_networks:Quirky")
        agent.act_batch(some_views(mp.Rules()))
    agent.model.network(torch.ones(3, 181)).sum().backward()
    assert agent.model.network.hidden.weight.grad.any()


def test_guessing_hidden_cards_needs_features(tmp_path):
    with pytest.raises(mp.InputError, match=r"hidden_cards_weight .* returns none"):
        train(SHORT, tmp_path / "run", network=network("Strided"), ppo={"hidden_cards_weight": 0.5})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("layer", [nn.GRU, nn.LSTM, nn.RNN])
def test_on_cuda_recurrent_layers_stay_out_of_autocast(layer):
    """The CPU's autocast stands in for that of CUDA."""
    layers, autocast = nn.ModuleList([nn.Linear(4, 4), layer(4, 4)]), torch.autocast
    with (
        mock.patch("torch.autocast", lambda _, *given, **named: autocast("cpu", *given, **named)),
        mixed_precision(layers, torch.device("cuda"), torch.bfloat16),
    ):
        embedded = layers[0](torch.ones(5, 2, 4))
        states = layers[1](embedded)[0]
    assert embedded.dtype == torch.bfloat16
    assert torch.equal(states, layers[1](embedded.float())[0])
