"""A run that starts from a model is gentle unless told otherwise, and ignores no setting."""

from pathlib import Path

import pytest
import torch
from helpers import TINY, TINY_TUNE

import marjapussi_env as mp
from marjapussi_env.nn.model_file import load_model
from marjapussi_training import load_config, train
from marjapussi_training.runs.launch import requested_config
from marjapussi_training.runs.plan import plan_new_run

pytestmark = pytest.mark.usefixtures("no_plots", "own_agents")


def resolved(given, **changes):
    return plan_new_run(requested_config(given, changes, None), changes).config


def written(text):
    Path("mine.toml").write_text(text, encoding="utf-8")
    return "mine.toml"


def test_a_run_starts_from_the_models_weights(runs):
    start = load_model(runs[4].model)
    changes = {"start_from": runs[4].folder, "ppo": {"learning_rate": 1e-7}, "steps": 1}
    model = load_model(train(TINY_TUNE, "run", **changes).model)
    assert torch.allclose(model.network.trunk.suit_input.weight, start.network.trunk.suit_input.weight, atol=1e-5)
    assert (model.chances, model.provenance["started_from"]) == (pytest.approx(start.chances, abs=0.01), start.sha256)
    assert train(TINY_TUNE, "run", resume=True, **{**changes, "steps": 100}).steps >= 100
    with pytest.raises(mp.InputError, match=r"network\.width = 16, not 32"):
        train(None, "run", resume=True, network={"width": 32})
    with pytest.raises(mp.InputError, match="model for 3 players"):
        train(TINY, "other", start_from=str(runs[3].folder))


def test_every_config_gets_the_same_gentle_defaults():
    configs = [resolved(given, start_from="pretrained") for given in (None, "quick_4p", written("minutes = 2"))]
    assert configs == [configs[0]] * 3
    assert (configs[0].ppo.learning_rate, configs[0].play.horizon) == (0.0002, 64)
    assert resolved(None, start_from="pretrained", play={"horizon": 8}).play.horizon == 8


def test_a_config_for_a_new_network_is_refused_with_the_keys_to_remove(runs):
    own, start = runs[4].folder / "config.toml", runs[4].folder
    edited = written(f"start_from = '{start}'\n" + own.read_text(encoding="utf-8"))
    for given, changes in [(own, {"start_from": start}), ("strong_4p", {"start_from": "pretrained"}), (edited, {})]:
        with pytest.raises(mp.InputError, match=r"remove ppo\.learning_rate, .*ppo\.barrier_start.* from it"):
            resolved(given, **changes)
        assert resolved(given, **changes, ppo={"learning_rate": 0.008}).ppo.learning_rate == 0.008
    with pytest.raises(mp.InputError, match="for a new network"):
        resolved(load_config("strong_4p").changed(start_from="pretrained"))


def test_a_rate_that_was_written_for_a_fine_tune_counts():
    assert resolved(written("[ppo]\nlearning_rate = 0.001"), start_from="pretrained").ppo.learning_rate == 0.001
    assert resolved(written('start_from = "pretrained"\n[ppo]\nlearning_rate = 0.008')).ppo.learning_rate == 0.008


@pytest.mark.parametrize(("key", "value"), [("width", 64), ("blocks", 3), ("factory", "observation")])
def test_a_network_setting_that_the_model_contradicts_is_refused(key, value):
    for given, changes in [(None, {"network": {key: value}}), (written(f"[network]\n{key} = {value!r}"), {})]:
        with pytest.raises(mp.InputError, match=f"not {value!r}; leave out network.{key}"):
            resolved(given, start_from="pretrained-v2", **changes)


def test_a_config_of_version_1_may_start_from_any_network():
    assert resolved(written("version = 1"), start_from="pretrained-v2").network.factory == "insight"
