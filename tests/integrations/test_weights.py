import pytest
import torch
from huutopussi_learners import check_example
from safetensors.torch import save_model

import marjapussi_env as mp
from marjapussi_env.integrations.weights import load_weights


def test_the_plain_torch_examples_weights_play_only_huutopussi(marjapussi, monkeypatch):
    check_example("torch", 4, marjapussi, monkeypatch)


def test_a_file_that_names_no_game_is_marjapussis(tmp_path):
    saved, loaded, path = torch.nn.Linear(2, 2), torch.nn.Linear(2, 2), tmp_path / "weights.safetensors"
    save_model(saved, str(path))
    with pytest.raises(mp.InputError, match="is for Marjapussi, not Huutopussi"):
        load_weights(loaded, path, mp.HuutopussiRules())
    assert not torch.equal(loaded.weight, saved.weight)
    load_weights(loaded, path, mp.Rules())
    assert torch.equal(loaded.weight, saved.weight)
