"""An agent's `device`, as far as it can be shown without a GPU. tests/gpu has the rest."""

import pickle

import numpy as np
import pytest
import torch
from helpers import some_views

import marjapussi_env as mp
from marjapussi_env.arena.workers import _can_go_to_workers


@pytest.fixture
def uploads(monkeypatch):
    """Pretends that there are two GPUs, and lists the device and shape of each tensor that is sent to one."""
    sent, real = [], torch.Tensor.to

    def to(tensor, *arguments, **keywords):
        if arguments and isinstance(arguments[0], torch.device) and arguments[0].type == "cuda":
            sent.append((str(arguments[0]), tuple(tensor.shape)))
            return tensor
        return real(tensor, *arguments, **keywords)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr("marjapussi_env.nn.devices._try_out", lambda device: None)
    monkeypatch.setattr(torch.Tensor, "to", to)
    return sent


def test_the_weights_go_to_the_gpu_once_and_the_inputs_once_a_call(uploads):
    agent, views = mp.load_agent("pretrained,device=cuda:1"), some_views(mp.Rules(), 600)
    weights = [("cuda:1", tuple(each.shape)) for each in agent.fn.parameters()]
    assert uploads == weights
    uploads.clear()
    found = agent.probabilities(views)
    assert uploads == [("cuda:1", getattr(views, name).shape) for name in agent.fn.inputs]
    assert np.allclose(found, mp.load_agent("pretrained").probabilities(views), atol=1e-4)
    uploads.clear()
    pickle.loads(pickle.dumps(agent))
    assert uploads == weights


def test_an_agent_on_a_gpu_stays_in_its_process(uploads):
    specs = ["pretrained", "expert,device=cpu", "pretrained,device=auto", "expert,device=cuda"]
    assert [_can_go_to_workers(mp.load_agent(spec)) for spec in specs] == [True, True, False, False]


def test_without_a_gpu_auto_is_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert [mp.load_agent("pretrained", device=each).device for each in ("auto", torch.device("cpu"))] == ["cpu"] * 2


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("pretrained,device=cuda", "cannot use CUDA"),
        ("expert,device=gpu", "device must be auto, cpu, cuda or cuda:N, not 'gpu'"),
        ("pretrained,device=0", "device must be"),
        ("heuristic,device=cpu", "device"),
    ],
)
def test_a_wrong_device_is_refused(monkeypatch, spec, message):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(mp.InputError, match=message):
        mp.load_agent(spec)
