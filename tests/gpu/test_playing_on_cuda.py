"""Agents on a real GPU. They must play as they do on the CPU."""

import copy

import numpy as np
import pytest
from helpers import some_views

import marjapussi_env as mp
from marjapussi_env.game.spec import all_specs

pytestmark = pytest.mark.parametrize(
    "spec", [each for each in all_specs() if each.has("shipped")], ids=lambda spec: spec.name
)


def test_a_model_and_its_copy_play_as_on_the_cpu(spec):
    rules = spec.rules(4)
    views, on_cpu = some_views(rules, 20_000), mp.load_agent("pretrained", rules)
    on_gpu = mp.load_agent("pretrained,device=cuda", rules)
    for agent in (on_gpu, copy.deepcopy(on_gpu)):
        assert all(weight.is_cuda for weight in agent.model.network.parameters())
        assert np.mean(agent.act_batch(views) == on_cpu.act_batch(views)) >= 0.999
        assert np.allclose(agent.win_chances(views), on_cpu.win_chances(views), atol=0.01)
        assert agent.act(views[0]) in views[0].legal_actions()


def test_a_model_on_the_gpu_is_saved_for_the_cpu(spec, tmp_path):
    rules, path = spec.rules(4), tmp_path / "model.safetensors"
    mp.load_agent("pretrained,device=cuda", rules).model.save(path)
    saved, original = (mp.load_agent(each, rules).probabilities(some_views(rules)) for each in (path, "pretrained"))
    assert np.array_equal(saved, original)


def test_an_evaluation_with_search_does_not_depend_on_the_workers(spec):
    agents = "expert,worlds=6,tricks=3,device=cuda", "pretrained,device=cuda"
    alone, spread = (mp.evaluate(*agents, spec.rules(4), matches=8, workers=workers) for workers in (1, 2))
    assert alone.win_rate == spread.win_rate
